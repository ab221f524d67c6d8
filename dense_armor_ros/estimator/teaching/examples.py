"""Labelled examples, thinned and drawn in balance."""

import numpy as np

from ..sample import Array

PER_CLASS = 1000
_FRESH_SHARE = 0.1
_KEPT_AFTER_DRIFT = 10


class Reservoir:
    """The examples of one class. It leans towards the recent, so that it never freezes."""

    def __init__(self, width: int) -> None:
        self.rows = np.zeros((0, width), np.float32)
        self.seen = 0
        self.untaught = -1


class Examples:
    """Draws the classes in turn, so that an hour of `free` cannot crowd out a rare class."""

    def __init__(self) -> None:
        self.reservoirs: dict[str, Reservoir] = {}
        self.random = np.random.default_rng(0)
        self.turn = 0

    @property
    def classes(self) -> list[str]:
        """Those with examples. Assigning to it gives each an empty reservoir."""
        return list(self.reservoirs)

    @classes.setter
    def classes(self, labels: list[str]) -> None:
        self.reservoirs = {label: Reservoir(0) for label in labels}

    def count(self, label: str) -> int:
        """Examples of this class that were ever added."""
        return self.reservoirs[label].seen if label in self.reservoirs else 0

    def add(self, label: str, example: Array) -> None:
        """Keep an example, perhaps in place of an old one."""
        reservoir = self.reservoirs.get(label) or self.reservoirs.setdefault(
            label, Reservoir(len(example))
        )
        reservoir.seen += 1
        if len(reservoir.rows) < PER_CLASS:
            reservoir.untaught = len(reservoir.rows)
            reservoir.rows = np.vstack([reservoir.rows, example.astype(np.float32)])
        elif self.random.random() < max(PER_CLASS / reservoir.seen, _FRESH_SHARE):
            reservoir.untaught = int(self.random.random() * PER_CLASS)
            reservoir.rows[reservoir.untaught] = example

    def draw(self) -> tuple[str, Array]:
        """The next class, and its newest untaught example or else a random one."""
        self.turn += 1
        label = list(self.reservoirs)[self.turn % len(self.reservoirs)]
        reservoir = self.reservoirs[label]
        row, reservoir.untaught = reservoir.untaught, -1
        if row < 0:
            row = int(self.random.random() * len(reservoir.rows))
        return label, reservoir.rows[row].astype(float)

    def outdate(self, label: str) -> None:
        """After a drift, keep only enough of a class for it to stay known."""
        reservoir = self.reservoirs[label]
        reservoir.rows, reservoir.untaught = reservoir.rows[-_KEPT_AFTER_DRIFT:].copy(), -1
