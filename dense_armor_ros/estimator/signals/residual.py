"""The residual, split into the low band of a push and the high band of an impact."""

from dataclasses import dataclass
from functools import cached_property
from math import exp, hypot, sqrt
from operator import mul

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .motion import low_pass

_HIGH_BAND_S = 0.004
_COLLISION_HOLD_S = 0.08
_TREND_S = 0.1
_SUDDEN_SHARE = 0.6
# Noise alone adds about this to the squared norm for each joint beyond a six-joint arm's.
_NOISE_PER_JOINT = 2.0


@dataclass(slots=True)
class Residual:
    """The effort that free motion does not explain. Arrays are valid until the next sample."""

    low_band: Array
    """After the low-pass, in effort units."""
    high_band: Array
    """What the last few milliseconds added, in effort units."""
    scale: Array
    """The low band's noise scale, in effort units."""
    z: Array
    """The low band in noise units."""
    contact_score: float
    collision_score: float
    recent_score: float
    """The contact score of a moment ago."""
    rise: float
    """The norm of the high band in noise units."""


class ResidualFilter(Stateful):
    """Filters the residual and scores it in noise units."""

    def __init__(self, joints: int) -> None:
        self.state = np.zeros((5, joints))
        """Rows: input, first low-pass stage, low band, high band, both bands together."""
        self.contact_score = 0.0
        self.collision_score = 0.0
        self.recent_score = 0.0
        self.tuned_s = 0.01
        self._allowance = _NOISE_PER_JOINT * max(joints - 6, 0)

    def restart(self, residual: Array) -> None:
        """Begin again, as if the residual had always been this."""
        self.state[:] = residual
        self.collision_score = 0.0

    def update(self, residual: Array, scale: Array, dt: float) -> Residual:
        """Take the unfiltered residual, and the scales of the two bands, shape (2, joints)."""
        if abs(dt - self.tuned_s) > 0.01 * dt:
            self.tuned_s = dt
            vars(self).pop("_filter", None)
        state, (given, filtered, bands, low_band, high_band) = self.state, self._views
        given[...] = residual
        filtered[...] = self._filter.dot(state)
        z = bands / scale
        self.recent_score += (self.contact_score - self.recent_score) * dt / (_TREND_S + dt)
        low, high = z.tolist()
        self.contact_score, rise = self._norm(low), self._norm(high)
        self.collision_score *= exp(-dt / _COLLISION_HOLD_S)
        if rise > self.collision_score:
            # Of a push, the last few milliseconds are a small part. Of an impact, they are all.
            whole = (state[4] / scale[1]).tolist()
            sudden = sum(map(mul, high, whole)) / (hypot(*whole) ** 2 + 0.1 * rise**2)
            share = min(max(sudden / _SUDDEN_SHARE, 0.0), 1.0)
            self.collision_score = max(self.collision_score, rise * share * share)
        scores = self.contact_score, self.collision_score, self.recent_score, rise
        return Residual(low_band, high_band, scale[0], z[0], *scores)

    @cached_property
    def _views(self) -> tuple[Array, ...]:
        state = self.state
        return state[0], state[1:], state[2:4], state[2], state[3]

    @cached_property
    def _filter(self) -> Array:
        half, low = low_pass(self.tuned_s)
        keep = exp(-self.tuned_s / _HIGH_BAND_S)
        high, whole = [1.0 - keep, -1.0, 0.0, 0.0, keep], [1.0 - keep, 0.0, 0.0, 0.0, keep]
        return np.array([[*half, 0.0, 0.0], [*low, 0.0, 0.0], high, whole])

    def _norm(self, z: list[float]) -> float:
        norm = hypot(*z)
        if self._allowance:
            return max(sqrt(max(norm * norm - self._allowance, 0.0)), max(z), -min(z))
        return norm
