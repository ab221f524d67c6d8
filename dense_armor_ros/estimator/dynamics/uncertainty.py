"""How much wider than the noise the error may be where the model has not been."""

import numpy as np

from ..sample import Array
from .model import FreeMotionModel
from .signals import POSITION, SPEED, Signals
from .terms import DIRECTION_SLOT

# A pushed joint gives way by less than this, which must not count as new motion.
_SLACK = np.array([[0.03], [0.05]])
# Beyond the learned range, the error grows at this share of the effort per radian, or per rad/s.
_GROWTH = np.array([[0.5], [1.0]])
# The model extrapolates well once it has seen a few times this range.
_TELLING_RANGE = np.array([[0.5], [0.15]])
_CODEBOOK_GROWTH = 0.1
_UNKNOWN_DIRECTION = 0.4
_UNKNOWN_INERTIA = 0.3
_MISS = 2.0
_YOUTH_S = 120.0
_MOST_YOUTH = 2.0
_YOUTH_OF_HEIR = 0.15
_UNAVERAGED = 0.8
# A model's error changes slowly, so little of it reaches the fast band.
_SHARE_IN_BANDS = np.array([[0.64], [0.06]])
# However quiet the sensors, an impact is large beside the arm's own weight. Without this floor the
# first milliseconds of a push would pass for one.
_SMALLEST_JOLT = 0.004


def extra_variance(model: FreeMotionModel, signals: Signals, codebook_excess: float) -> Array:
    """Per joint, what lack of experience adds to the square of the noise scale."""
    table = signals.smooth
    variance = model.doubt(table)
    if model.constant:
        return variance
    position = table[POSITION]
    beyond = np.array(
        [
            np.maximum(position - model.highest, model.lowest - position),
            table[SPEED] - model.fastest,
        ]
    )
    beyond -= _SLACK
    excess = _CODEBOOK_GROWTH * codebook_excess
    if max(beyond.ravel().tolist()) > 0.0:
        seen = np.maximum([model.highest - model.lowest, model.fastest], 0.0)
        excess += float((np.maximum(beyond, 0.0) * _GROWTH * np.exp(-seen / _TELLING_RANGE)).sum())
    if excess:
        # A joint that has carried no load yet may be about to, so the arm's largest counts too.
        size = model.effort_size + 0.1 * max(model.effort_size.tolist())
        variance += (min(excess, 1.0) * size) ** 2
    return variance


def doubt_in_bands(
    model: FreeMotionModel, signals: Signals, variance: Array, noise: Array, restart: bool
) -> Array:
    """What to add, in quadrature, to the scales of the slow and the fast band."""
    friction = model.terms.weights[:, 0, DIRECTION_SLOT] * signals.direction_doubt
    # A young model fits what it has seen better than what is to come.
    youth = min(_YOUTH_S / (model.warm_up.motion_s + 1.0), _MOST_YOUTH)
    youth *= model.warm_up.done and not model.constant
    youth *= 1.0 if model.inherited is None else _YOUTH_OF_HEIR
    # The low-pass has fewer samples to average when they come more slowly than the model's did.
    slower = min(max(signals.sample_s / model.sample_s - 1.5, 0.0), 1.0)
    first = restart * max(0.01 / model.sample_s, 1.0) ** 3
    variance = (
        variance
        + (_MISS * model.miss) ** 2
        + (_UNKNOWN_DIRECTION * friction) ** 2
        + (youth + _UNAVERAGED * (first + slower)) * noise**2
    )
    if restart and signals.now[SPEED].max() > _SLACK[1, 0]:
        # One sample does not tell the acceleration.
        variance += (_UNKNOWN_INERTIA * model.effort_size) ** 2
    variances = variance * _SHARE_IN_BANDS
    variances[1] += (_SMALLEST_JOLT * max(model.effort_size.tolist())) ** 2
    return np.sqrt(variances)
