"""The time that scores count in, from stamps that may pause, jump or run back."""

from collections.abc import Iterable

from ..compiled import compiled

GAP_S = 1.0
"""A longer step between samples is time that was not observed."""
CLOCK_CHANGE_S = 3600.0
"""A longer step is a wrong stamp or another clock, and no time passed."""


@compiled
class ObservedTime:
    def __init__(self) -> None:
        self.elapsed = 0.0
        """Time of the last sample, in seconds from the first. It never runs backwards."""
        self.period = 0.0
        self._origin: float | None = None

    def advance(self, times: Iterable[float]) -> tuple[list[float], list[float]]:
        """For each of the next samples, its `elapsed` and how long the one before it lasted."""
        elapsed, period, origin = self.elapsed, self.period, self._origin
        moments, lasted = [], []
        for time in times:
            origin = time if origin is None else origin
            step = time - origin - elapsed
            if not -GAP_S <= step <= CLOCK_CHANGE_S:
                step = period
                origin = time - elapsed - step
            if step > 0.0:
                period = step if step <= GAP_S else period
                elapsed = time - origin
            moments.append(elapsed)
            lasted.append(period if step > 0.0 else 0.0)
        self.elapsed, self.period, self._origin = elapsed, period, origin
        return moments, lasted
