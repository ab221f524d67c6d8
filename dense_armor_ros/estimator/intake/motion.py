"""Positions and velocities: which of them the driver really measures, and the rest derived."""

from math import hypot, isnan, tau

import numpy as np

from ..sample import Array
from .values import MAX_MOTION, check_numbers

# Far above encoder noise in radians, degrees or metres, and soon passed by any real move.
_CLEAR_TRAVEL = 0.02


class Motion:
    """Tells a field that a driver never fills from one that is bad for a moment."""

    def __init__(self, joints: tuple[str, ...]) -> None:
        self._joints = joints
        self._has_position = False
        self._has_velocity = [False] * len(joints)
        self._velocity_moves = False
        self._velocity_stuck = False
        self._origin: Array | None = None
        self._position: list[float] | None = None
        self._derived: Array | None = None

    def is_given(self, position: list[float], velocity: list[float], lapsed: bool) -> bool:
        """Whether there are real positions. Refuses NaN in a field that had numbers until now.

        Once readings have `lapsed`, such a field counts as one that the driver no longer fills.
        """
        if not position:
            return False
        if isnan(hypot(*position)):
            if self._position is not None and not lapsed:
                check_numbers(self._joints, "position", position)
            return False
        if isnan(hypot(*velocity)) and not lapsed:
            expected = zip(velocity, self._has_velocity, strict=True)
            check_numbers(self._joints, "velocity", [v if had else 0.0 for v, had in expected])
        # Franka's external torque topic fills both with zeros, which is not a parked arm.
        return self._has_position or any(position) or any(v for v in velocity if not isnan(v))

    def lose(self) -> bool:
        """Note a reading without positions. Returns whether the last one had them."""
        had, self._position = self._position is not None, None
        return had

    def read(
        self, position: list[float], velocity: list[float], dt: float, restart: bool
    ) -> tuple[Array, Array, bool]:
        """Position, velocity, and whether they break with the last ones."""
        previous = None if restart else self._position
        self._position, self._has_position = position, True
        angles = np.array(position, dtype=float)
        restart = previous is None
        if velocity and not isnan(hypot(*velocity)):
            self._has_velocity = [True] * len(velocity)
            self._velocity_moves = self._velocity_moves or any(velocity)
            if self._velocity_moves or not self._is_stuck(angles, restart):
                self._derived = None
                return angles, np.array(velocity, dtype=float), restart
            velocity = []
        else:
            self._has_velocity = [not isnan(v) for v in velocity] or [False] * len(position)

        if previous is None:
            self._derived = None
            speeds = np.zeros(len(position))
        else:
            # The step to a first derived velocity is not an acceleration.
            restart = self._derived is None
            self._derived = self._difference(angles - previous, dt)
            speeds = self._derived.copy()
        if velocity and any(self._has_velocity):
            speeds = np.where(self._has_velocity, velocity, speeds)
        return angles, speeds, restart

    def _is_stuck(self, angles: Array, restart: bool) -> bool:
        """Whether the arm has clearly moved although every velocity so far was zero."""
        if self._origin is None or restart:
            self._origin = angles.copy()
        if not self._velocity_stuck:
            self._velocity_stuck = bool(np.abs(angles - self._origin).max() > _CLEAR_TRAVEL)
        return self._velocity_stuck

    def _difference(self, travel: Array, dt: float) -> Array:
        if hypot(*travel.tolist()) < 0.5 * tau:
            return travel / dt
        # An endless joint reported within one turn leaps by that turn, in radians or degrees.
        surprise = travel if self._derived is None else travel - self._derived * dt
        for turn in (tau, 360.0):
            wrapped = np.abs(np.abs(surprise) - turn) < 0.03 * turn
            travel = travel - wrapped * np.sign(surprise) * turn
        return np.clip(travel / dt, -MAX_MOTION, MAX_MOTION)
