"""Notices that the brakes hold the load, so that the motors' efforts tell nothing of a touch."""

from itertools import compress

import numpy as np

from ..intake.values import listing
from ..sample import Array
from ..signals.motion import EFFORT, MotionState
from ..signals.residual import Residual
from ..signals.score import ALERT_SCORE

# An effort is off within this many noise scales of zero, plus these shares of what it should be
# and of what it usually is.
_OFF_Z, _OFF_SHARE, _OFF_USUAL = 3.0, 0.05, 0.02
_LOADED = 2.0  # times that tolerance
_FEWEST_LOADED = 2
_HANDOVER_S = 1.5
_SUDDEN_S, _CERTAIN_S = 0.03, 0.3


class BrakeMonitor:
    """Brakes take every effort to zero at once, on an arm that stands.

    A clamp could cancel the load of one joint, or of more in passing. So at least two must have
    been loaded.
    """

    def __init__(self, joints: tuple[str, ...]) -> None:
        self._joints = joints
        self.cause = ""
        self.last_cause = ""
        """Of the latest time that the brakes certainly held."""
        self._misfit_s = self._held_s = self._released_s = 0.0

    def update(self, motion: MotionState, residual: Residual, usual: Array) -> None:
        """Called for every sample, since the fall of the efforts looks like an impact."""
        if max(residual.contact_score, residual.collision_score, residual.rise) < ALERT_SCORE:
            self.cause, self._misfit_s, self._held_s = "", 0.0, 0.0
            return
        self._misfit_s += motion.dt
        unloaded = self._unloaded(motion, residual, usual)
        if unloaded:
            self._held_s, self._released_s = self._held_s + motion.dt, 0.0
            # A push may pass through zero, but does not begin there.
            if not self.cause and (
                self._misfit_s <= max(_SUDDEN_S, motion.dt) or self._held_s > _CERTAIN_S
            ):
                self.cause = (
                    f"the arm stands and {listing(unloaded)} carry no load, so the brakes hold "
                    "it; no touch can be felt until they are released"
                )
            if self._held_s > _CERTAIN_S:
                self.last_cause = self.cause
        else:
            self._released_s += motion.dt
            if self._held_s < _CERTAIN_S or self._released_s > _HANDOVER_S:
                self.cause, self._held_s = "", 0.0

    def _unloaded(self, motion: MotionState, residual: Residual, usual: Array) -> list[str]:
        """The joints that should carry a load, if the arm stands and every effort is off."""
        if not motion.standing:
            return []
        expected = np.abs(motion.filtered[EFFORT] - residual.low_band)
        tolerance = _OFF_Z * residual.scale + _OFF_SHARE * expected + _OFF_USUAL * usual
        # The raw effort falls first, but is noisier.
        size = np.minimum(np.abs(motion.filtered[EFFORT]), np.abs(motion.raw[EFFORT]))
        loaded = expected > _LOADED * tolerance
        off = size < np.where(loaded, tolerance, _LOADED * tolerance)
        if np.count_nonzero(loaded) < _FEWEST_LOADED or not off.all():
            return []
        return list(compress(self._joints, loaded))
