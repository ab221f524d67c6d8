"""The residual, split into the slow band of a push and the fast band of an impact."""

from functools import cached_property
from math import exp, hypot, sqrt
from operator import mul

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .signals import low_pass

_FAST_S = 0.004
_COLLISION_HOLD_S = 0.08
_TREND_S = 0.1
_SUDDEN = 0.6
# Noise alone adds about this to the squared norm for each joint beyond a six-joint arm's.
_NOISE_PER_JOINT = 2.0


class Bands(Stateful):
    """Filters the residual and scores it in noise units."""

    def __init__(self, joints: int) -> None:
        self._state = np.zeros((5, joints))
        self.z = np.zeros((2, joints))
        self.contact_score = 0.0
        self.collision_score = 0.0
        self.recent_score = 0.0
        self.rise = 0.0
        self._allowance = _NOISE_PER_JOINT * max(joints - 6, 0)
        self._tune(0.01)

    @cached_property
    def slow(self) -> Array:
        """The residual after the low-pass, in effort units."""
        return self._state[2]

    @cached_property
    def fast(self) -> Array:
        """What the last few milliseconds added to the residual, in effort units."""
        return self._state[3]

    @cached_property
    def _views(self) -> tuple[Array, Array, Array]:
        """The filter's input, its outputs, and the two bands among those."""
        return self._state[0], self._state[1:], self._state[2:4]

    def restart(self, residual: Array) -> None:
        """Begin again, as if the residual had always been this."""
        self._state[:] = residual
        self.collision_score = 0.0

    def step(self, residual: Array, scale: Array, dt: float) -> None:
        """Take the unfiltered residual, and the scales of the two bands, shape (2, joints)."""
        if abs(dt - self._tuned_s) > 0.01 * dt:
            self._tune(dt)
        state, (given, filtered, bands) = self._state, self._views
        given[...] = residual
        filtered[...] = self._filter.dot(state)
        z = np.divide(bands, scale, self.z)
        self.recent_score += (self.contact_score - self.recent_score) * dt / (_TREND_S + dt)
        slow, fast = z.tolist()
        self.contact_score, self.rise = self._norm(slow), self._norm(fast)
        self.collision_score *= exp(-dt / _COLLISION_HOLD_S)
        if self.rise > self.collision_score:
            # Of a push, the last few milliseconds are a small part. Of an impact, they are all.
            whole = (state[4] / scale[1]).tolist()
            sudden = sum(map(mul, fast, whole)) / (hypot(*whole) ** 2 + 0.1 * self.rise**2)
            share = min(max(sudden / _SUDDEN, 0.0), 1.0)
            self.collision_score = max(self.collision_score, self.rise * share * share)

    def _tune(self, dt: float) -> None:
        """The state's rows: input, first low-pass stage, slow band, fast band, whole."""
        self._tuned_s = dt
        half, slow = low_pass(dt)
        keep = exp(-dt / _FAST_S)
        fast, whole = [1.0 - keep, -1.0, 0.0, 0.0, keep], [1.0 - keep, 0.0, 0.0, 0.0, keep]
        self._filter = np.array([[*half, 0.0, 0.0], [*slow, 0.0, 0.0], fast, whole])

    def _norm(self, z: list[float]) -> float:
        norm = hypot(*z)
        if self._allowance:
            return max(sqrt(max(norm * norm - self._allowance, 0.0)), max(z), -min(z))
        return norm
