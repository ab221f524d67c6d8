"""The files of one bag as a single stream of messages, however they are stored or damaged."""

import shutil
import sqlite3
import struct
import tempfile
import weakref
from collections.abc import Container, Iterator
from pathlib import Path

from ...estimator.errors import InputError
from ..recording import warn_once
from . import mcap, ros1, sqlite
from .files import storage_files
from .stream import Message, Walker, zstd

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_WALKERS: dict[bytes, Walker] = {
    mcap.MAGIC: mcap.walk,
    ros1.MAGIC: ros1.walk,
    sqlite.MAGIC: sqlite.walk,
}
# RuntimeError is how lz4 reports bad data, and OSError how bz2 does.
_DAMAGE = (
    EOFError,
    LookupError,
    OSError,
    OverflowError,
    RuntimeError,
    TypeError,
    ValueError,
    sqlite3.Error,
    struct.error,
    zstd.ZstdError,
)


class Storage:
    """Whatever can be read is used, with a warning about the rest."""

    def __init__(self, path: Path, warnings: list[str]) -> None:
        self._warnings = warnings
        self._scratch: Path | None = None
        self._parts: list[tuple[Path, Path, Walker]] = []
        faults = []
        for file in storage_files(path, warnings):
            readable = self._unpacked(file) if _starts_with(file, _ZSTD_MAGIC) else file
            walk = next((w for magic, w in _WALKERS.items() if _starts_with(readable, magic)), None)
            if walk is None:
                empty = readable.stat().st_size == 0
                faults.append(f"{file}: {'empty' if empty else 'not an SQLite, MCAP or ROS 1 bag'}")
                continue
            if sqlite.has_log(readable):
                readable = self._recovered(readable)
            self._parts.append((file, readable, walk))
        if not self._parts:
            raise InputError(faults[0])
        warnings += [f"{fault}; using the other files" for fault in faults]
        self.is_ros1 = self._parts[0][2] is ros1.walk

    def messages(self, wanted: Container[str]) -> Iterator[Message]:
        """All messages, with the data of those on the `wanted` topics."""
        for file, readable, walk in self._parts:
            try:
                yield from walk(readable, wanted)
            except _DAMAGE:
                self._warn_damaged(file)

    def inflate(self, data: bytes) -> bytes:
        """Undo compression per message. No CDR message starts as a zstd frame does."""
        return zstd.decompress(data) if data[:4] == _ZSTD_MAGIC and not self.is_ros1 else data

    def _warn_damaged(self, file: Path) -> None:
        warn_once(self._warnings, f"{file}: cut off or damaged; using the messages before that")

    def _scratch_folder(self) -> Path:
        if self._scratch is None:
            self._scratch = Path(tempfile.mkdtemp(prefix="dense-armor-ros-"))
            weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        return self._scratch

    def _unpacked(self, file: Path) -> Path:
        target = self._scratch_folder() / file.stem
        try:
            with zstd.open(file) as source, open(target, "wb") as sink:
                while block := source.read1(1 << 16):
                    sink.write(block)
        except (EOFError, zstd.ZstdError):
            self._warn_damaged(file)
        except OSError as error:
            raise InputError(
                f"{file}: cannot unpack into {target.parent}: {error.strerror}; "
                "set TMPDIR to a folder with room"
            ) from error
        return target

    def _recovered(self, file: Path) -> Path:
        try:
            return sqlite.with_log_applied(file, self._scratch_folder())
        except sqlite3.Error:
            self._warn_damaged(file)
            return file


def _starts_with(path: Path, magic: bytes) -> bool:
    with open(path, "rb") as file:
        return file.read(len(magic)) == magic
