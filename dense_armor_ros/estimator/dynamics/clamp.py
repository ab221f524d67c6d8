"""Keeps an alarm that ends in a standstill, until the effort relaxes or the arm backs away."""

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import POSITION, MotionState
from ..signals.residual import LOW
from .free_effort import DRY, STUCK, STUCK_DRY, FreeEffort
from .noise import NoiseModel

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
# So much stiction may be the fit's error, and must not hide a clamp.
_DOUBTFUL_STICTION = 1.12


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
        if follow_heading(self, motion.raw, motion.restarted):
            self.peak_z, self.holding = 0.0, False

    def suspect(self, z: Array, free: FreeEffort, alarmed: bool, dt: float) -> None:
        """Take a residual that alarms, or nearly does. It counts while the arm still slides."""
        if self.holding or is_standing(free):
            return
        if not self.left_s:
            self.direction[:], self.alarmed, self.peak_z, self.lasting_z = 0.0, False, 0.0, 0.0
        follow_direction(self.direction, z, free, dt / _DIRECTION_S)
        self.left_s, self.alarmed = _WAITING_S, self.alarmed or alarmed

    def score(
        self, bands: Array, free: FreeEffort, noise: NoiseModel, alarmed: bool, dt: float
    ) -> float:
        """The contact score of a clamp, or 0. Take every sample while `left_s` runs."""
        self.left_s = max(self.left_s - dt, 0.0)
        held_before, self.holding = self.holding, False
        z = excess_over_friction(self, bands, free, noise)
        self.lasting_z += (z - self.lasting_z) * dt / (_LASTING_S + dt)
        if not (self.left_s and (held_before or is_standing(free))):
            return 0.0
        z = min(z, self.lasting_z)
        self.peak_z = max(self.peak_z * held_before, z)
        relaxed_z = min(max(_RELAXED_SHARE * self.peak_z, _RELAXED_Z[0]), _RELAXED_Z[1])
        self.alarmed = self.alarmed or alarmed
        if not (self.peak_z > _CLAMPED_Z[self.alarmed] and z > relaxed_z):
            return max(z, 0.0)
        self.left_s, self.holding = _WAITING_S, True
        return max(_HELD_SCORE, z)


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
) -> float:
    """What the joints hold beyond the effort to slide on, along the residual that opposed them,
    in noise units. 0 if that residual mostly did not oppose them."""
    held = bands[LOW] + free.filtered[DRY] - free.filtered[STUCK_DRY]
    sliding = clamp.heading * free.friction * np.maximum(noise.stiction / _DOUBTFUL_STICTION, 1.0)
    against = clamp.direction * (clamp.direction * sliding > 0.0)
    size = np.linalg.norm(against)
    if size <= 0.5 * np.linalg.norm(clamp.direction):
        return 0.0
    return float(against @ ((held - sliding) / noise.typical) / size)
