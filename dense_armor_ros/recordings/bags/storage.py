"""The files of one bag as a single stream of messages, however they are stored or damaged."""

import shutil
import sqlite3
import tempfile
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from ...estimator.errors import InputError
from ..recording import warn_once
from . import mcap, ros1, sqlite
from .files import storage_files
from .ordering import LEAP_NS, StoredOrder, read_sorted, write_sorted
from .stream import DAMAGE, Message, Walker, Wanted, starts_with, zstd
from .unpacking import Unpacker

_SURVEYED_AT_ONCE = 4096


class Storage:
    """Whatever can be read is used, with a warning about the rest."""

    def __init__(self, path: Path, warnings: list[str]) -> None:
        self._path, self._warnings = path, warnings
        self._scratch: Path | None = None
        self._parts: list[tuple[Path, Walker]] = []
        self.is_ros1 = False
        faults, unpacker = [], Unpacker()
        for file in storage_files(path, warnings):
            readable = self._unpacked(file, unpacker) if unpacker.is_packed(file) else file
            if walk := self._walker(file, readable):
                self._parts.append((file, walk))
            else:
                empty = file.stat().st_size == 0
                cause = "not an SQLite, MCAP or ROS 1 bag" if readable == file else "cut off"
                faults.append(f"{file}: {'empty' if empty else cause}")
        if not self._parts:
            raise InputError(faults[0])
        warnings += [f"{fault}; using the other files" for fault in faults]
        self.counts: Counter[tuple[str, str]] = Counter()
        """Messages by topic and type."""
        self._orders: defaultdict[str, StoredOrder] = defaultdict(StoredOrder)
        self._sorted: dict[frozenset[str], Path] = {}
        self._survey()

    def messages(self, topics: frozenset[str]) -> Iterator[Message]:
        """The messages on these topics, each topic's in the order of receipt, as rosbag2 has it."""
        stored = self._stored(topics)
        if not any(self._orders[topic].late_ns for topic in topics):
            return stored
        if topics not in self._sorted:
            self._sorted[topics] = self._sort(stored, topics)
        return read_sorted(self._sorted[topics])

    def _survey(self) -> None:
        stored = self._stored(None)
        while True:
            receipts: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
            for topic, kind, receipt_ns, _ in islice(stored, _SURVEYED_AT_ONCE):
                receipts[topic, kind].append(receipt_ns)
            if not receipts:
                return
            for (topic, kind), times in receipts.items():
                self.counts[topic, kind] += len(times)
                self._orders[topic].extend(times)

    def _walker(self, file: Path, readable: Path) -> Walker | None:
        if starts_with(readable, mcap.MAGIC):
            # Not a method: a cycle would keep the scratch folder until the next collection.
            return mcap.McapFile(readable, partial(_warn_passed_over, self._warnings, file)).walk
        if starts_with(readable, sqlite.MAGIC):
            return partial(sqlite.walk, self._recovered(readable))
        if starts_with(readable, ros1.MAGIC):
            self.is_ros1 |= not self._parts
            return partial(ros1.walk, readable)
        return None

    def _stored(self, wanted: Wanted) -> Iterator[Message]:
        """The messages in the order of the files."""
        for file, walk in self._parts:
            try:
                yield from walk(wanted)
            except DAMAGE:
                self._warn_damaged(file)

    def _sort(self, messages: Iterator[Message], topics: frozenset[str]) -> Path:
        steps = {topic: self._orders[topic].clock_steps() for topic in sorted(topics)}
        for topic in steps:
            late_ns = self._orders[topic].late_ns
            back = (
                f"{self._path}: the time of receipt on {topic} goes back by {late_ns / 1e9:.3g} s"
            )
            if steps[topic]:
                self._warnings.append(
                    f"{back}, as if the recorder's clock was set back; the stretches are read one "
                    "after another, but labels and payloads cannot tell them apart"
                )
            elif late_ns > LEAP_NS:
                self._warnings.append(f"{back}; reading the messages in the order of that time")
        target = Path(tempfile.mkdtemp(dir=self._scratch_folder()), "sorted.db3")
        try:
            write_sorted(messages, steps, target)
        except sqlite3.Error as error:
            raise self._no_room(self._path, "sort", error) from error
        return target

    def _warn_damaged(self, file: Path) -> None:
        warn_once(self._warnings, f"{file}: cut off or damaged; using the messages before that")

    def _scratch_folder(self) -> Path:
        if self._scratch is None:
            self._scratch = Path(tempfile.mkdtemp(prefix="dense-armor-ros-"))
            weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        return self._scratch

    def _no_room(self, path: Path, action: str, cause: object) -> InputError:
        return InputError(
            f"{path}: cannot {action} into {self._scratch}: {cause}; "
            "set TMPDIR to a folder with room"
        )

    def _unpacked(self, file: Path, unpacker: Unpacker) -> Path:
        target = self._scratch_folder() / file.stem
        try:
            unpacker.unpack(file, target)
        except zstd.ZstdError:
            self._warn_damaged(file)
        except OSError as error:
            raise self._no_room(file, "unpack", error.strerror) from error
        return target

    def _recovered(self, file: Path) -> Path:
        if sqlite.has_log(file):
            try:
                return sqlite.with_log_applied(file, self._scratch_folder())
            except sqlite3.Error:
                self._warn_damaged(file)
        return file


def _warn_passed_over(warnings: list[str], file: Path, cause: str) -> None:
    warn_once(warnings, f"{file}: damaged: {cause}; using the other messages")
