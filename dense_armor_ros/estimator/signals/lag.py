"""Efforts and motion of the same moment, from a driver that reports one of them late."""

from collections import deque

from ..sample import Array

LONGEST_S = 0.05

_UNKNOWN_S, _DRIFT_PER_ROOT_S = 0.01, 0.0003
# Delaying the efforts delays every alarm. So as much lag is left as costs this many noise units, as
# a root mean square over this much motion. In smooth motion that is all of it.
_TOLERATED_Z, _WINDOW_S = 0.9, 60.0
_TICK_VARIANCE, _OUTLIER_Z = 6.0, 4.0


class Lag:
    """Delays whichever comes first. A scalar Kalman filter finds by how much: an effort that is
    early by `d` leaves a residual of `d` times the rate of the inertial effort."""

    def __init__(self) -> None:
        self.seconds = 0.0
        """By which the motion is behind the efforts."""
        self.variance = _UNKNOWN_S**2
        self.squared_rate = 0.0
        self.seen_s = 0.0
        self.delay_s = 0.0
        """Of the efforts, or if it is negative, of the velocities."""
        self._past: deque[tuple[float, Array]] = deque()
        self._clock = 0.0

    def delayed(self, values: Array, dt: float, restart: bool) -> Array:
        """Take the efforts or the velocities, and give those of `delay_s` ago."""
        past = self._past
        if restart:
            past.clear()
        self._clock += dt
        past.append((self._clock, values))
        wanted = self._clock - abs(self.delay_s)
        while len(past) > 1 and past[1][0] <= wanted:
            past.popleft()
        time, before = past[0]
        if time >= wanted:
            return before
        later, after = past[1]
        return before + (after - before) * ((wanted - time) / (later - time))

    def learn(self, z: Array, rate: Array, elapsed_s: float) -> None:
        """Take a tick's residual, and the inertial effort's rate per second, in noise units."""
        error = (z - (self.seconds - self.delay_s) * rate).clip(-_OUTLIER_Z, _OUTLIER_Z)
        squared_rate = float(rate.dot(rate))
        variance = min(self.variance + elapsed_s * _DRIFT_PER_ROOT_S**2, _UNKNOWN_S**2)
        self.variance = 1.0 / (1.0 / variance + squared_rate / _TICK_VARIANCE)
        seconds = self.seconds + self.variance * float(rate.dot(error)) / _TICK_VARIANCE
        self.seconds = min(max(seconds, -LONGEST_S), LONGEST_S)
        self.seen_s = min(self.seen_s + elapsed_s, _WINDOW_S)
        self.squared_rate += (squared_rate - self.squared_rate) * elapsed_s / self.seen_s
        beyond = max(abs(self.seconds) - _TOLERATED_Z / (self.squared_rate**0.5 + 1e-9), 0.0)
        delay_s = beyond if self.seconds > 0.0 else -beyond
        if delay_s * self.delay_s <= 0.0:
            self._past.clear()
        self.delay_s = delay_s
