"""Positions in radians, also from a source that gives degrees."""

from math import pi

import numpy as np

from ..intake import Reading
from ..sample import Array

# Most joints of an arm in radians stay within one turn either way.
_BEYOND_RADIANS = 7.0


class AngleUnit:
    """Holds the factor to radians. With `auto` it may change once, while `undecided`."""

    def __init__(self, unit: str) -> None:
        self.factor = pi / 180 if unit == "degrees" else 1.0
        self.undecided = unit == "auto"

    def changes_at(self, reading: Reading) -> bool:
        """Whether this reading has just shown the unit to be degrees."""
        position = reading.position
        if not self.undecided or position is None:
            return False
        if 2 * np.count_nonzero(np.abs(position) > _BEYOND_RADIANS) < len(position):
            return False
        self.factor, self.undecided = pi / 180, False
        return True

    def in_radians(self, reading: Reading) -> tuple[Array | None, Array | None]:
        """Its position and velocity."""
        if self.factor == 1.0 or reading.position is None or reading.velocity is None:
            return reading.position, reading.velocity
        return reading.position * self.factor, reading.velocity * self.factor
