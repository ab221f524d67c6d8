"""The residual, split into the slow band of a push and the fast band of an impact."""

from math import exp, sqrt

import numpy as np

from ...learners.state import Stateful
from .signals import SMOOTHING_S
from ..sample import Array

_FAST_S = 0.004
_COLLISION_HOLD_S = 0.08
_TREND_S = 0.1
_SUDDEN = 0.6
# Noise alone adds about this to the squared norm for each joint beyond a six-joint arm's.
_NOISE_PER_JOINT = 2.0


class Bands(Stateful):
    """Filters the residual and scores it in noise units."""

    def __init__(self, joints: int) -> None:
        self.levels = np.zeros((3, joints))
        self.values = np.zeros((2, joints))
        self.z = np.zeros((2, joints))
        self.contact_score = 0.0
        self.collision_score = 0.0
        self.recent_score = 0.0
        self.rise = 0.0
        self._allowance = _NOISE_PER_JOINT * max(joints - 6, 0)

    def restart(self, residual: Array) -> None:
        """Begin again, as if the residual had always been this."""
        self.levels[:] = residual
        self.collision_score = 0.0

    def step(self, residual: Array, scale: Array, dt: float) -> None:
        """Take the unfiltered residual, and the scales of the two bands, shape (2, joints)."""
        quick, half, smooth = self.levels
        gain = 1.0 - exp(-dt / SMOOTHING_S)
        quick += (1.0 - exp(-dt / _FAST_S)) * (residual - quick)
        np.subtract(quick, half, out=self.values[1])
        half += gain * (residual - half)
        smooth += gain * (half - smooth)
        self.values[0] = smooth
        slow, fast = np.divide(self.values, scale, out=self.z)
        self.recent_score += (self.contact_score - self.recent_score) * dt / (_TREND_S + dt)
        self.contact_score = self._norm(slow)
        self.collision_score *= exp(-dt / _COLLISION_HOLD_S)
        self.rise = rise = self._norm(fast)
        if rise > self.collision_score:
            # Of a push, the last few milliseconds are a small part. Of an impact, they are all.
            whole = quick / scale[1]
            sudden = float(fast @ whole) / (float(whole @ whole) + rise * rise * 0.1 + 1e-9)
            share = min(max(sudden / _SUDDEN, 0.0), 1.0)
            self.collision_score = max(self.collision_score, rise * share * share)

    def _norm(self, z: Array) -> float:
        squared = float(z @ z)
        if self._allowance:
            squared = max(squared - self._allowance, float(np.abs(z).max()) ** 2)
        return sqrt(squared)
