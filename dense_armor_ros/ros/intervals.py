"""Labelled intervals, learned a few samples at a time so that a long one delays no answer."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from ..estimator import InputError, StateEstimator
from .log import ThrottledLog
from .messages import seconds
from .saving import Saver

_MOST_WAITING = 16


class Intervals:
    """What came on `~/teach_interval` and is still being learned, oldest first."""

    def __init__(self, log: ThrottledLog, saver: Saver) -> None:
        self.waiting: deque[Iterator[bool]] = deque()
        self._log = log
        self._saver = saver

    def add(self, message: Any, estimator: StateEstimator) -> None:
        """Queue an interval. Under a flood of them, samples wait rather than labels being lost."""
        self.waiting.append(self._teach(message, estimator))
        while len(self.waiting) > _MOST_WAITING:
            self.step()

    def step(self) -> None:
        """Learn the next few samples."""
        if not next(self.waiting[0], False):
            self.waiting.popleft()

    def finish(self) -> None:
        """Learn all that is waiting, as a save must."""
        while self.waiting:
            self.step()

    def _teach(self, message: Any, estimator: StateEstimator) -> Iterator[bool]:
        start, end, label = seconds(message.start), seconds(message.end), message.label.strip()
        count = 0
        try:
            for taught in estimator.teach_in_steps(start, end, label):
                count += taught
                self._saver.unsaved = True
                yield True
        except InputError as error:
            self._log.warning(f"refused ~/teach_interval: {error}")
            return
        if count:
            self._log.info(f"taught {count} past sample(s) as {label!r}")
        else:
            self._log.warning(
                f"~/teach_interval from {start:.3f} to {end:.3f} s taught nothing; give times on "
                "the input's clock within learning.history_s, with learning enabled"
            )
