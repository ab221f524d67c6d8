"""Tells the robot's own abrupt stop from an obstacle that stops it."""

from math import exp, hypot

import numpy as np

from ..sample import Array
from ..signals.motion import EFFORT, VELOCITY, MotionState

VERDICT_S = 0.018
"""After the jolt, until the motors have shown what they did."""
RINGING_S = 0.15

_FADING_S = 0.06
_SLOWEST_RAD_S = 0.03
# The share of its speed that the arm has lost, and the cosine between the loss and the velocity:
# at the jolt, and at the verdict.
_AT_JOLT = 0.05, 0.5
_AT_VERDICT = 0.25, 0.85


class Braking:
    """In its own stop the robot slows all joints alike, and the motors' effort changes with the
    deceleration. An obstacle slows some joints, while the motors push on."""

    def __init__(self, joints: int) -> None:
        self.before = np.zeros((2, joints))
        """Velocity and effort a moment ago, or just before the jolt."""
        self.since_s = RINGING_S
        self.impulses = np.zeros((2, joints))
        """Since the jolt: of the change of effort, and of the effort that the slowing takes."""
        self.jolt = np.zeros(joints)
        """The largest of the latter, fading."""

    @property
    def stopping(self) -> bool:
        """Whether the robot is stopping itself, or while `pending` may be."""
        return self.since_s < RINGING_S

    @property
    def pending(self) -> bool:
        return self.since_s < VERDICT_S

    def remember(self, motion: MotionState) -> None:
        """Take a sample without a jolt."""
        self.before[0], self.before[1] = motion.filtered[VELOCITY], motion.filtered[EFFORT]

    def update(self, motion: MotionState, inertial: Array, scale: Array, jolted: bool) -> None:
        """Take a fresh table. `jolted` says that the residual has just jumped."""
        if self.stopping:
            self.since_s += motion.step_s
        elif jolted and self._has_slowed(motion, *_AT_JOLT):
            self.since_s = self.impulses[:] = self.jolt[:] = 0.0
        else:
            self.remember(motion)
            return
        self.impulses += motion.step_s * np.array([motion.raw[EFFORT] - self.before[1], inertial])
        np.maximum(self.jolt * exp(-motion.step_s / _FADING_S), np.abs(inertial), out=self.jolt)
        motors, needed = self.impulses / scale
        if not (
            self.pending or (motors.dot(needed) > 0 and self._has_slowed(motion, *_AT_VERDICT))
        ):
            self.since_s = RINGING_S

    def _has_slowed(self, motion: MotionState, share: float, cosine: float) -> bool:
        before = self.before[0]
        loss = before - motion.raw[VELOCITY]
        speed, along = hypot(*before.tolist()), loss.dot(before)
        least = max(share * speed, cosine * hypot(*loss.tolist()))
        return bool(speed > _SLOWEST_RAD_S and along > least * speed)
