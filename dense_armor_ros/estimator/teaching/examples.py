"""Labelled examples, thinned and dealt out in balance."""

import numpy as np

from ...learners.state import Stateful
from ..sample import Array

_PER_CLASS = 1000
_FRESH_SHARE = 0.1
_KEPT_AFTER_DRIFT = 10


class _Shelf(Stateful):
    """A reservoir of one class that leans towards the recent, so that it never freezes."""

    def __init__(self, width: int) -> None:
        self.rows = np.zeros((0, width), np.float32)
        self.seen = 0
        self.untaught = -1


class Examples(Stateful):
    """Deals the classes in turn, so that an hour of `free` cannot crowd out a rare class."""

    def __init__(self) -> None:
        self.shelves: dict[str, _Shelf] = {}
        self._random = np.random.default_rng(0)
        self._turn = 0

    def count(self, label: str) -> int:
        """Examples of this class that were ever added."""
        return self.shelves[label].seen if label in self.shelves else 0

    def add(self, label: str, example: Array) -> None:
        """Keep an example, perhaps in place of an old one."""
        shelf = self.shelves.get(label) or self.shelves.setdefault(label, _Shelf(len(example)))
        shelf.seen += 1
        if len(shelf.rows) < _PER_CLASS:
            shelf.untaught = len(shelf.rows)
            shelf.rows = np.vstack([shelf.rows, example.astype(np.float32)])
        elif self._random.random() < max(_PER_CLASS / shelf.seen, _FRESH_SHARE):
            shelf.untaught = int(self._random.random() * _PER_CLASS)
            shelf.rows[shelf.untaught] = example

    def deal(self) -> tuple[str, Array]:
        """The next class, and its newest untaught example or else a random one."""
        self._turn += 1
        label = list(self.shelves)[self._turn % len(self.shelves)]
        shelf = self.shelves[label]
        row, shelf.untaught = shelf.untaught, -1
        if row < 0:
            row = int(self._random.random() * len(shelf.rows))
        return label, shelf.rows[row].astype(float)

    def outdate(self, label: str) -> None:
        """After a drift, keep only enough of a class for it to stay known."""
        shelf = self.shelves[label]
        shelf.rows, shelf.untaught = shelf.rows[-_KEPT_AFTER_DRIFT:].copy(), -1
