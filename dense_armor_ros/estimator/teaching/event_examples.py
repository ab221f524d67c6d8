"""Labelled events. All that names an event is fitted from these, so removing one undoes it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..explain.false_alarms import Remembered
from ..labels import COLLISION, CONTACT, FREE
from .trace import Trace

BUILT_IN = FREE, CONTACT, COLLISION
PER_CLASS = 100
MOST_LABELLED, MOST_MARKS = 500, 1000
MARKED = -1
"""The `stretch` of an example that is a marked incident."""


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    label: str
    trace: Trace
    source: str
    """A marked incident's id, or where else it was seen."""
    stretch: int
    """Shared by the examples of one recording."""
    false_alarm: Remembered | None = None
    """What a `free` mark excuses."""

    @property
    def marked(self) -> bool:
        return self.stretch == MARKED


def with_room(examples: list[Example]) -> list[Example]:
    """Less the oldest of the largest class, if there are too many. Only its mark ends a mark."""
    counts = Counter(one.label for one in examples if not one.marked)
    for label, count in counts.most_common(1):
        if count > PER_CLASS or counts.total() > MOST_LABELLED:
            oldest = next(one for one in examples if one.label == label and not one.marked)
            return [one for one in examples if one is not oldest]
    return examples


def newest(examples: Sequence[Example], each: int) -> list[Example]:
    """That many of every class, in their order."""
    later = Counter(one.label for one in examples)
    kept = []
    for one in examples:
        if later[one.label] <= each:
            kept.append(one)
        later[one.label] -= 1
    return kept
