"""Positions in radians, also from a source that gives degrees."""

from math import pi

import numpy as np

from ...learners.state import Stateful
from ..sample import Array

# Most joints of an arm in radians stay within one turn either way.
_BEYOND_RADIANS = 7.0


class Angles(Stateful):
    """Holds the factor to radians. With `auto` it may change once, before the model is warm."""

    def __init__(self, unit: str) -> None:
        self.factor = pi / 180 if unit == "degrees" else 1.0
        self.open = unit == "auto"

    def turn_out_degrees(self, position: Array) -> bool:
        """Whether this position has just shown the unit to be degrees."""
        if self.open and 2 * np.count_nonzero(np.abs(position) > _BEYOND_RADIANS) >= len(position):
            self.factor, self.open = pi / 180, False
            return True
        return False
