"""How much wider than the noise the error may be where the model has not been."""

import numpy as np

from ..sample import Array
from ..signals.motion import POSITION, SPEED, MotionState
from .payload import PayloadModel

# Extrapolation, in rad and in rad/s.
# A pushed joint gives way by less than this, which must not count as new motion.
_SLACK = np.array([[0.03], [0.05]])
# Beyond the learned range, the error grows at this share of the effort per unit.
_GROWTH = np.array([[0.5], [1.0]])
# The model extrapolates well once it has seen a few times this range.
_TELLING_RANGE = np.array([[0.5], [0.15]])
_CODEBOOK_GROWTH = 0.1

_UNKNOWN_DIRECTION = 0.4
_UNKNOWN_INERTIA = 0.3
_MISS = 2.0
_YOUTH_S = 120.0
_MOST_YOUTH = 2.0
_YOUTH_OF_FORK = 0.15
_UNAVERAGED = 0.8
# A model's error changes slowly, so little of it reaches the high band.
_SHARE_IN_BANDS = np.array([[0.64], [0.06]])
# However quiet the sensors, an impact is large beside the arm's own weight. Without this floor the
# first milliseconds of a push would pass for one.
_SMALLEST_JOLT = 0.004


def predictive_variance(
    model: PayloadModel, motion: MotionState, load: Array, codebook_excess: float
) -> Array:
    """Per joint, what lack of experience adds to the square of the noise scale."""
    table, data = motion.filtered, model.data
    variance = model.dynamics.variance(table, load)
    if data.external:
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
        # A joint that has carried no load yet may be about to, so the arm's largest counts too.
        size = data.effort_size + 0.1 * max(data.effort_size.tolist())
        variance += (min(excess, 1.0) * size) ** 2
    return variance


def uncertainty_in_bands(
    model: PayloadModel, motion: MotionState, variance: Array, noise: Array, restart: bool
) -> Array:
    """What to add, in quadrature, to the scales of the low and the high band."""
    data = model.data
    friction = model.dynamics.presliding_friction * motion.dahl_uncertainty
    # A young model fits what it has seen better than what is to come.
    youth = min(_YOUTH_S / (data.warm_up.motion_s + 1.0), _MOST_YOUTH)
    youth *= data.warm_up.done and not data.external
    youth *= _YOUTH_OF_FORK if data.has_prior else 1.0
    # The low-pass has fewer samples to average when they come more slowly than the model's did.
    slower = min(max(motion.period_s / data.period_s - 1.5, 0.0), 1.0)
    first = restart * max(0.01 / data.period_s, 1.0) ** 3
    variance = (
        variance
        + (_MISS * model.miss) ** 2
        + (_UNKNOWN_DIRECTION * friction) ** 2
        + (youth + _UNAVERAGED * (first + slower)) * noise**2
    )
    if restart and motion.raw[SPEED].max() > _SLACK[1, 0]:
        # One sample does not tell the acceleration.
        variance += (_UNKNOWN_INERTIA * data.effort_size) ** 2
    variances = variance * _SHARE_IN_BANDS
    variances[1] += (_SMALLEST_JOLT * max(data.effort_size.tolist())) ** 2
    return np.sqrt(variances)
