"""The residual in three bands: low for a push, high for an impact, and full for both together."""

from dataclasses import dataclass
from math import exp

import numpy as np

from ..sample import Array
from .motion import low_pass

LOW, FULL, HIGH = range(3)

_FULL_BAND_S = 0.004


@dataclass(slots=True, eq=False)
class Residual:
    """The effort that free motion does not explain. Arrays are valid until the next sample."""

    bands: Array
    """In effort units, shape (3, joints)."""
    limits: Array
    """Each band's centre, dead band and noise scale, shape (3, 3, joints)."""
    z: Array
    """What is left of the low band beyond its dead band and any known cause, in noise units."""
    contact_score: float
    collision_score: float
    recent_score: float
    """The contact score of a moment ago."""
    rise: float
    """The norm of the high band in noise units."""
    low_score: float
    """The norm of `z`."""
    whole_score: float
    """The same, whatever the known causes explain."""

    @property
    def low_band(self) -> Array:
        """After the low-pass."""
        return self.bands[LOW]

    @property
    def high_band(self) -> Array:
        """What the last few milliseconds added."""
        return self.bands[HIGH]

    @property
    def scale(self) -> Array:
        """The low band's noise scale."""
        return self.limits[2, LOW]

    @property
    def dead_band(self) -> Array:
        """How much of the low band, either way, static friction may account for."""
        return self.limits[1, LOW]


class ResidualFilter:
    """Filters the residual of each joint."""

    def __init__(self, joints: int) -> None:
        self.state = np.zeros((5, joints))
        """Rows: input, first low-pass stage, and then the low, the full and the high band."""

    @property
    def low_band(self) -> Array:
        return self.state[2]

    def restart(self, residual: Array) -> None:
        """Begin again, as if the residual had always been this."""
        self.state[:4], self.state[4] = residual, 0.0

    def shift(self, change: Array) -> None:
        """Go on as if the residual had always been this much larger."""
        self.state[:4] += change


def filter_bands(state: Array, residual: Array, dt: float) -> Array:
    """Move a `ResidualFilter.state` on. Returns its three bands."""
    state[0] = residual
    state[3] += (1.0 - exp(-dt / _FULL_BAND_S)) * (state[0] - state[3])
    state[4] = state[3] - state[1]
    low_pass(state, dt)
    return state[2:]
