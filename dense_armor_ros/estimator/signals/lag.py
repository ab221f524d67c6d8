"""Efforts and motion of the same moment, from a driver that reports one of them late."""

from collections import deque

import numpy as np

from ..sample import Array

LONGEST_S = 0.05

_UNKNOWN_S, _DRIFT_PER_ROOT_S = 0.01, 0.0003
# A difference of velocities is half a sample late by itself. Making up for that would delay every
# alarm, so the dead band allows for this much lag instead.
_TOLERATED_S, _LEFT_S = 0.006, 0.002
_TICK_VARIANCE, _OUTLIER_Z = 6.0, 4.0


class Lag:
    """Delays whichever comes first. A scalar Kalman filter finds by how much: an effort that is
    early by `d` leaves a residual of `d` times the rate of the inertial effort."""

    def __init__(self) -> None:
        self.seconds = 0.0
        """By which the motion is behind the efforts."""
        self.variance = _UNKNOWN_S**2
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
        error = np.clip(z - (self.seconds - self.delay_s) * rate, -_OUTLIER_Z, _OUTLIER_Z)
        variance = min(self.variance + elapsed_s * _DRIFT_PER_ROOT_S**2, _UNKNOWN_S**2)
        self.variance = 1.0 / (1.0 / variance + float(rate @ rate) / _TICK_VARIANCE)
        seconds = self.seconds + self.variance * float(rate @ error) / _TICK_VARIANCE
        self.seconds = min(max(seconds, -LONGEST_S), LONGEST_S)
        beyond = min(
            max(2.0 * (abs(self.seconds) - _TOLERATED_S), 0.0), abs(self.seconds) - _LEFT_S
        )
        beyond = max(beyond, 0.0)
        delay_s = beyond if self.seconds > 0.0 else -beyond
        if delay_s * self.delay_s <= 0.0:
            self._past.clear()
        self.delay_s = delay_s
