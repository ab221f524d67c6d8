"""Samples waiting for an answer, with what the program had said when each arrived."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A run of lost messages is harmless while it is shorter than an impact, or than a hiccup of a link.
HARMLESS_LOSS_S = 0.02
HARMLESS_LOSS_SAMPLES = 3
# Each sample that arrives makes up for this many lost ones, so a steady loss of a fifth adds up.
_LOSS_FORGIVEN = 0.25
# Enough for an impact to be told from a push.
_MOST_SPARED = 10


@dataclass(slots=True)
class Arrival:
    message: Any
    at: float
    """Seconds on the steady clock."""
    receipt_time: float
    """Seconds on the node's clock, which may be simulated."""
    label: str | None
    payload: str | None
    expect_contact: bool


class Inbox:
    """A queue that drops its oldest samples, but for the first few that it `must_answer`."""

    def __init__(self, must_answer: Callable[[Arrival], bool] = lambda _: False) -> None:
        self.waiting: deque[Arrival] = deque()
        self.received = 0
        self.dropped = 0
        self.lost = 0
        """Messages that never arrived, as DDS counts them."""
        self.gaps = 0
        """Holes in the stamps, from samples that went missing before they were published."""
        self.payload: str | None = None
        self.expect_contact_until = 0.0
        self._must_answer = must_answer
        self._spared: deque[Arrival] = deque()
        self._recently_lost = 0.0
        self._lapsed = False
        self._lapsed_at = -math.inf
        self._label: str | None = None
        self._label_until = 0.0

    def teach(self, label: str | None, until: float = 0.0) -> None:
        """Label the samples that arrive from now until that time on the steady clock."""
        self._label, self._label_until = label, until

    def label(self, now: float) -> str | None:
        return self._label if now < self._label_until else None

    def put(self, message: Any, at: float, receipt_time: float, size: int) -> None:
        self.received += 1
        if self._recently_lost:
            self._recently_lost = max(self._recently_lost - _LOSS_FORGIVEN, 0.0)
        expected = at < self.expect_contact_until
        arrival = Arrival(message, at, receipt_time, self.label(at), self.payload, expected)
        self.waiting.append(arrival)
        while len(self.waiting) > size:
            self._drop()

    def note_lost(self, count: int, rate_hz: float) -> None:
        self.lost += count
        harmless = max(HARMLESS_LOSS_SAMPLES, HARMLESS_LOSS_S * rate_hz)
        self._lapsed |= self._recently_lost + count > harmless
        self._recently_lost = min(self._recently_lost + count, harmless)

    def note_gap(self, gap_s: float, rate_hz: float, longest_s: float) -> None:
        """Take the time between two answered samples."""
        if gap_s > longest_s and gap_s * rate_hz > HARMLESS_LOSS_SAMPLES + 1:
            self.gaps += 1
            self._lapsed = True

    def lapsed_within(self, seconds: float, now: float) -> bool:
        """Whether enough has lately gone unjudged to hide a touch."""
        if self._lapsed:
            self._lapsed, self._lapsed_at = False, now
        return now - self._lapsed_at < seconds

    def take(self, oldest_allowed: float) -> Arrival:
        """The oldest sample that was spared or is not too old, or else the newest."""
        while len(self.waiting) > 1 and self.waiting[0].at < oldest_allowed:
            self._drop()
        return (self._spared or self.waiting).popleft()

    def _drop(self) -> None:
        arrival = self.waiting.popleft()
        if len(self._spared) < _MOST_SPARED and self._must_answer(arrival):
            self._spared.append(arrival)
        else:
            self.dropped += 1
            self._lapsed = True
