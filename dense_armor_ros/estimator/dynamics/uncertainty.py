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
_HANDOVER = 0.5
_MISS = 1.5
_YOUTH_S = 120.0
_MOST_YOUTH = 2.0
_UNAVERAGED = 0.8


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
    if beyond.max() > 0.0:
        seen = np.maximum([model.highest - model.lowest, model.fastest], 0.0)
        excess += float((np.maximum(beyond, 0.0) * _GROWTH * np.exp(-seen / _TELLING_RANGE)).sum())
    if excess:
        # A joint that has carried no load yet may be about to, so the arm's largest counts too.
        size = model.effort_size + 0.1 * model.effort_size.max()
        variance += (min(excess, 1.0) * size) ** 2
    return variance


def passing_variance(
    model: FreeMotionModel, signals: Signals, noise: Array, handover: Array, restart: bool
) -> Array:
    """What else to add: for youth, a payload changing hands, a fresh start, or a slower input."""
    friction = model.terms.weights[:, 0, DIRECTION_SLOT] * signals.direction_doubt
    # A young model fits what it has seen better than what is to come.
    youth = min(_YOUTH_S / (model.warm_up.motion_s + 1.0), _MOST_YOUTH) * model.warm_up.done
    youth *= model.inherited is None and not model.constant
    # The low-pass has fewer samples to average when they come more slowly than the model's did.
    unaveraged = _UNAVERAGED * (
        restart + min(max(signals.sample_s / model.sample_s - 1.5, 0.0), 1.0)
    )
    return (
        (_MISS * np.maximum(model.miss - 0.2 * noise, 0.0)) ** 2
        + (_UNKNOWN_DIRECTION * friction) ** 2
        + (_HANDOVER * handover) ** 2
        + (youth + unaveraged) * noise**2
    )
