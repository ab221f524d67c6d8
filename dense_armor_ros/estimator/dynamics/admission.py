"""Which moments the model learns from: a few a second, and none near a touch."""

import numpy as np

from ...learners.state import Stateful
from .model import FreeMotionModel
from .signals import ROWS, Signals

INTERVAL_S = 0.1
MARGIN_S = 0.3
"""A touch is already there a little before its alarm, and the arm rings a little after."""

_WORTH_MOVING = 0.12
# One standstill repeats one friction state, however long it lasts.
_WORTH_STANDING = 0.04
_LONGEST_INTERVAL_S = 30.0


def worth_of(signals: Signals) -> float:
    """The share of an independent measurement that a table taken now amounts to."""
    return _WORTH_MOVING if signals.moving else _WORTH_STANDING


class Admission(Stateful):
    """Holds recent tables until it is known that no touch followed, and then for late labels."""

    def __init__(self, joints: int, history_s: float) -> None:
        size = int((history_s + 2 * MARGIN_S) / INTERVAL_S) + 2
        self._tables = np.zeros((size, ROWS, joints), np.float32)
        self._clocks = np.zeros(size)
        self._worths = np.zeros(size)
        self._vouched = np.zeros(size, bool)
        self._taken = 0
        self._judged = 0
        self._last = -1e9
        self._touched = -1e9

    def note_touch(self, clock: float) -> None:
        """Keep out the tables around this moment."""
        self._touched = clock

    def break_off(self) -> None:
        """What came before belongs to another model or another stretch of time."""
        self._worths[:] = 0.0
        self._judged = self._taken

    def offer(self, signals: Signals, clock: float, vouched: bool, eager: bool) -> None:
        """Take a table if one is due. They thin out once the model is warm, most at rest."""
        interval = INTERVAL_S if eager else max(2 * INTERVAL_S, signals.still_s / 10)
        if clock - self._last < min(interval, _LONGEST_INTERVAL_S) - 0.02:
            return
        self._last = clock
        slot = self._taken % len(self._clocks)
        self._tables[slot] = signals.smooth
        self._clocks[slot], self._worths[slot] = clock, worth_of(signals)
        self._vouched[slot] = vouched
        self._taken += 1

    def release(self, model: FreeMotionModel, clock: float) -> np.ndarray | None:
        """Give the model the oldest waiting table if it proved clean, and return it."""
        slot = self._judged % len(self._clocks)
        if self._judged == self._taken or clock - self._clocks[slot] < MARGIN_S:
            return None
        self._judged += 1
        if self._touched > self._clocks[slot] - MARGIN_S or self._worths[slot] == 0.0:
            return None
        if model.fitted and self._worths[slot] == _WORTH_MOVING:
            model.note_miss(self._tables[slot].astype(float))
        self._admit(slot, model)
        return np.asarray(self._tables[slot])

    def lend(self, model: FreeMotionModel, start: float, end: float) -> None:
        """Give another model the tables of motion from this stretch that were kept out."""
        within = (self._clocks > start) & (self._clocks <= end)
        for slot in np.flatnonzero(within & (self._worths == _WORTH_MOVING)):
            model.remember(self._tables[slot], _WORTH_MOVING, False, self._clocks[slot])

    def relabel(self, model: FreeMotionModel, start: float, end: float, free: bool) -> None:
        """Apply a late label to this stretch of the clock."""
        margin = 0.0 if free else MARGIN_S
        covered = (self._clocks >= start - margin) & (self._clocks <= end + margin)
        if not free:
            self._worths[covered] = 0.0
            model.memory.forget(start - margin, end + margin)
            return
        for slot in np.flatnonzero(covered & (self._worths > 0.0)).tolist():
            self._vouched[slot] = True
            self._admit(slot, model)

    def _admit(self, slot: int, model: FreeMotionModel) -> None:
        model.remember(
            self._tables[slot], self._worths[slot], self._vouched[slot], self._clocks[slot]
        )
        self._worths[slot] = 0.0
