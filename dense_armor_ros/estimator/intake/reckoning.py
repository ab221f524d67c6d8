"""Dead reckoning: where its reported velocity would have taken each joint."""

from itertools import pairwise
from math import exp
from operator import mul

from ...compiled import compiled
from .differentiator import LONGEST_HOLD_S, unwrapped

# A velocity may be off by this share, and by this lag.
SHARE, LAG_S = 0.25, 0.05
_DRIFT_SHARE, _DRIFT_MEMORY_S = 0.15, 0.02
_ABOVE_NOISE = 3.0

Row = tuple[float, list[float], list[float]]
"""One sample's step in seconds, positions and velocities."""


@compiled
class Drift:
    """The cheap test, which runs on every sample."""

    def __init__(self, position: list[float]) -> None:
        self._position = position
        self._drift = [0.0] * len(position)
        self._unmoved_s = self._hold_s = 0.0

    def parted(
        self, position: list[float], velocity: list[float], dt: float, floors: list[float]
    ) -> list[int]:
        """The joints whose position has of late drifted faster than their `floors` allow."""
        self._unmoved_s += dt
        last = self._position
        if position != last:
            self._hold_s = self._unmoved_s if self._unmoved_s < LONGEST_HOLD_S else 0.0
        elif self._unmoved_s < 1.5 * self._hold_s:
            return []
        step_s = min(self._unmoved_s, max(1.5 * self._hold_s, dt))
        if position != last:
            self._position, self._unmoved_s = position, 0.0
        keep = exp(-step_s / _DRIFT_MEMORY_S)
        gain, drift, parted = (1.0 - keep) / step_s, self._drift, []
        for joint, speed in enumerate(velocity):
            error = position[joint] - last[joint] - speed * step_s
            drift[joint] = keep * drift[joint] + gain * error
            if abs(drift[joint]) > _DRIFT_SHARE * abs(speed) + floors[joint]:
                parted.append(joint)
        return parted


@compiled
def compare(window: list[Row], joint: int, clear: float) -> tuple[float, bool | None]:
    """The joint's travel, and whether its velocity agrees. `None` if the window cannot tell."""
    steps_s = [row[0] for row in window[1:]]
    steps = [unwrapped(b[1][joint] - a[1][joint]) for a, b in pairwise(window)]
    speeds = [row[2][joint] for row in window]
    travel = sum(steps)
    reported = 0.5 * (sum(map(mul, speeds, steps_s)) + sum(map(mul, speeds[1:], steps_s)))
    if max(abs(travel), abs(reported)) < clear:
        return travel, None
    error = abs(reported - travel)
    if error < SHARE * abs(travel):
        return travel, True
    # What goes back and forth is noise, and a position is only known to within one step.
    jitter = sum(map(abs, steps)) - abs(travel)
    count = min((abs(step) for step in steps if step), default=0.0)
    unrest = sum(abs(b - a) for a, b in pairwise(speeds)) - abs(speeds[-1] - speeds[0])
    noise = jitter + _ABOVE_NOISE * unrest * sum(steps_s) / len(steps_s) ** 1.5
    lag = LAG_S * abs(speeds[-1] - speeds[0]) if travel * reported > 0.0 else 0.0
    slack = noise + count + min(lag, abs(travel))
    return travel, False if error > SHARE * abs(travel) + slack else None
