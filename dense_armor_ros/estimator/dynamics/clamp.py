"""Keeps an alarm that ends in a standstill, until the effort relaxes or the arm backs away."""

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import POSITION, MotionState, top_speed
from ..signals.residual import LOW
from .free_effort import DRY, STUCK, STUCK_DRY, FreeEffort
from .noise import NoiseModel

# Further than a joint rebounds from an obstacle.
_REBOUND_RAD = 0.01
_DIRECTION_S = 1.0
# From the end of a residual in motion, until the effort at rest must show a clamp.
_WAITING_S = 0.7
# An alarm goes on for this much of that, while the arm stands or is below this share of its speed.
_BRIDGE_S, _STOPPING_SHARE = 0.25, 0.7
# An arm rings as it stops, so the held effort also has to last for about this long.
_LASTING_S = 0.08
# An arm that moves sooner than this into a clamp is still reeling from the blow.
_BACKS_OUT_AFTER_S = 0.5
# The held effort, in noise units, that shows a clamp: without an alarm before it, and after one.
_CLAMPED_Z = 6.5, 3.5
# It has relaxed below this share of its peak, kept within these bounds in noise units.
_RELAXED_SHARE = 0.3
_RELAXED_Z = 1.0, 3.0
# A stuck gear can take a clamp over from its motor, by up to twice its friction, while the force
# stays. That is slower than this share of the peak a second, and explains all but the next share.
_TAKEN_OVER_PER_S = 0.6
_UNEXPLAINED_SHARE = 0.3
# The contact score of a clamp that has only just not relaxed.
_HELD_SCORE = 9.0
# So much stiction may be the fit's error, and must not hide a clamp.
_DOUBTFUL_STICTION = 1.07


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
        self.drove = False
        """Whether the arm was travelling during the residual, which has not been held yet."""
        self.lasting_z = 0.0
        self.peak_z = 0.0
        self.taken_over_z = 0.0
        """How much of the fall from that peak may be static friction's doing."""
        self.holding = False
        self.held_s = 0.0
        """How long a clamp has been held during this alarm."""
        self.backing = False
        """Whether the arm has moved in a clamp, and the alarm is still on. If it stops short, the
        force no longer opposes its motion, and friction takes it over at once."""

    def track(self, motion: MotionState) -> None:
        """Follow the travel, on a tick."""
        if follow_heading(self, motion.raw, motion.restarted):
            self.held_s *= not motion.restarted
            self.backing = self.held_s > _BACKS_OUT_AFTER_S
            self.peak_z, self.holding = 0.0, False

    def suspect(self, z: Array, free: FreeEffort, alarmed: bool, motion: MotionState) -> None:
        """Take a residual that alarms or nearly does, or the direction that one would have."""
        if self.holding:
            return
        if not is_standing(free):
            if not self.left_s:
                self.direction[:], self.alarmed, self.peak_z, self.lasting_z = 0.0, False, 0.0, 0.0
                self.drove = False
            self.drove |= motion.moving
            follow_direction(self.direction, z, free, motion.dt / _DIRECTION_S)
            self.left_s, self.alarmed = _WAITING_S, self.alarmed or alarmed
        elif self.left_s and self.drove and alarmed and np.linalg.norm(z) > _HELD_SCORE:
            # What stands out of the friction band at rest tells the direction better.
            self.direction[:] = z
            self.heading[:] = np.where(np.abs(z) > _CLAMPED_Z[True], np.sign(z), self.heading)

    def undecided(self, motion: MotionState, free: FreeEffort) -> bool:
        """Whether the arm is stopping from an alarm, and its effort has yet to show a clamp."""
        if not (self.drove and self.alarmed and self.left_s > _WAITING_S - _BRIDGE_S):
            return False
        speed, before = top_speed(motion.raw), top_speed(motion.filtered)
        return speed < _STOPPING_SHARE * before or is_standing(free)

    def score(
        self, bands: Array, free: FreeEffort, noise: NoiseModel, alarmed: bool, dt: float
    ) -> float:
        """The contact score of a clamp, or 0. Take every sample while `left_s` runs."""
        self.left_s = max(self.left_s - dt, 0.0)
        held_before, self.holding = self.holding, False
        if not alarmed:
            self.held_s, self.backing = 0.0, False
        self.held_s += dt * held_before
        z, friction_z = excess_over_friction(self, bands, free, noise)
        standing = held_before or is_standing(free)
        # While the arm still brakes, an excess too faint to alarm is the error of its inertia.
        counted = z if standing or alarmed else 0.0
        self.lasting_z += (counted - self.lasting_z) * dt / (_LASTING_S + dt)
        if not (self.left_s and standing):
            return 0.0
        z = min(z, self.lasting_z)
        self.peak_z = max(self.peak_z * held_before, z)
        self.alarmed = self.alarmed or alarmed
        clamped = held_before or self.peak_z > _CLAMPED_Z[self.alarmed]
        if self._has_relaxed(z, friction_z, dt) or not clamped:
            return max(z, 0.0)
        self.left_s, self.holding, self.drove = _WAITING_S, True, False
        return max(_HELD_SCORE, z)

    def _has_relaxed(self, z: float, friction_z: float, dt: float) -> bool:
        fall = self.peak_z - z
        most = fall if self.backing else self.taken_over_z + _TAKEN_OVER_PER_S * self.peak_z * dt
        self.taken_over_z = max(min(fall, most, 2.0 * friction_z), 0.0)
        if fall - self.taken_over_z < _UNEXPLAINED_SHARE * self.peak_z:
            return False
        # The force itself has fallen, so friction no longer counts.
        self.taken_over_z = 0.0
        return z <= min(max(_RELAXED_SHARE * self.peak_z, _RELAXED_Z[0]), _RELAXED_Z[1])


@compiled
def follow_heading(clamp: ClampHold, table: Array, restarted: bool) -> bool:
    """Returns whether any joint has travelled from its anchor."""
    travel = table[POSITION] - clamp.anchor
    moved = np.abs(travel) > _REBOUND_RAD
    clamp.heading[moved] = 0.0 if restarted else np.sign(travel[moved])
    clamp.anchor[moved] = table[POSITION, moved]
    return bool(moved.any())


@compiled
def is_standing(free: FreeEffort) -> bool:
    return bool(free.filtered[STUCK].min() > 0.5)


@compiled
def follow_direction(direction: Array, z: Array, free: FreeEffort, gain: float) -> None:
    """Move `direction` towards the residual of the joints that slide."""
    direction += gain * (z * (1.0 - free.filtered[STUCK]) - direction)


@compiled
def excess_over_friction(
    clamp: ClampHold, bands: Array, free: FreeEffort, noise: NoiseModel
) -> tuple[float, float]:
    """What the joints hold beyond the friction of sliding on, and that friction: in noise units,
    along the residual that opposed them. Both are 0 if it mostly did not oppose them, unless the
    arm is `backing`."""
    held = bands[LOW] + free.filtered[DRY] - free.filtered[STUCK_DRY]
    sliding = clamp.heading * free.friction * np.maximum(noise.stiction / _DOUBTFUL_STICTION, 1.0)
    against = clamp.direction * ((clamp.direction * sliding > 0.0) | clamp.backing)
    size = np.linalg.norm(against)
    if size <= 0.5 * np.linalg.norm(clamp.direction):
        return 0.0, 0.0
    along = against / noise.typical / size
    return float(along @ (held - sliding)), float(np.abs(along) @ np.abs(sliding))
