"""Sorts messages by their time of receipt, on disk, so that memory does not grow with the bag.

Where the recorder's clock was set back, the stretches before and after are sorted apart, since
mixing them would make the arm jump between two poses at every sample.
"""

import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from operator import sub
from pathlib import Path

from .stream import Message

LEAP_NS = 10**9
"""A recorder's threads are late by less than this."""

_MIN_STRETCH_MESSAGES = 50
_MAX_RUNS = 1000


@dataclass(slots=True)
class _Run:
    """Messages stored one after another, with no leap in their times."""

    index: int
    first_ns: int
    last_ns: int


class StoredOrder:
    """Learns how one topic's times of receipt run in the files."""

    def __init__(self) -> None:
        self.late_ns = 0
        """The most that a message lies before one stored earlier."""
        self._count = self._latest_ns = 0
        self._runs: list[_Run] = []

    def extend(self, receipts_ns: list[int]) -> None:
        """Take the topic's next messages."""
        self._add(receipts_ns[0])
        steps = list(map(sub, receipts_ns[1:], receipts_ns))
        leading = self._latest_ns == receipts_ns[0] and len(self._runs) < _MAX_RUNS
        if leading and steps and min(steps) >= 0 and max(steps) <= LEAP_NS:
            self._latest_ns = self._runs[-1].last_ns = receipts_ns[-1]
            self._count += len(steps)
        else:
            for receipt_ns in receipts_ns[1:]:
                self._add(receipt_ns)

    def _add(self, receipt_ns: int) -> None:
        runs = self._runs
        if runs and receipt_ns < self._latest_ns:
            self.late_ns = max(self.late_ns, self._latest_ns - receipt_ns)
        else:
            self._latest_ns = receipt_ns
        if len(runs) < _MAX_RUNS:
            if not (runs and _near(receipt_ns, runs[-1].last_ns)):
                if len(runs) > 1 and _near(receipt_ns, runs[-2].last_ns):
                    runs.pop()  # The run before goes on, so this one was only misplaced.
                else:
                    runs.append(_Run(self._count, receipt_ns, receipt_ns))
            runs[-1].last_ns = receipt_ns
        self._count += 1

    def clock_steps(self) -> list[int]:
        """The index of each message before which the clock was set back.

        That is a leap back from which the messages go on, unless all runs are pieces of one
        recording, which follow or accompany each other once sorted.
        """
        runs = self._runs
        steps = [run.index for before, run in pairwise(runs) if run.first_ns < before.last_ns]
        bounds = [0, *steps, self._count]
        brief = any(end - start < _MIN_STRETCH_MESSAGES for start, end in pairwise(bounds))
        pieces = all(
            _near(a.last_ns, b.first_ns)
            or (_near(a.first_ns, b.first_ns) and _near(a.last_ns, b.last_ns))
            for a, b in pairwise(sorted(runs, key=lambda run: run.first_ns))
        )
        return [] if brief or pieces or len(runs) >= _MAX_RUNS else steps


def write_sorted(messages: Iterable[Message], steps: Mapping[str, list[int]], path: Path) -> None:
    """`steps` has each topic's `clock_steps`. Messages of the same time keep their order."""
    counts: Counter[str] = Counter()

    def row(message: Message) -> tuple[object, ...]:
        topic, kind, receipt_ns, data = message
        stretch = bisect_right(steps[topic], counts[topic])
        counts[topic] += 1
        # In two parts, since MCAP's times are unsigned and SQLite's integers are not.
        return stretch, *divmod(receipt_ns, 10**9), topic, kind, data

    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE messages (stretch, seconds, nanoseconds, topic, type, data);"
            "CREATE INDEX receipt ON messages (stretch, seconds, nanoseconds);"
        )
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?)", map(row, messages))
        database.commit()


def read_sorted(path: Path) -> Iterator[Message]:
    """What `write_sorted` was given."""
    with closing(sqlite3.connect(path, check_same_thread=False)) as database:
        for _, seconds, nanoseconds, topic, kind, data in database.execute(
            "SELECT * FROM messages ORDER BY stretch, seconds, nanoseconds, rowid"
        ):
            yield topic, kind, seconds * 10**9 + nanoseconds, data


def _near(a_ns: int, b_ns: int) -> bool:
    return abs(a_ns - b_ns) <= LEAP_NS
