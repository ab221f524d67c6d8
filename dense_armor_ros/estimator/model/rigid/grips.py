"""What the tool held at each time, so that a fit can allow for unnamed parts."""

import numpy as np

from ...sample import Array

_START, _WEIGHED, _STD, _FITTED = range(4)
ROWS = 7
_CAPACITY = 4096
_LONGEST_HISTORY_S = 300.0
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
        self.rows = np.zeros((ROWS, 0))
        """By entry: its start, weighed mass, deviation, mass at the last fit, first moments."""
        self._limit = _CAPACITY

    @property
    def full(self) -> bool:
        return self.rows.shape[1] >= self._limit

    def begin(self, clock: float, standing: bool, held: Array) -> None:
        """Start a standstill or a carry, with the mass and first moments that were last held."""
        self.rows = np.c_[self.rows, (clock, held[0], 0.0 if standing else UNWEIGHED_KG, *held)]

    def weighed(self, held: Array, std: float) -> None:
        """The best that is known of the present carry."""
        if self.rows.shape[1] and self.rows[_STD, -1]:
            self.rows[_WEIGHED:, -1] = held[0], max(std, _WEIGHED_KG), *held

    def keep(self, clocks: Array) -> None:
        """Drop the entries that none of these samples lies in and that no late label can reach."""
        wanted = (
            np.append(self.rows[_START, 1:], np.inf) > self.rows[_START, -1] - _LONGEST_HISTORY_S
        )
        entries = self.entries(clocks)
        wanted[entries[entries >= 0]] = True
        self.rows = self.rows[:, wanted]
        self._limit = self.rows.shape[1] + _CAPACITY

    def entries(self, clocks: Array) -> np.ndarray:
        """The entry of each time, or -1 before the first."""
        return np.searchsorted(self.rows[_START], clocks, "right") - 1

    def held(self, clocks: Array) -> tuple[Array, np.ndarray]:
        """The mass and first moments at each time, a row each, and whether the tool stood."""
        entries, rows = self.entries(clocks), np.zeros((ROWS, len(clocks)))
        rows[:, entries >= 0] = self.rows[:, entries[entries >= 0]]
        return rows[_FITTED:], (rows[_STD] == 0.0) & (entries >= 0)

    def rescale(self, factor: float) -> None:
        """All that was weighed so far was too light by this factor."""
        self.rows[_WEIGHED] *= factor
        self.rows[_FITTED:] *= factor

    def refit(self, clocks: Array, information: Array, pull: Array, young: bool) -> float:
        """Weigh each carry again, from what its samples say. Returns how much lighter they
        have become on average, which a fit to the old masses must add to the tool.

        The lightest carries define the zero while the model is `young`, or weighed few of them.
        Later they must not, or a long run without an empty tool would move it.
        """
        entries, count = self.entries(clocks) + 1, self.rows.shape[1] + 1
        information, pull = np.array(
            [np.bincount(entries, x, count)[1:] for x in (information, pull)]
        )
        seen = (information > 0.0) & (self.rows[_STD] > 0.0)
        if not seen.any():
            return 0.0
        weighed, std = self.rows[_WEIGHED, seen], self.rows[_STD, seen]
        masses = (weighed + std**2 * pull[seen]) / (1.0 + std**2 * information[seen])
        share = information[seen] / information[seen].sum()
        if young or np.median(std) >= UNWEIGHED_KG:
            order = masses.argsort()
            lightest = masses[order[np.searchsorted(share[order].cumsum(), _LIGHTEST_SHARE)]]
            near = np.abs(masses - lightest) < _SAME_LOAD_KG
            zero = np.average(masses[near], weights=share[near])
            masses -= zero
            self.rows[_WEIGHED, seen] -= zero * (std < UNWEIGHED_KG)
        lighter = float(share @ (self.rows[_FITTED, seen] - masses))
        self.rows[_FITTED, seen] = masses
        return lighter
