"""Walks a rosbag2 SQLite file of any schema version."""

import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from .stream import Message, Wanted

MAGIC = b"SQLite format 3\x00"

# Page size, change counter, pages, and the change for which that count of pages holds.
_HEADER = struct.Struct(">16xH6xII60xI")


def has_log(path: Path) -> bool:
    """Whether a crash left the last messages in a write-ahead log beside the file."""
    log = Path(f"{path}-wal")
    return log.is_file() and log.stat().st_size > 0


def with_log_applied(path: Path, scratch: Path) -> Path:
    """A copy in `scratch` that includes the write-ahead log."""
    # SQLite writes when it applies the log, and the user's files must stay as they are.
    copy = Path(shutil.copyfile(path, scratch / path.name))
    shutil.copyfile(f"{path}-wal", f"{copy}-wal")
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return copy


def walk(path: Path, wanted: Wanted) -> Iterator[Message]:
    """The messages in the order of the file, until its end or the first damage."""
    address = f"{path.resolve().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        # Without this, SQLite refuses all of a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        rows = database.execute("SELECT id, name, type FROM topics")
        topics = {key: (str(name), str(kind)) for key, name, kind in rows}
        others = {key for key in topics if wanted is not None and topics[key][0] not in wanted}
        content = "NULL" if wanted is None else "CAST(data AS BLOB)"
        # A damaged row is never passed over, so that every walk ends at the same place.
        for key, time, data in database.execute(
            f"SELECT topic_id, timestamp, {content} FROM messages "
            f"WHERE (topic_id IN ({','.join(str(int(key)) for key in others)}) "
            "AND typeof(timestamp) IN ('integer', 'real')) IS NOT 1 ORDER BY id"
        ):
            topic, kind = topics[key]
            receipt_ns = int(time)
            if key not in others:
                yield topic, kind, receipt_ns, data or b""
    if _is_cut_off(path):
        raise EOFError("it is shorter than its header says")


def _is_cut_off(path: Path) -> bool:
    """SQLite reads what is missing as zeros, which need not give an error."""
    with open(path, "rb") as file:
        page_size, change, pages, counted_at = _HEADER.unpack(file.read(_HEADER.size))
    page_size = 65_536 if page_size == 1 else page_size
    return change == counted_at and path.stat().st_size < pages * page_size
