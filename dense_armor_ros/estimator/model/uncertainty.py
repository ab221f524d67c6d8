"""How much wider than the noise the error may be where the model has not been."""

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import POSITION, SPEED
from .payload import PayloadModel
from .training_set import TrainingSet

# The pairs are for position, in rad, and for speed, in rad/s.
# A pushed joint gives way by less than this, which must not count as new motion.
_SLACK = 0.03, 0.05
# Beyond the learned range, the error grows at this share of the effort per unit.
_GROWTH = 0.5, 1.0
# The model extrapolates well once it has seen a few times this range.
_TELLING_RANGE = 0.5, 0.15
# The same share, per unit of distance beyond the codebook.
_CODEBOOK_GROWTH = 0.1
# At the edge of what is familiar, in noise units.
_EDGE_ERROR = 1.6


def predictive_variance(
    model: PayloadModel, table: Array, load: Array, codebook_excess: float
) -> Array:
    """Per joint, what lack of experience adds to the variance of the predicted effort."""
    data = model.data
    variance = model.dynamics.variance(table, load)
    if data.external or model.dynamics.extrapolates:
        return variance
    excess = _CODEBOOK_GROWTH * codebook_excess + error_beyond_range(data, table)
    if excess:
        # A joint that has carried no load yet may be about to, so the arm's effort counts too.
        variance += (min(excess, 1.0) * (data.effort_size + 0.1 * data.arm_size)) ** 2
    return variance


def least_deviation(model: PayloadModel, noise: Array, novelty: float) -> Array:
    """The terms that a model lacks are in no variance of its own. They show where its samples were
    sparse, so their error grows with the distance from the codebook."""
    data = model.data
    lacks_terms = not (data.external or model.dynamics.extrapolates)
    calm = np.minimum(noise, data.noise.tail * data.noise.typical)
    return calm * (lacks_terms * _EDGE_ERROR * min(novelty, 1.0))


@compiled
def error_beyond_range(data: TrainingSet, table: Array) -> float:
    """As a share of the effort, where the joints are further or faster than they have been."""
    position = table[POSITION]
    further = np.maximum(position - data.highest, data.lowest - position)
    beyond = np.maximum(np.column_stack([further, table[SPEED] - data.fastest]) - _SLACK, 0.0)
    seen = np.maximum(np.column_stack([data.highest - data.lowest, data.fastest]), 0.0)
    return float((beyond * _GROWTH * np.exp(-seen / _TELLING_RANGE)).sum())
