"""Tells the robot's own abrupt stop from an obstacle that stops it."""

from math import exp, hypot

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import ACCELERATION, EFFORT, VELOCITY, MotionState
from ..signals.residual import HIGH, LOW
from ..signals.score import Bands
from .model import DynamicsModel

VERDICT_S = 0.018
"""After the jolt, until the motors have shown what they did."""
RINGING_S = 0.15

_FADING_S = 0.06
_SLOWEST_RAD_S = 0.03
# The share of its speed that the arm has lost, and the cosine between the loss and the velocity:
# at the jolt, and at the verdict.
_AT_JOLT = 0.05, 0.5
_AT_VERDICT = 0.25, 0.85
# The cosine between two efforts in noise units. If the motors match the slowing so well, the
# verdict asks for no more of it than the jolt did.
_ALIGNED = 0.7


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

    @property
    def velocity(self) -> Array:
        """A moment ago, or just before the jolt."""
        return self.before[0]

    def remember(self, motion: MotionState) -> None:
        """Take a sample without a jolt."""
        copy_velocity_and_effort(motion.filtered, self.before)

    def may_begin(self, motion: MotionState, bands: Bands, dynamics: DynamicsModel) -> bool:
        """Whether a jolt has slowed the arm, or its step in the effort would slow all joints alike.

        The motors show that a sample before the velocity does. An obstacle has the other sign.
        """
        if self.stopping or hypot(*self.velocity.tolist()) <= _SLOWEST_RAD_S:
            return False
        if self._has_slowed(motion, _AT_JOLT):
            return True
        table, scale = motion.raw.copy(), bands.scale[LOW]
        table[ACCELERATION] = -table[VELOCITY]
        return _aligned(bands.values[HIGH] / scale, dynamics.predict(table).inertial / scale)

    def update(self, motion: MotionState, inertial: Array, scale: Array, begins: bool) -> None:
        """Take a fresh table."""
        if self.stopping:
            self.since_s += motion.step_s
        elif begins:
            self.since_s = self.impulses[:] = self.jolt[:] = 0.0
        else:
            self.remember(motion)
            return
        self.impulses += motion.step_s * np.array([motion.raw[EFFORT] - self.before[1], inertial])
        np.maximum(self.jolt * exp(-motion.step_s / _FADING_S), np.abs(inertial), out=self.jolt)
        motors, needed = self.impulses / scale
        bounds = _AT_JOLT if _aligned(motors, needed) else _AT_VERDICT
        if not (self.pending or (motors.dot(needed) > 0 and self._has_slowed(motion, bounds))):
            self.since_s = RINGING_S

    def _has_slowed(self, motion: MotionState, bounds: tuple[float, float]) -> bool:
        before, (share, cosine) = self.velocity, bounds
        loss = before - motion.raw[VELOCITY]
        speed, along = hypot(*before.tolist()), loss.dot(before)
        least = max(share * speed, cosine * hypot(*loss.tolist()))
        return bool(speed > _SLOWEST_RAD_S and along > least * speed)


def _aligned(a: Array, b: Array) -> bool:
    return bool(a.dot(b) > _ALIGNED * hypot(*a.tolist()) * hypot(*b.tolist()))


@compiled
def copy_velocity_and_effort(table: Array, rows: Array) -> None:
    rows[:] = table[[VELOCITY, EFFORT]]
