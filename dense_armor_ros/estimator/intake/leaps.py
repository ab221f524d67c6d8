"""Positions that no joint could have reached in the time."""

from .differentiator import unwrapped
from .reading import Unusable
from .values import distance

_SMALLEST_LEAP = 0.05  # rad
_COARSEST_STEP = 0.5  # rad, or degrees that have not yet shown themselves
_FASTEST_SPEED, _FASTEST_ACCELERATION = 4.0, 25.0  # rad/s, rad/s²
_FIRST_HOLD_S = 0.1
# Beyond the steps that the time allows, since a driver's stamps may hide lost samples.
_STEPS_ONWARD, _STEPS_BACK = 7.0, 2.0
_LASTING_S = 0.3


class Leaps:
    """Refuses a leap until it has lasted, as after homing. A coarse sensor teaches it more."""

    def __init__(self, joints: tuple[str, ...], scales: list[float]) -> None:
        self._joints = joints
        self._scales = scales
        self._floor = _SMALLEST_LEAP
        self._step_s = 1.0
        self.restart()

    def restart(self) -> None:
        """Let the next position be anywhere."""
        self._last: list[float] | None = None
        self._before: list[float] | None = None
        self._leapt: list[float] | None = None

    def check(self, position: list[float], waited_s: float) -> bool:
        """`waited_s` is the time since the last position. Returns whether a leap is believed."""
        last, before = self._last, self._before
        if last is None or distance(position, last) < self._floor:
            return False
        # Waiting does not make the same leap possible.
        repeated = self._leapt is not None and distance(position, self._leapt) < distance(
            position, last
        )
        reach = self._floor + (0.0 if repeated else _FASTEST_ACCELERATION * waited_s**2)
        if before is None:
            before, reach = last, reach + _FASTEST_SPEED * max(waited_s, _FIRST_HOLD_S)
        onward = _STEPS_ONWARD + waited_s / self._step_s
        for i, scale in enumerate(self._scales):
            pace = unwrapped(last[i] - before[i])
            step = unwrapped(position[i] - last[i], pace)
            excess = (
                abs(step) - (onward if step * pace > 0.0 else _STEPS_BACK) * abs(pace)
            ) / scale
            if excess <= reach:
                continue
            if waited_s > _LASTING_S:
                if excess < _COARSEST_STEP:
                    self._floor = max(self._floor, 1.5 * excess)
                return True
            self._leapt = position
            raise Unusable(
                "leap",
                f"the position of {self._joints[i]} leaps from {last[i]:.4g} to "
                f"{position[i]:.4g}; check the driver, and for a second publisher",
            )
        return False

    def note(self, position: list[float], dt: float) -> None:
        """This position was accepted, this long after the last."""
        if position != self._last:
            self._before, self._last, self._step_s = self._last, position, dt
        self._leapt = None
