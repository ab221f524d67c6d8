"""What the tool held at each time, so that a fit can allow for unnamed parts."""

import numpy as np

from ...sample import Array

_START, _WEIGHED, _STD, _FITTED = range(4)
_CAPACITY = 4096
# Of a part's mass: when it was not weighed, and at best.
UNWEIGHED_KG = 3.0
_WEIGHED_KG = 0.1
_SAME_LOAD_KG = 0.2
_LIGHTEST_SHARE = 0.1


class GripLog:
    """The estimator's clock, cut into standstills and the carries between them.

    A carry has one mass. At a standstill, marked by a deviation of zero, each sample has its own.
    """

    def __init__(self) -> None:
        self.rows = np.zeros((4, 0))
        """By entry: its start, its weighed mass and deviation, and its mass at the last fit."""
        self._limit = _CAPACITY

    @property
    def full(self) -> bool:
        return self.rows.shape[1] >= self._limit

    def begin(self, clock: float, standing: bool, kg: float) -> None:
        """Start a standstill or a carry."""
        self.rows = np.c_[self.rows, (clock, kg, 0.0 if standing else UNWEIGHED_KG, kg)]

    def weighed(self, kg: float, std: float) -> None:
        """The best that is known of the present carry."""
        if self.rows.shape[1] and self.rows[_STD, -1]:
            self.rows[_WEIGHED:, -1] = kg, max(std, _WEIGHED_KG), kg

    def keep(self, clocks: Array, recent: float) -> None:
        """Drop the entries that none of these samples lies in and that ended before `recent`."""
        wanted = np.append(self.rows[_START, 1:], np.inf) > recent
        entries = self.entries(clocks)
        wanted[entries[entries >= 0]] = True
        self.rows = self.rows[:, wanted]
        self._limit = self.rows.shape[1] + _CAPACITY

    def entries(self, clocks: Array) -> np.ndarray:
        """The entry of each time, or -1 before the first."""
        return np.searchsorted(self.rows[_START], clocks, "right") - 1

    def masses(self, clocks: Array) -> tuple[Array, np.ndarray]:
        """The mass at each time, and whether that is at a standstill."""
        entries = self.entries(clocks)
        padded = np.c_[self.rows[:, max(entries.min(), 0) : entries.max() + 1], (0, 0, 1, 0)]
        rows = padded[:, np.where(entries < 0, -1, entries - max(entries.min(), 0))]
        return rows[_FITTED], rows[_STD] == 0.0

    def refit(self, clocks: Array, information: Array, pull: Array) -> float:
        """Weigh each carry again, from what its samples say. Returns the shift of the zero.

        While most carries were seen without a model to weigh them, the lightest define the zero.
        """
        entries, count = self.entries(clocks) + 1, self.rows.shape[1] + 1
        information, pull = np.array(
            [np.bincount(entries, x, count)[1:] for x in (information, pull)]
        )
        seen = (information > 0.0) & (self.rows[_STD] > 0.0)
        if not seen.any():
            return 0.0
        _, weighed, std, _ = self.rows[:, seen]
        masses = (weighed + std**2 * pull[seen]) / (1.0 + std**2 * information[seen])
        self.rows[_FITTED, seen] = masses
        if np.median(std) < UNWEIGHED_KG:
            return 0.0
        order, share = masses.argsort(), information[seen] / information[seen].sum()
        lightest = masses[order[np.searchsorted(share[order].cumsum(), _LIGHTEST_SHARE)]]
        near = np.abs(masses - lightest) < _SAME_LOAD_KG
        zero = float(np.average(masses[near], weights=share[near]))
        self.rows[_FITTED, seen] -= zero
        return zero
