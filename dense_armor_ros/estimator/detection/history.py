"""The recent evidence, kept so that a label can arrive after the fact."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..sample import Array

_CAPACITY = 6000
_PART = 10


class Past(NamedTuple):
    """Consecutive samples. On our clock they cover the time from `since` to the last of them."""

    since: float
    evidence: Array
    clocks: list[float]
    known: list[bool]


class History:
    """A ring of evidence vectors, each with its time on the input's clock and on ours.

    Evidence is not `known` while there is no model to take it from.
    """

    def __init__(self, width: int, span_s: float) -> None:
        self.evidence = np.zeros((_CAPACITY, width))
        self.clocks = np.zeros(_CAPACITY)
        self.known = np.zeros(_CAPACITY, bool)
        self._times = np.full(_CAPACITY, inf)
        self._span_s = span_s
        self._count = 0
        self._latest = -inf

    def add(self, time: float, clock: float, evidence: Array | None) -> None:
        """Keep a sample, unless they come too fast for the ring to cover the span."""
        if clock - self._latest < 0.999 * self._span_s / _CAPACITY:
            return
        slot = self._count % _CAPACITY
        if time < self._times.item(slot - 1) < inf:
            # The input's clock went back, so its old times would now be ambiguous.
            self.clear()
        self.clocks[slot], self._times[slot], self.known[slot] = clock, time, evidence is not None
        if evidence is not None:
            self.evidence[slot] = evidence
        self._count += 1
        self._latest = clock

    def clear(self) -> None:
        """Put every kept sample out of reach."""
        self._times[:] = inf

    def between(self, start: float, end: float) -> NDArray[np.intp]:
        """The slots of the samples in this interval of the input's clock, oldest first."""
        slots = np.flatnonzero((self._times >= start) & (self._times <= end))
        slots = slots[self.clocks[slots] >= self._latest - self._span_s]
        return slots[self.clocks[slots].argsort()]

    def parts(self, start: float, end: float) -> Iterator[Past]:
        """The samples in this interval, a few at a time. Samples added meanwhile change none."""
        slots = self.between(start, end)
        evidence, clocks = self.evidence[slots], self.clocks[slots].tolist()
        known = self.known[slots].tolist()
        for first in range(0, len(slots), _PART):
            part = slice(first, first + _PART)
            yield Past(clocks[max(first - 1, 0)], evidence[part], clocks[part], known[part])
