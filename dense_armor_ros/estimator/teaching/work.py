"""Long computations as generators, so that they run in slices between answers."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Work = Generator[int, None, T]
"""Yields the cost of each piece, counted in steps of a learner, and returns its result."""

HEAVY = 5
STEPS_PER_S = 2000.0
"""Of input, which takes a few percent of a processor."""
MOST_STEPS_AT_ONCE = 20.0


def finished(work: Work[T]) -> T:
    """Do it all at once."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value
