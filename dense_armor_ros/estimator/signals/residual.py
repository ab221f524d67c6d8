"""The residual in three bands: low for a push, high for an impact, and full for both together."""

from dataclasses import dataclass
from functools import cached_property
from math import exp

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .motion import low_pass

LOW, FULL, HIGH = range(3)

_FULL_BAND_S = 0.004


@dataclass(slots=True)
class Residual:
    """The effort that free motion does not explain. Arrays are valid until the next sample."""

    low_band: Array
    """After the low-pass, in effort units."""
    high_band: Array
    """What the last few milliseconds added, in effort units."""
    scale: Array
    """The low band's noise scale, in effort units."""
    dead_band: Array
    """How much of the low band, either way, static friction may account for."""
    z: Array
    """What is left of the low band beyond that and any other known cause, in noise units."""
    contact_score: float
    collision_score: float
    recent_score: float
    """The contact score of a moment ago."""
    rise: float
    """The norm of the high band in noise units."""


class ResidualFilter(Stateful):
    """Filters the residual of each joint."""

    def __init__(self, joints: int) -> None:
        self.state = np.zeros((5, joints))
        """Rows: input, first low-pass stage, and then the low, the full and the high band."""
        self.tuned_s = 0.01

    def restart(self, residual: Array) -> None:
        """Begin again, as if the residual had always been this."""
        self.state[:4], self.state[4] = residual, 0.0

    def shift(self, change: Array) -> None:
        """Go on as if the residual had always been this much larger."""
        self.state[:4] += change

    def update(self, residual: Array, dt: float) -> Array:
        """Take the unfiltered residual. Returns the three bands."""
        if abs(dt - self.tuned_s) > 0.01 * dt:
            self.tuned_s = dt
            vars(self).pop("_filter", None)
        state = self.state
        state[0] = residual
        state[1:] = self._filter.dot(state)
        return state[2:]

    @cached_property
    def _filter(self) -> Array:
        half, low = low_pass(self.tuned_s)
        keep = exp(-self.tuned_s / _FULL_BAND_S)
        full, high = [1.0 - keep, 0.0, 0.0, keep, 0.0], [1.0 - keep, -1.0, 0.0, keep, 0.0]
        return np.array([[*half, 0.0, 0.0], [*low, 0.0, 0.0], full, high])
