"""From the residual's bands to scores in noise units."""

from math import hypot, sqrt
from operator import mul
from typing import NamedTuple

import numpy as np

from ..sample import Array
from .residual import FULL, HIGH, LOW

ALERT_SCORE = 5.0
"""A contact score at which an alarm is near. Twice this is the same for an impact."""

_SUDDEN_SHARE = 0.6
_FAINTEST_IMPACT = 4.0
# Noise alone adds about this to the squared norm for each joint beyond a six-joint arm's.
_NOISE_PER_JOINT = 2.0
# A cause can have come and gone in the high band, which then shows it with either sign.
_SHARES = np.linspace([[0.0], [0.0], [-1.0]], np.ones((3, 1)), 65)


class Score(NamedTuple):
    z: Array
    """The low band beyond its dead band, in noise units."""
    contact: float
    impact: float
    rise: float
    """The norm of the high band."""

    @property
    def alert(self) -> bool:
        return self.contact > ALERT_SCORE or self.impact > 2 * ALERT_SCORE


class Bands(NamedTuple):
    """Each has the shape (3, joints), in effort units."""

    values: Array
    dead_band: Array
    """What is ignored, either way, because a bounded error may account for it."""
    scale: Array

    def score(self) -> Score:
        values, dead_band, scale = self
        z = (values - np.minimum(np.maximum(values, -dead_band), dead_band)) / scale
        low, full, high = map(_norm, z.tolist())
        impact = _impact(values, z[HIGH], scale[HIGH]) if high > _FAINTEST_IMPACT else 0.0
        return Score(z[LOW], max(low, full), impact, high)

    def widened(self, by: Array) -> "Bands":
        return self._replace(dead_band=self.dead_band + by)

    def without(self, causes: Array, spread: float = 0.0) -> tuple["Bands", float]:
        """Less the part of one cause that explains each band best. `causes` has the shape
        (count, 3, joints), or (count, 1, joints) for efforts that any band may show.

        That part may be off by the share `spread`. Also returns how much of it the low band held.
        """
        values, dead_band, scale = self
        cause = causes[0]
        if len(causes) > 1:
            weighted = causes / (scale * scale + 0.3 * dead_band * dead_band)
            sizes, overlaps = (weighted * causes).sum(axis=2), (weighted * values).sum(axis=2)
            shares = np.clip(overlaps / (sizes + 1e-300), _SHARES[0, :, 0], 1.0)
            best = (shares * (2.0 * overlaps - shares * sizes)).argmax(axis=0)
            cause = np.broadcast_to(causes, weighted.shape)[best, np.arange(3)]
        # Least squares would spend the share on what the dead band already accounts for.
        left = values - _SHARES * cause
        z = (np.maximum(np.abs(left) - dead_band, 0.0) + 0.01 * np.abs(left)) / scale
        best = (z * z).sum(axis=2).argmin(axis=0)
        left = left[best, np.arange(3)]
        return Bands(left, dead_band + spread * np.abs(values - left), scale), _SHARES.item(
            best[LOW], LOW, 0
        )


def _norm(z: list[float]) -> float:
    norm = hypot(*z)
    if len(z) <= 6:
        return norm
    return max(sqrt(max(norm * norm - _NOISE_PER_JOINT * (len(z) - 6), 0.0)), max(z), -min(z))


def _impact(values: Array, z: Array, scale: Array) -> float:
    """Of a push, the last few milliseconds are a small part. Of an impact, they are all."""
    full, high = (values[FULL:] / scale).tolist()
    sudden = sum(map(mul, high, full)) / (hypot(*full) ** 2 + 0.1 * hypot(*high) ** 2)
    # A residual that suddenly goes away is no impact.
    grown = [min(abs(a), abs(b)) * (a * b > 0.0) for a, b in zip(z.tolist(), full, strict=True)]
    return _norm(grown) * min(max(sudden / _SUDDEN_SHARE, 0.0), 1.0) ** 2
