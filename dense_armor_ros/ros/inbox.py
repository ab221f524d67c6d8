"""Samples waiting for an answer, and the label and payload that held when each arrived."""

from collections import deque
from typing import Any, NamedTuple


class Arrival(NamedTuple):
    message: Any
    at: float
    """Seconds on the steady clock."""
    receipt_time: float
    """Seconds on the node's clock, which may be simulated."""
    label: str | None
    payload: str | None


class Inbox:
    """A queue that drops its oldest samples. DDS would drop them too, but without counting."""

    def __init__(self) -> None:
        self.waiting: deque[Arrival] = deque()
        self.received = 0
        self.dropped = 0
        self.payload: str | None = None
        self._label: str | None = None
        self._label_until = 0.0

    def teach(self, label: str | None, until: float = 0.0) -> None:
        """Label the samples that arrive from now until that time on the steady clock."""
        self._label, self._label_until = label, until

    def label(self, now: float) -> str | None:
        return self._label if now < self._label_until else None

    def put(self, message: Any, now: float, receipt_time: float, size: int) -> None:
        self.received += 1
        self.waiting.append(Arrival(message, now, receipt_time, self.label(now), self.payload))
        while len(self.waiting) > size:
            self._drop()

    def take(self, oldest_allowed: float) -> Arrival:
        """The oldest sample that is not too old, or else the newest."""
        while len(self.waiting) > 1 and self.waiting[0].at < oldest_allowed:
            self._drop()
        return self.waiting.popleft()

    def _drop(self) -> None:
        self.waiting.popleft()
        self.dropped += 1
