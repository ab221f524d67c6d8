"""Alarms as events, kept for a while so that a label can still reach them."""

from collections import Counter, deque
from dataclasses import dataclass, field

from ..labels import FREE
from ..sample import Array
from .event_examples import Example
from .trace import LONGEST_S, Trace, TraceRecorder

GAP_S = 0.15
"""An alarm that comes back this soon, as when the arm rings or a part chatters, is one event."""

_RECENT = 128
_SLOT_S = 0.01


@dataclass(slots=True, eq=False)
class Event:
    """Times are on the estimator's clock, but for `time`, which is the input's at the start."""

    start: float
    end: float
    time: float
    recorder: TraceRecorder
    rows: int = 1
    """Of the trace, up to the last sample that alarmed."""
    labels: dict[int, str] = field(default_factory=dict)
    """By slot of time, so that a later label replaces an earlier one."""
    example: Example | None = None

    @property
    def trace(self) -> Trace:
        return self.recorder.trace(self.rows)

    @property
    def label(self) -> str | None:
        """The commonest touch, since an alarm outlasts the label of its touch."""
        touches = Counter(label for label in self.labels.values() if label != FREE)
        return touches.most_common(1)[0][0] if touches else FREE if self.labels else None


class Events:
    def __init__(self) -> None:
        self.open: Event | None = None
        self.recent: deque[Event] = deque(maxlen=_RECENT)
        """Oldest first, with the open one."""

    def begin(self, time: float, clock: float, joints: int) -> Event:
        self.open = Event(clock, clock, time, TraceRecorder(joints))
        self.recent.append(self.open)
        return self.open

    def note(self, alarmed: bool, clock: float, *signals: Array) -> bool:
        """Give the open event a sample. Returns whether its trace has grown."""
        event = self.open
        assert event is not None
        grown = event.recorder.add(clock - event.start, *signals)
        if alarmed:
            event.end, event.rows = clock, event.recorder.rows
        return grown and alarmed

    def label(self, clock: float, label: str) -> Event | None:
        """Label a sample. Returns its event, if that has ended and the label is news to it."""
        for event in reversed(self.recent):
            if clock > event.end:
                break
            if clock >= event.start:
                slot = int(min(clock - event.start, LONGEST_S) / _SLOT_S)
                before, event.labels[slot] = event.labels.get(slot), label
                return event if before != label and event is not self.open else None
        return None
