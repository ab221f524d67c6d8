"""Notices efforts in another unit, or of the other sign, than the model was learned with."""

import numpy as np

from ..sample import Array
from ..signals.motion import EFFORT, MotionState
from ..signals.residual import Residual

_GROSS = 5.0
_ABSURD = 40.0
_ABSURD_OF_NOISE = 400.0
_CLEAR = 8.0
_TELLING = 4.0
_CONFIRM_S = 0.3
_START_S = 2.0
_OTHER_UNIT = "as in another unit"
_ADVICE = "restore the driver's setting, or learn a new model (~/reset)"


class MismatchMonitor:
    """A touch or a payload adds to some efforts. A new unit or sign multiplies all of them."""

    def __init__(self) -> None:
        self.cause = ""
        self.evidence_s = 0.0

    def update(self, motion: MotionState, residual: Residual, usual: Array) -> None:
        """Weigh one tick. `cause` is set once the evidence has lasted, until the model fits."""
        fits = residual.contact_score < _CLEAR
        cause = ""
        if not fits or self.evidence_s or motion.age_s < _START_S:
            effort = motion.filtered[EFFORT]
            cause = _diagnose(effort, effort - residual.low_band, residual.scale, usual)
        if cause:
            self.evidence_s = min(self.evidence_s + motion.tick_s, _CONFIRM_S)
        elif not self.cause or (fits and (motion.moving or residual.contact_score < _CLEAR / 2)):
            self.evidence_s = max(self.evidence_s - 0.2 * motion.tick_s, 0.0)
        if self.evidence_s == _CONFIRM_S and not self.cause:
            self.cause = f"{cause}; {_ADVICE}"
        elif self.evidence_s == 0.0:
            self.cause = ""


def _diagnose(effort: Array, predicted: Array, scale: Array, usual: Array) -> str:
    """Each test asks for more than a clamp could fake, which must stay `contact`."""
    expected, joints = np.abs(predicted), len(effort)
    telling = expected > _TELLING * scale
    count, size = np.count_nonzero(telling), np.abs(effort)
    relative = sorted((size / (usual + expected + 1e-12)).tolist())
    # Efforts that were only noise, as without gravity, grow a hundredfold under a hard push.
    absurd = _ABSURD if (usual > _TELLING * scale).any() else _ABSURD_OF_NOISE
    if relative[joints // 2] > absurd and size.max() > absurd * usual.max():
        return f"the efforts are far larger than those the model learned, {_OTHER_UNIT}"
    if relative[-1] < 0.25 / _ABSURD and joints > 2 and (expected > 0.1 * usual).any():
        return f"the efforts are far smaller than those the model learned, {_OTHER_UNIT}"
    if count < 2:
        return ""
    if (np.abs(effort + predicted) < _TELLING * scale).all():
        return "the efforts have the opposite sign to those the model learned"
    # Amperes become newton metres by a factor that differs somewhat from joint to joint.
    ratios = (effort[telling] / predicted[telling]).tolist()
    low, high = sorted([min(ratios), max(ratios)], key=abs)
    alike = low * high > 0.0 and abs(high) < 3 * abs(low)
    if count > joints / 2 and alike and (abs(low) > _GROSS or abs(high) < 1 / _GROSS):
        return f"the efforts are about {low:.2g} times those the model learned, {_OTHER_UNIT}"
    return ""
