"""A bounded store of past signal tables, from which the model is fitted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...learners.state import Stateful
from ..sample import Array
from .signals import POSITION, ROWS, VELOCITY

Singles = NDArray[np.float32]

_EVICTION_DRAWS = 24
_GROWTH = 250


class Memory(Stateful):
    """Tables side by side, each with its time, its worth, and its residual at the last fit."""

    def __init__(self, joints: int, capacity: int) -> None:
        self.capacity = capacity
        self.size = 0
        self.added = 0
        self._tables = np.zeros((ROWS, joints, 0), np.float32)
        self._misfit = np.zeros((joints, 0), np.float32)
        self._facts = np.zeros((3, 0))

    @property
    def tables(self) -> Singles:
        """Shape (rows, joints, size)."""
        return self._tables[:, :, : self.size]

    @property
    def misfit(self) -> Singles:
        """The squared residual in noise units, shape (joints, size)."""
        return self._misfit[:, : self.size]

    @property
    def worth(self) -> Array:
        """The share of an independent measurement that each table amounts to."""
        return self._facts[0, : self.size]

    @property
    def vouched(self) -> Array:
        """1 where a label said `free`, which exempts the table from being dropped as contact."""
        return self._facts[1, : self.size]

    def add(self, table: Any, worth: float, vouched: bool, clock: float) -> None:
        """Keep a table. When full it replaces a similar one, so rare motion outlives routine."""
        slot = self.size
        if slot == self.capacity:
            slot = self._similar(table)
        else:
            if slot == self._facts.shape[1]:
                self._tables, self._misfit, self._facts = map(
                    _grown, (self._tables, self._misfit, self._facts)
                )
            self.size += 1
        self._tables[:, :, slot] = table
        self._misfit[:, slot] = 0.0
        self._facts[:, slot] = worth, vouched, clock
        self.added += 1

    def forget(self, start: float, end: float) -> None:
        """Stop believing the tables from this stretch of the estimator's clock."""
        clocks = self._facts[2]
        self._facts[0, (clocks >= start) & (clocks <= end)] = 0.0

    def _similar(self, table: Any) -> int:
        # A stride through the slots stands in for random draws, and needs no generator.
        stride = self.capacity // _EVICTION_DRAWS
        first = self.added * 37 % stride
        rows = slice(POSITION, VELOCITY + 1, VELOCITY - POSITION)
        gaps = self._tables[rows, :, first : self.size : stride] - table[rows, :, None]
        distances = (gaps * gaps).sum(axis=(0, 1)) * (self.worth[first::stride] > 0)
        return first + stride * int(distances.argmin())


def _grown(array: Any) -> Any:
    return np.concatenate([array, np.zeros((*array.shape[:-1], _GROWTH), array.dtype)], axis=-1)
