"""Keeps an alarm that ends in a standstill, until the effort relaxes or the arm backs away."""

from math import hypot

import numpy as np

from ..sample import Array
from ..signals.motion import POSITION, MotionState

# Further than a joint rebounds from an obstacle.
_REBOUND_RAD = 0.01
_DIRECTION_S = 1.0
# From the end of a residual in motion, until the effort at rest must show a clamp.
_WAITING_S = 0.7
# An arm rings as it stops, so the held effort also has to last for about this long.
_LASTING_S = 0.08
# The held effort, in noise units, that shows a clamp: after a near miss, and after an alarm.
_CLAMPED_Z = 6.5, 3.5
# It has relaxed below this share of its peak, kept within these bounds in noise units.
_RELAXED_SHARE = 0.3
_RELAXED_Z = 1.0, 3.0
# The contact score of a clamp that has only just not relaxed.
_HELD_SCORE = 9.0


class ClampHold:
    """A joint that drove into something and stopped holds more than its sliding friction.

    That excess can be well inside the band that static friction is allowed, so after a residual
    against the motion it is measured from the effort that the joint would need to slide on.
    """

    def __init__(self, joints: int) -> None:
        self.anchor = np.full(joints, 1e9)
        self.heading = np.zeros(joints)
        """Which way each joint last travelled, or 0 if that is not known."""
        self.direction = np.zeros(joints)
        """Of the residual, in noise units."""
        self.left_s = 0.0
        """While above 0, a clamp is looked for."""
        self.alarmed = False
        self.lasting_z = 0.0
        self.peak_z = 0.0
        self.holding = False

    def track(self, motion: MotionState) -> None:
        """Follow the travel, on a tick."""
        position = motion.raw[POSITION]
        travel = position - self.anchor
        moved = np.abs(travel) > _REBOUND_RAD
        if moved.any():
            self.heading[moved] = 0.0 if motion.restarted else np.sign(travel[moved])
            self.anchor[moved] = position[moved]
            self.peak_z, self.holding = 0.0, False

    def suspect(self, z: Array, alarmed: bool, dt: float) -> None:
        """Take the residual of an arm in motion that alarms, or nearly does."""
        if not self.left_s:
            self.direction[:], self.alarmed, self.peak_z, self.lasting_z = 0.0, False, 0.0, 0.0
        self.direction += (z - self.direction) * (dt / _DIRECTION_S)
        self.left_s, self.alarmed = _WAITING_S, self.alarmed or alarmed

    def score(
        self, held: Array, friction: Array, scale: Array, standing: bool, alarmed: bool, dt: float
    ) -> float:
        """The contact score of a clamp, or 0. `held` is the residual with no friction predicted."""
        self.left_s = max(self.left_s - dt, 0.0)
        if not self.left_s:
            return 0.0
        held_before, self.holding = self.holding, False
        sliding = self.heading * friction
        against = self.direction * (self.direction * sliding > 0.0)
        size = hypot(*against.tolist())
        if size <= 0.5 * hypot(*self.direction.tolist()):
            return 0.0
        z = float(against.dot((held - sliding) / scale)) / size
        self.lasting_z += (z - self.lasting_z) * dt / (_LASTING_S + dt)
        if not (standing or held_before):
            return 0.0
        z = min(z, self.lasting_z)
        self.peak_z = max(self.peak_z * held_before, z)
        relaxed_z = min(max(_RELAXED_SHARE * self.peak_z, _RELAXED_Z[0]), _RELAXED_Z[1])
        self.alarmed = self.alarmed or alarmed
        if not (self.peak_z > _CLAMPED_Z[self.alarmed] and z > relaxed_z):
            return max(z, 0.0)
        self.left_s, self.holding = _WAITING_S, True
        return max(_HELD_SCORE, z)
