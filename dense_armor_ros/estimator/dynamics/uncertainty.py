"""How much wider than the noise the error may be where the model has not been."""

import numpy as np

from ..sample import Array
from ..signals.motion import POSITION, SPEED
from .payload import PayloadModel

# The rows are for position, in rad, and for speed, in rad/s.
# A pushed joint gives way by less than this, which must not count as new motion.
_SLACK = np.array([[0.03], [0.05]])
# Beyond the learned range, the error grows at this share of the effort per unit.
_GROWTH = np.array([[0.5], [1.0]])
# The model extrapolates well once it has seen a few times this range.
_TELLING_RANGE = np.array([[0.5], [0.15]])
# The same share, per unit of distance beyond the codebook.
_CODEBOOK_GROWTH = 0.1


def predictive_variance(
    model: PayloadModel, table: Array, load: Array, codebook_excess: float
) -> Array:
    """Per joint, what lack of experience adds to the variance of the predicted effort."""
    data = model.data
    variance = model.dynamics.variance(table, load)
    if data.external or model.dynamics.extrapolates:
        return variance
    position = table[POSITION]
    beyond = np.array(
        [np.maximum(position - data.highest, data.lowest - position), table[SPEED] - data.fastest]
    )
    beyond -= _SLACK
    excess = _CODEBOOK_GROWTH * codebook_excess
    if max(beyond.ravel().tolist()) > 0.0:
        seen = np.maximum([data.highest - data.lowest, data.fastest], 0.0)
        excess += float((np.maximum(beyond, 0.0) * _GROWTH * np.exp(-seen / _TELLING_RANGE)).sum())
    if excess:
        # A joint that has carried no load yet may be about to, so the arm's effort counts too.
        variance += (min(excess, 1.0) * (data.effort_size + 0.1 * data.arm_size)) ** 2
    return variance
