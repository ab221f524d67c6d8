"""What a joint's weights are believed to be before any sample."""

import numpy as np

from ...sample import Array
from ..training_set import TrainingSet
from .regressor import FRICTION, LOADED, SLOTS, Regressor


def prior_of(
    regressor: Regressor, prior_mean: Array | None, data: TrainingSet, joint: int
) -> tuple[Array, Array]:
    """The mean and the standard deviation of a joint's weights, as flat arrays."""
    size, gravity = data.effort_size[joint], regressor.gravity[joint]
    if prior_mean is None:
        std = np.where(gravity, size, 0.3 * size)
        std[LOADED] = 0.1
        if not data.movers()[joint]:
            # Its slips are too small to tell its friction, which only a touch would bring out.
            std[FRICTION], std[LOADED] = 1e-4 * size, 1e-4
        return np.zeros(2 * SLOTS), np.concatenate([std, std])
    mean = prior_mean[joint]
    own = np.hypot(*mean)
    std = 0.3 * own + new_term_std(data, joint) * np.where(gravity, 1.0, 0.3)
    std[FRICTION] = 0.01 * own[FRICTION]
    # A weight adds no offset.
    offset = data.external or not data.movers()[joint]
    std[0] = size * offset
    std += 1e-4 * size
    std[LOADED] = 1e-3
    return mean.ravel(), np.concatenate([std, std])


def new_term_std(data: TrainingSet, joint: int) -> float:
    """The standard deviation of a term that the joint has not had."""
    if not data.has_prior:
        return float(0.5 * data.effort_size[joint])
    # A payload can dwarf all that a wrist has carried.
    return float(0.05 * data.effort_size[joint] + 0.03 * data.arm_size[joint])
