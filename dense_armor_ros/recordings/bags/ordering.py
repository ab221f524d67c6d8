"""Sorts messages by their time of receipt, on disk, so that memory does not grow with the bag."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from .stream import Message


def write_sorted(messages: Iterable[Message], path: Path) -> None:
    """Messages received at the same time keep their order."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE messages (topic, type, seconds, nanoseconds, data);"
            "CREATE INDEX receipt ON messages (seconds, nanoseconds);"
        )
        # In two parts, since MCAP's times are unsigned and SQLite's integers are not.
        rows = ((m.topic, m.type, *divmod(m.receipt_ns, 10**9), m.data) for m in messages)
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?)", rows)
        database.commit()


def read_sorted(path: Path) -> Iterator[Message]:
    """What `write_sorted` was given."""
    with closing(sqlite3.connect(path, check_same_thread=False)) as database:
        for topic, kind, seconds, nanoseconds, data in database.execute(
            "SELECT * FROM messages ORDER BY seconds, nanoseconds, rowid"
        ):
            yield Message(topic, kind, seconds * 10**9 + nanoseconds, data)
