"""From the residual's bands to scores in noise units."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np

from ...compiled import compiled
from ..sample import Array
from .residual import FULL, HIGH, LOW, filter_bands

ALERT_SCORE = 5.0
"""A contact score at which an alarm is near. Twice this is the same for an impact."""

CLEAR_SCORE = 8.5
"""One that free motion does not reach. The stages before the alarm use it for any threshold."""

_SUDDEN_SHARE = 0.6
_FAINTEST_IMPACT = 4.0
# Noise alone adds about this to the squared norm for each joint beyond a six-joint arm's.
_NOISE_PER_JOINT = 2.0
# A cause can have come and gone in the high band, which then shows it with either sign.
_LEAST_SHARES = 0.0, 0.0, -1.0
_SHARE_STEPS = 64
# Of a dead band, as a variance; and of what lies within it, to break ties.
_BAND_VARIANCE = 0.3
_WITHIN_BAND = 0.01


class Score(NamedTuple):
    z: Array
    """The low band beyond its dead band, in noise units."""
    low: float
    """Its norm. The others are those of the full band, of an impact, and of the high band."""
    full: float
    impact: float
    rise: float

    @property
    def alert(self) -> bool:
        return self.low > ALERT_SCORE or self.full > ALERT_SCORE or self.impact > 2 * ALERT_SCORE


@dataclass(slots=True, eq=False)
class Bands:
    """Each has the shape (3, joints), in effort units."""

    values: Array
    dead_band: Array
    """What is ignored, either way, because a bounded error may account for it."""
    scale: Array

    def score(self) -> Score:
        return scores_of(self.values, self.dead_band, self.scale)

    def without(self, causes: Array, spread: float = 0.0) -> tuple["Bands", float]:
        """Less the part of one cause that explains each band best. `causes` has the shape
        (count, 3, joints), or (count, 1, joints) for efforts that any band may show.

        That part may be off by the share `spread`. Also returns how much of it the low band held.
        """
        left, share = unexplained(self.values, self.dead_band, self.scale, causes)
        dead_band = self.dead_band + spread * np.abs(self.values - left)
        return Bands(left, dead_band, self.scale), share


@compiled
def filter_and_score(
    state: Array, effort: Array, predicted: Array, limits: Array, dt: float
) -> tuple[Array, Score]:
    """Move a `ResidualFilter.state` on. `limits` has each band's centre, dead band and scale."""
    values = filter_bands(state, effort - predicted, dt) + limits[0]
    return values, scores_of(values, limits[1], limits[2])


@compiled
def scores_of(values: Array, dead_band: Array, scale: Array) -> Score:
    z = (values - np.clip(values, -dead_band, dead_band)) / scale
    rise, impact = _norm(z[HIGH]), 0.0
    if rise > _FAINTEST_IMPACT:
        # Of a push, the last few milliseconds are a small part. Of an impact, they are all.
        full, high = values[FULL:] / scale[HIGH]
        sudden = float(high @ full / (full @ full + 0.1 * high @ high))
        # A residual that suddenly goes away is no impact.
        grown = np.minimum(np.abs(z[HIGH]), np.abs(full)) * (z[HIGH] * full > 0.0)
        impact = _norm(grown) * min(max(sudden / _SUDDEN_SHARE, 0.0), 1.0) ** 2
    return Score(z[LOW], _norm(z[LOW]), _norm(z[FULL]), impact, rise)


@compiled
def unexplained(
    values: Array, dead_band: Array, scale: Array, causes: Array
) -> tuple[Array, float]:
    """What the best share of the best cause leaves of each band, and the low band's share."""
    left, taken = values.copy(), []
    for band, least in enumerate(_LEAST_SHARES):
        efforts = causes[:, band % causes.shape[1]]
        weighted = efforts / (scale[band] ** 2 + _BAND_VARIANCE * dead_band[band] ** 2)
        sizes, overlaps = (weighted * efforts).sum(axis=1), weighted @ values[band]
        shares = np.clip(overlaps / (sizes + 1e-300), least, 1.0)
        cause = efforts[(shares * (2.0 * overlaps - shares * sizes)).argmax()]
        # Least squares would spend the share on what the dead band already accounts for.
        shares = least + (1.0 - least) / _SHARE_STEPS * np.arange(_SHARE_STEPS + 1)
        gaps = np.abs(values[band] - shares[:, None] * cause)
        z = (np.maximum(gaps - dead_band[band], 0.0) + _WITHIN_BAND * gaps) / scale[band]
        taken.append(float(shares[(z * z).sum(axis=1).argmin()]))
        left[band] -= taken[-1] * cause
    return left, taken[LOW]


def _norm(z: Array) -> float:
    squared = z @ z - _NOISE_PER_JOINT * max(len(z) - 6, 0)
    return sqrt(max(squared, (z * z).max()))
