"""A steady clock from stamps that jitter, repeat, freeze, jump or are garbage."""

from collections import deque
from typing import Any

import numpy as np

from .bursts import Bursts
from .reading import Unusable

MAX_TIME_S = 1e10
"""Later than any ROS stamp can be."""
GAP_PERIODS = 3

_ASSUMED_PERIOD_S = 0.01
_SHORTEST_PERIOD_S = 1e-5
_NUMBERS = (float, int, np.floating, np.integer)
_WINDOW = 16
_WILD_JUMP_S = 86_400.0
_REPEATS_BEFORE_RECEIPT = 3
# Long enough that a simulator's coarse clock does not flip the source at every tick.
_ADVANCES_BEFORE_STAMPS = 50
_NO_TIME = "the time {:.3g} is not a time in seconds; check its source"
_LEAP = "the time leaps from {:.3f} to {:.3f} s; check its source"
_STANDSTILL = "the time stands still; give each sample its own time"


def plausible(time: Any) -> bool:
    """Whether this can be a time in seconds. False for NaN."""
    return isinstance(time, _NUMBERS) and bool(-MAX_TIME_S < time < MAX_TIME_S)


def moment(stamp: Any, receipt: Any) -> float | None:
    """The best time for a message on its own, without the history that `Clock` has."""
    if stamp and plausible(stamp):
        return stamp
    if plausible(receipt):
        return receipt
    return stamp if plausible(stamp) else None


class Clock:
    """Gives each sample a time, a positive step, and whether it continues the last one."""

    def __init__(self) -> None:
        self.time = 0.0
        self.period_s = _ASSUMED_PERIOD_S
        self.on_receipt = False
        self._steps: deque[float] = deque(maxlen=_WINDOW)
        self._steps_taken = 0
        self._bursts = Bursts()
        self.new_stretch()

    @property
    def rate_hz(self) -> float:
        """The median rate of late, or 0 before there is one."""
        return 1.0 / self.period_s if self._steps else 0.0

    def new_stretch(self) -> None:
        """Let the next sample have any time."""
        self.on_receipt = False
        self._stamp: float | None = None
        self._stamp_repeats = 0
        self._stamp_advances = 0
        self._given: float | None = None
        self._repeats = 0
        self._established = False
        self._doubted: float | None = None

    def peek(self, stamp: Any, receipt: Any) -> float:
        """A finite time for a sample that is not used, changing nothing."""
        if receipt is not None and self.on_receipt and plausible(receipt):
            return receipt
        time = stamp if plausible(stamp) else moment(stamp, receipt)
        return self.time if time is None else float(time)

    def tick(self, stamp: float, receipt: float | None, gap_s: float) -> tuple[float, bool]:
        """Move `time` on to this sample. Returns the step, and whether it is a restart."""
        given = self._choose_source(stamp, receipt)
        if self._given is None:
            return self._restart(given, self.period_s)
        step = given - self._given
        if abs(step) > _WILD_JUMP_S:
            self._confirm_jump(given)
            return self._restart(given, self.period_s)
        self._doubted = None
        period = self.period_s
        if step <= 0.0:
            if step < -min(GAP_PERIODS * period, gap_s):
                return self._restart(given, period)
            return self._repeat(gap_s)

        is_gap = step > gap_s and step > GAP_PERIODS * period
        self._note_step(step / (self._repeats + 1), is_gap)
        if is_gap:
            return self._restart(given, period)
        was_even = not self._bursts.period_s
        self._bursts.note(step)
        if self._bursts.period_s:
            self.period_s = max(self._bursts.period_s, _SHORTEST_PERIOD_S)
        # A repeat put the clock ahead of the stamps; half steps let them catch up.
        time = max(given, self.time + 0.5 * self.period_s) if self.time > self._given else given
        # Samples that arrive in a burst would otherwise blow up every derivative.
        dt = max(time - self.time, min(0.1 * self.period_s, 1e-3))
        self.time, self._given, self._repeats, self._established = time, given, 0, True
        if self._bursts.period_s:
            return self.period_s, was_even
        return dt, False

    def _choose_source(self, stamp: float, receipt: float | None) -> float:
        """The stamp, or the receipt time while stamps stand still."""
        usable = -MAX_TIME_S < stamp < MAX_TIME_S
        if not usable and not (self.on_receipt and plausible(receipt)):
            if self._established or not plausible(receipt):
                raise Unusable("time", _NO_TIME.format(stamp))
            self._switch(on_receipt=True)
        if stamp == self._stamp or not usable:
            self._stamp_repeats += 1
            self._stamp_advances = 0
            stuck = stamp == 0.0 or self._stamp_repeats >= _REPEATS_BEFORE_RECEIPT
            if stuck and not self.on_receipt and plausible(receipt):
                self._switch(on_receipt=True)
        else:
            self._stamp = stamp
            self._stamp_repeats = 0
            self._stamp_advances += 1
        if self.on_receipt:
            trusted = self._stamp_advances >= _ADVANCES_BEFORE_STAMPS
            if receipt is not None and plausible(receipt) and not trusted:
                return float(receipt)
            self._switch(on_receipt=False)
        return float(stamp)

    def _switch(self, on_receipt: bool) -> None:
        self.on_receipt = on_receipt
        self._given = None

    def _confirm_jump(self, given: float) -> None:
        """Believe a leap of more than a day only when a second sample agrees with it."""
        confirmed = self._doubted is not None and abs(given - self._doubted) <= _WILD_JUMP_S
        if self._established and not confirmed:
            self._doubted = given
            raise Unusable("time", _LEAP.format(self.time, given))

    def _restart(self, given: float, period: float) -> tuple[float, bool]:
        self.time = self._given = given
        self._repeats, self._doubted, self._bursts = 0, None, Bursts()
        return min(period, 1.0), True

    def _repeat(self, gap_s: float) -> tuple[float, bool]:
        """A time that repeats, or is slightly out of order, counts as one period later."""
        if self._repeats >= _REPEATS_BEFORE_RECEIPT and self._repeats * self.period_s > gap_s:
            raise Unusable("time", _STANDSTILL)
        self._bursts.note(0.0)
        self._repeats += 1
        self.time += self.period_s
        return self.period_s, False

    def _note_step(self, step: float, is_gap: bool) -> None:
        # Gaps count too, or a stream slower than the gap limit would restart for ever.
        self._steps.append(step)
        self._steps_taken += 1
        if is_gap or self._steps_taken < _WINDOW or self._steps_taken % _WINDOW == 0:
            median = sorted(self._steps)[(len(self._steps) - 1) // 2]
            self.period_s = max(median, _SHORTEST_PERIOD_S)
