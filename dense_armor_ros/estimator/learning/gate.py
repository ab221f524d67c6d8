"""Which samples a model learns from: a few a second, and none near a touch."""

import numpy as np

from ..model.buffer import HIGH_BAND, LOAD, ROWS, CleanSample, Singles
from ..sample import Array
from ..signals.motion import EFFORT, MOTION_ROWS, MotionState

INTERVAL_S = 0.1
MARGIN_S = 0.3
"""A touch is already there a little before its alarm, and the arm rings a little after."""
_SETTLED_S = 0.05

MOVING_WEIGHT = 0.12
# One standstill repeats one friction state, however long it lasts.
STANDING_WEIGHT = 0.04


class TrainingGate:
    """Holds recent samples until it is known that no touch followed, and then for late labels."""

    def __init__(self, joints: int, history_s: float) -> None:
        size = int((history_s + 2 * MARGIN_S) / INTERVAL_S) + 2
        self.tables = np.zeros((size, ROWS, joints), np.float32)
        self.clocks = np.zeros(size)
        self.weights = np.zeros(size)
        self.labelled_free = np.zeros(size, bool)
        self.taken = 0
        self.judged = 0
        self.taken_at = -1e9
        self.touched_at = -1e9

    def note_touch(self, clock: float) -> None:
        """Keep out the samples around this time."""
        self.touched_at = clock

    def break_off(self) -> None:
        """What came before belongs to another model or another stretch of time."""
        self.weights[:] = 0.0
        self.judged = self.taken

    def offer(
        self,
        motion: MotionState,
        drift: Array,
        load: Array,
        high_band: Array,
        clock: float,
        labelled_free: bool,
        gap_s: float,
    ) -> None:
        """Take this sample, unless the last one was taken less than `gap_s` ago."""
        if clock - self.taken_at < gap_s or motion.age_s < _SETTLED_S:
            return
        self.taken_at = clock
        slot = self.taken % len(self.clocks)
        store_table(self.tables[slot], motion.filtered, drift, load, high_band)
        self.clocks[slot], self.labelled_free[slot] = clock, labelled_free
        self.weights[slot] = MOVING_WEIGHT if motion.moving else STANDING_WEIGHT
        self.taken += 1

    def release(self, clock: float) -> CleanSample | None:
        """The oldest waiting sample, if it has now proved clean."""
        slot = self.judged % len(self.clocks)
        if self.judged == self.taken or clock - self.clocks[slot] < MARGIN_S:
            return None
        self.judged += 1
        if self.touched_at > self.clocks[slot] - MARGIN_S or self.weights[slot] == 0.0:
            return None
        return self._take(slot, bool(self.labelled_free[slot]))

    def held_back(self, start: float, end: float) -> list[CleanSample]:
        """The samples of motion from this stretch of the clock that were kept out."""
        within = (self.clocks > start) & (self.clocks <= end) & (self.weights == MOVING_WEIGHT)
        return [self._sample(slot, False) for slot in np.flatnonzero(within).tolist()]

    def release_as_free(self, start: float, end: float) -> list[CleanSample]:
        """The samples that were kept out of a stretch which a late label calls `free`."""
        within = (self.clocks >= start) & (self.clocks <= end) & (self.weights > 0.0)
        return [self._take(slot, True) for slot in np.flatnonzero(within).tolist()]

    def discard(self, start: float, end: float) -> None:
        """Never release the samples from this stretch."""
        self.weights[(self.clocks >= start) & (self.clocks <= end)] = 0.0

    def _sample(self, slot: int, labelled_free: bool) -> CleanSample:
        table = self.tables[slot].copy()
        return CleanSample(table, self.weights.item(slot), labelled_free, self.clocks.item(slot))

    def _take(self, slot: int, labelled_free: bool) -> CleanSample:
        sample, self.weights[slot] = self._sample(slot, labelled_free), 0.0
        return sample


def store_table(
    table: Singles, filtered: Array, drift: Array, load: Array, high_band: Array
) -> None:
    """Fill a stored table. Its effort is without the nuisance parameters' `drift`."""
    table[:MOTION_ROWS], table[LOAD], table[HIGH_BAND] = filtered, load, high_band
    table[EFFORT] -= drift
