"""Positions and velocities: which of them the driver really measures, and the rest derived."""

from math import isnan

from ..sample import Array
from .differentiator import Differentiator
from .leaps import Leaps
from .notices import Notices
from .scales import widen
from .values import array_of, check_numbers, has_nan, some_number
from .velocity_check import VelocityCheck

_RESCALE_SAMPLES = 16


class Motion:
    """Tells a field that a driver never fills from one that is bad for a moment, or wrong."""

    def __init__(self, joints: tuple[str, ...], notices: Notices) -> None:
        self._joints = joints
        self._all_joints = [True] * len(joints)
        self.scales = [1.0] * len(joints)
        """Position units per radian, at most. The checks share this list."""
        self.leaps = Leaps(joints, self.scales)
        self._check = VelocityCheck(joints, self.scales, notices)
        self.new_stretch()

    def new_stretch(self) -> None:
        """Forget which fields are filled. A velocity that was found wrong stays derived."""
        self._has_position = False
        self._has_velocity = [False] * len(self._joints)
        self._derived: Differentiator | None = None
        self.leaps.restart()

    def is_given(self, position: list[float], velocity: list[float], lapsed: bool) -> bool:
        """Whether there are real positions. Refuses NaN in a field that had numbers until now.

        Once readings have `lapsed`, such a field counts as one that the driver no longer fills.
        """
        if not position:
            return False
        if has_nan(position):
            if self._derived is not None and not lapsed:
                check_numbers(self._joints, "position", position)
            return False
        if has_nan(velocity) and not lapsed:
            expected = zip(velocity, self._has_velocity, strict=True)
            check_numbers(self._joints, "velocity", [v if had else 0.0 for v, had in expected])
        # Franka's external torque topic fills both with zeros, which is not a parked arm.
        return self._has_position or any(position) or some_number(velocity)

    def lose(self) -> bool:
        """Note a reading without positions. Returns whether the last one had them."""
        had, self._derived = self._derived is not None, None
        self.leaps.restart()
        return had

    def read(
        self, position: list[float], velocity: list[float], dt: float, restart: bool, vet: bool
    ) -> tuple[Array, Array, bool]:
        """Position, velocity, and whether they break with the last ones."""
        complete = bool(velocity) and not has_nan(velocity)
        self._has_position = True
        if complete:
            self._has_velocity = self._all_joints
        else:
            self._has_velocity = [not isnan(v) for v in velocity] or [False] * len(position)
        if restart or self._derived is None:
            restart, self._derived = True, Differentiator(position)
            self.leaps.restart()
        else:
            self._derived.add(position, dt)
        self.leaps.note(position, dt)
        derived = self._derived
        if derived.steps % _RESCALE_SAMPLES == 0:
            widen(self.scales, position)

        if not complete:
            given = enumerate(self._has_velocity)
            velocity = [velocity[i] if has else derived.tracker(i).velocity for i, has in given]
        if restart:
            velocity = self._check.restart(position, velocity)
        elif vet and (complete or any(self._has_velocity)):
            velocity = self._check.vet(position, velocity, dt, derived)
        # The step to a first derived velocity is not an acceleration.
        restart |= derived.steps == 1 and (not complete or self._check.began_wrong)
        return array_of(position), array_of(velocity), restart
