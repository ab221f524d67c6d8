"""Notices a lasting change in the dynamics."""

import numpy as np

from ..signals.motion import POSITION, VELOCITY, MotionState
from ..signals.residual import Residual

WINDOW_S = 4.0

_SMOOTHING_S = 0.25
_SUSPECT_SCORE = 5.5
_LASTING_SHARE = 0.8
_OVER_SHARE = 0.2
_TRAVEL_RAD = 0.3
_DRAG_SHARE = 0.6


class DynamicsDriftDetector:
    """Tells a changed arm from a touched one.

    A change leaves a residual that lasts while the joints concerned travel, and that gives back
    the work it takes. A clamp fails the first test and a drag the second. Only time in motion
    counts, so standing still neither raises the suspicion nor clears it.
    """

    def __init__(self, joints: int) -> None:
        self.raised = False
        self.smoothed_z = np.zeros(joints)
        self.mean_size = np.zeros(joints)
        self.share = 0.0
        self.power = 0.0
        self.gross_power = 0.0
        self.lowest = np.zeros(joints)
        self.highest = np.zeros(joints)

    def reset(self) -> None:
        """Drop the suspicion, because another model is now in force."""
        self.raised = False
        self.share = self.smoothed_z[:] = 0.0

    @property
    def dragged(self) -> bool:
        """Whether the residual has kept to one side of the motion."""
        return abs(self.power) > _DRAG_SHARE * self.gross_power

    @property
    def suspects(self) -> list[int]:
        """Indices of the joints that carry the residual."""
        return list(np.flatnonzero(self.mean_size >= 0.4 * self.mean_size.max()))

    def update(self, motion: MotionState, residual: Residual) -> bool:
        """True once when a change is certain. `raised` then holds until the residual has gone."""
        elapsed_s, z = motion.tick_s, self.smoothed_z
        z += (residual.z - z) * (elapsed_s / (_SMOOTHING_S + elapsed_s))
        if not motion.moving:
            return False
        gain = elapsed_s / (WINDOW_S + elapsed_s)
        suspect = float(z @ z) * min(1.0, 6 / len(z)) > _SUSPECT_SCORE**2
        self.share += gain * (suspect - self.share)
        position = motion.raw[POSITION]
        if self.share < _OVER_SHARE:
            self.raised = False
            self.lowest[:] = self.highest[:] = position
            self.power = self.gross_power = self.mean_size[:] = 0.0
            return False
        np.minimum(self.lowest, position, out=self.lowest)
        np.maximum(self.highest, position, out=self.highest)
        power = float(residual.low_band @ motion.filtered[VELOCITY])
        self.power += 0.5 * gain * (power - self.power)
        self.gross_power += 0.5 * gain * (abs(power) - self.gross_power)
        self.mean_size += gain * (np.abs(z) - self.mean_size)
        if self.raised or self.share < _LASTING_SHARE or self.dragged:
            return False
        self.raised = bool((self.highest - self.lowest)[self.suspects].max() > _TRAVEL_RAD)
        return self.raised
