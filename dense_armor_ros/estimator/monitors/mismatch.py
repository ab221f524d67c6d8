"""Notices efforts in another unit, or of the other sign, than the model was learned with."""

import numpy as np

from ..sample import Array
from ..signals.motion import EFFORT, MotionState
from ..signals.residual import Residual
from .gains import GainMonitor

_GROSS = 5.0
_ABSURD = 40.0
_ABSURD_OF_NOISE = 400.0
_CLEAR = 8.0
_TELLING = 4.0
_REVERSED_SHARE = 0.3
_SUDDEN_S = _CONFIRM_S = 0.3
_ABOVE_NOISE = 5.0
_START_S = 2.0
_OTHER_UNIT = "as in another unit"
_ADVICE = "restore the driver's setting, or learn a new model (~/reset)"


class MismatchMonitor:
    """A touch or a payload adds to some efforts. A new unit or sign multiplies them.

    Each joint is only compared with its own prediction and noise, so its unit does not matter.
    """

    def __init__(self, joints: tuple[str, ...]) -> None:
        self.cause = ""
        """Of a change to the whole arm, so gross that one moment shows it."""
        self.evidence_s = 0.0
        self._misfit_s = 0.0
        self.gains = GainMonitor(joints)

    @property
    def problem(self) -> str:
        """Why the efforts do not fit the model, or ""."""
        return self.cause or (self.gains.cause and f"{self.gains.cause}; {_ADVICE}")

    def update(self, motion: MotionState, residual: Residual, usual: Array, adapting: bool) -> None:
        """Weigh one tick. A `problem` needs lasting evidence, and lasts until the model fits."""
        if not self.cause:
            self.gains.update(motion, residual, adapting)
        fits = residual.contact_score < _CLEAR
        cause = ""
        self._misfit_s = 0.0 if fits else self._misfit_s + motion.tick_s
        # A unit changes at once. On a standing arm, what has grown over time is a push.
        sudden = not fits and (motion.moving or self._misfit_s < _SUDDEN_S)
        if sudden or self.evidence_s or motion.age_s < _START_S:
            cause = (
                "" if _is_in_scale(motion, residual, usual) else _diagnose(motion, residual, usual)
            )
        if cause:
            self.evidence_s = min(self.evidence_s + motion.tick_s, _CONFIRM_S)
        elif not self.cause or (fits and (motion.moving or residual.contact_score < _CLEAR / 2)):
            self.evidence_s = max(self.evidence_s - 0.2 * motion.tick_s, 0.0)
        if self.evidence_s == _CONFIRM_S and not self.cause:
            self.cause = f"{cause}; {_ADVICE}"
        elif self.evidence_s == 0.0:
            self.cause = ""


def _is_in_scale(motion: MotionState, residual: Residual, usual: Array) -> bool:
    """Whether no effort is absurd and some telling one is near its prediction, as under a touch."""
    rows = motion.filtered[EFFORT], residual.low_band, residual.scale, usual
    near = False
    for effort, error, scale, size in zip(*[row.tolist() for row in rows], strict=True):
        predicted = effort - error
        growth = abs(effort) / (size + abs(predicted) + scale)
        if growth > _ABSURD:
            return False
        if abs(predicted) > _TELLING * scale and growth > 0.25 / _ABSURD:
            near = near or 1 / _GROSS < effort / predicted < _GROSS
    return near


def _diagnose(motion: MotionState, residual: Residual, usual: Array) -> str:
    """Each test asks for more than a clamp could fake, which must stay `contact`."""
    effort, scale = motion.filtered[EFFORT], residual.scale
    predicted = effort - residual.low_band
    expected, joints = np.abs(predicted), len(effort)
    telling = expected > _TELLING * scale
    count, size = np.count_nonzero(telling), np.abs(effort)
    growth = size / (usual + expected + scale)
    relative = sorted(growth.tolist())
    # Efforts that were only noise, as without gravity, grow a hundredfold under a hard push.
    absurd = _ABSURD if (usual > _TELLING * scale).any() else _ABSURD_OF_NOISE
    if relative[joints // 2] > absurd and growth[np.argmax(usual / scale)] > absurd:
        return f"the efforts are far larger than those the model learned, {_OTHER_UNIT}"
    # Brakes leave only noise, where another unit leaves the load in small.
    loaded = (size > _ABOVE_NOISE * np.abs(motion.raw[EFFORT] - effort)) & (effort * predicted > 0)
    if not motion.moving and relative[-1] < 1 / _GROSS and not loaded[telling].all():
        return ""
    if relative[-1] < 0.25 / _ABSURD and joints > 2 and (expected > 0.1 * usual).any():
        return f"the efforts are far smaller than those the model learned, {_OTHER_UNIT}"
    if count < 2:
        return ""
    left = np.abs(effort + predicted)
    if (left < _TELLING * scale).all() and (left < _REVERSED_SHARE * expected)[telling].all():
        return "the efforts have the opposite sign to those the model learned"
    # Amperes become newton metres by a factor that differs somewhat from joint to joint.
    ratios = (effort[telling] / predicted[telling]).tolist()
    low, high = sorted([min(ratios), max(ratios)], key=abs)
    alike = low * high > 0.0 and abs(high) < 3 * abs(low)
    if count > joints / 2 and alike and (abs(low) > _GROSS or abs(high) < 1 / _GROSS):
        return f"the efforts are about {low:.2g} times those the model learned, {_OTHER_UNIT}"
    return ""
