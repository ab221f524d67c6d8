"""Notices a lasting change in the dynamics."""

import numpy as np

from ...compiled import compiled
from ..explain.evidence import CARRYING_SHARE, carrying
from ..signals.motion import POSITION, VELOCITY, MotionState
from ..signals.residual import Residual

WINDOW_S = 4.0

_SMOOTHING_S = 0.25
_LARGEST_SCORE = 15.0
# A large change shows nearly all the time, soon. A small one needs longer, and must at times be
# large too. For each: the score, the window, and the share of it that is lasting, or over.
_SUSPECT_SCORES = 5.5, 3.5
_WINDOWS_S = WINDOW_S, 12.0
_LASTING_SHARES = 0.8, 0.5
_OVER_SHARES = 0.2, 0.25
# Below this in both, what is left is touches.
_RAISED_SHARE = 0.35

_TRAVEL_RAD = 0.3
_DRAG_SHARE = 0.6
_CARRIED_DRAG_SHARE = 0.3
# Nobody drags a robot for longer.
_LONGEST_DRAG_S = 90.0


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
        self.shares = np.zeros(2)
        self.power = np.zeros((2, joints + 1))
        """The residual, in noise units, times the velocity, of each joint and of all together: the
        mean, and the mean size."""
        self.lasting_s = 0.0
        self.lowest = np.zeros(joints)
        self.highest = np.zeros(joints)

    def reset(self) -> None:
        """Drop the suspicion, because another model is now in force."""
        self.raised = False
        self.shares[:] = self.smoothed_z[:] = self.lasting_s = 0.0

    @property
    def suspicious(self) -> bool:
        large, small = self.shares.tolist()
        return large >= _OVER_SHARES[0] or small >= _OVER_SHARES[1]

    @property
    def lasting(self) -> bool:
        large, small = self.shares.tolist()
        return large > _LASTING_SHARES[0] or (
            small > _LASTING_SHARES[1] and large > _OVER_SHARES[0]
        )

    @property
    def dragged(self) -> bool:
        """Whether the residual has kept to one side of the motion."""
        shares = self.power[0] / (self.power[1] + 1e-300)
        # One fast joint can decide the sum, so those that carry the residual must agree.
        carried = abs(shares[:-1] @ self.mean_size) > _CARRIED_DRAG_SHARE * self.mean_size.sum()
        return bool(abs(shares[-1]) > _DRAG_SHARE and carried)

    @property
    def suspects(self) -> list[int]:
        """Indices of the joints that carry the residual."""
        return list(np.flatnonzero(carrying(self.mean_size, CARRYING_SHARE)))

    def update(self, motion: MotionState, residual: Residual) -> bool:
        """True once when a change is certain. `raised` then holds until the residual has gone."""
        weigh_tick(self, motion, residual)
        if not motion.moving:
            return False
        if not self.suspicious:
            self.raised, self.lasting_s = False, 0.0
            return False
        self.raised &= max(self.shares.tolist()) > _RAISED_SHARE
        self.lasting_s += motion.tick_s * self.lasting
        if self.raised or not self.lasting or (self.dragged and self.lasting_s < _LONGEST_DRAG_S):
            return False
        self.raised = bool((self.highest - self.lowest)[self.suspects].max() > _TRAVEL_RAD)
        return self.raised


@compiled
def weigh_tick(drift: DynamicsDriftDetector, motion: MotionState, residual: Residual) -> None:
    """Move the averages on. Travel, power and sizes count from the start of a suspicion."""
    elapsed_s, z = motion.tick_s, drift.smoothed_z
    # Limited, or a hard push would linger in the average long after it had ended.
    limited = residual.z / max(residual.contact_score / _LARGEST_SCORE, 1.0)
    z += (limited - z) * elapsed_s / (_SMOOTHING_S + elapsed_s)
    if not motion.moving:
        return
    suspect = z @ z * min(1.0, 6 / len(z)) > np.square(_SUSPECT_SCORES)
    counts = 1.0, residual.contact_score < _LARGEST_SCORE
    drift.shares += (suspect - drift.shares) * elapsed_s / np.add(_WINDOWS_S, elapsed_s) * counts
    position = motion.raw[POSITION]
    if not drift.suspicious:
        drift.lowest[:] = drift.highest[:] = position
        drift.power[:] = drift.mean_size[:] = 0.0
        return
    np.minimum(drift.lowest, position, out=drift.lowest)
    np.maximum(drift.highest, position, out=drift.highest)
    gain, power = elapsed_s / (WINDOW_S + elapsed_s), residual.z * motion.filtered[VELOCITY]
    power = np.append(power, power.sum())
    drift.power += 0.5 * gain * (np.array([power, np.abs(power)]) - drift.power)
    drift.mean_size += gain * (np.abs(z) - drift.mean_size)
