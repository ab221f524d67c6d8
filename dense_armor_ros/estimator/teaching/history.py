"""The recent evidence, kept so that a label can arrive after the fact."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

import numpy as np

from ...compiled import compiled
from ..sample import Array

_CAPACITY = 6000
_PART = 10
_TIME, _CLOCK, _KNOWN, _EVIDENCE = range(4)  # Columns; the last is the first of several.


@dataclass(slots=True, eq=False)
class Past:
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
        self._rows = np.zeros((_CAPACITY, _EVIDENCE + width))
        self._span_s, self._spacing_s = span_s, 0.999 * span_s / _CAPACITY
        self._slot = 0
        self._latest = self._latest_time = -inf
        self.clear()

    def add(self, time: float, clock: float, evidence: Array | None) -> None:
        """Keep a sample, unless they come too fast for the ring to cover the span."""
        if clock - self._latest < self._spacing_s:
            return
        if time < self._latest_time:
            # The input's clock went back, so its old times would now be ambiguous.
            self.clear()
        write_row(self._rows, self._slot, time, clock, evidence)
        self._slot = (self._slot + 1) % _CAPACITY
        self._latest, self._latest_time = clock, time

    def clear(self) -> None:
        """Put every kept sample out of reach."""
        self._rows[:, _TIME], self._latest_time = inf, -inf

    def parts(self, start: float, end: float) -> Iterator[Past]:
        """The samples in this interval of the input's clock, oldest first and a few at a time.

        Samples added meanwhile change none.
        """
        times, clocks = self._rows[:, _TIME], self._rows[:, _CLOCK]
        rows = self._rows[
            (times >= start) & (times <= end) & (clocks >= self._latest - self._span_s)
        ]
        rows = rows[rows[:, _CLOCK].argsort()]
        for first in range(0, len(rows), _PART):
            part, since = rows[first : first + _PART], rows.item(max(first - 1, 0), _CLOCK)
            known = (part[:, _KNOWN] > 0.0).tolist()
            yield Past(since, part[:, _EVIDENCE:], part[:, _CLOCK].tolist(), known)


@compiled
def write_row(rows: Array, slot: int, time: float, clock: float, evidence: Array | None) -> None:
    rows[slot, :_EVIDENCE] = time, clock, evidence is not None
    if evidence is not None:
        rows[slot, _EVIDENCE:] = evidence
