"""What the walkers of the three containers share."""

import bz2
import io
import sqlite3
import struct
import sys
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import IO, Any

import lz4.frame  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = [
    "BLOCK_BYTES",
    "DAMAGE",
    "ZSTD_MAGIC",
    "Message",
    "Walker",
    "Wanted",
    "decompressed",
    "message_in",
    "read_exactly",
    "skip",
    "starts_with",
    "zstd",
]

BLOCK_BYTES = 1 << 16
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# RuntimeError is how lz4 reports bad data, and OSError how bz2 does.
DAMAGE = (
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

# No record that we read whole comes near this; a damaged length field usually exceeds it.
_MAX_RECORD_BYTES = 1 << 30


Message = tuple[str, str, int, bytes]
"""Topic, type, time of receipt in nanoseconds, and data."""
Wanted = Container[str] | None
"""The topics whose messages a walk gives. `None` gives those of all, without their data."""
Walker = Callable[[Wanted], Iterator[Message]]


def starts_with(path: Path, magic: bytes) -> bool:
    with open(path, "rb") as file:
        return file.read(len(magic)) == magic


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    """Raises `EOFError` where the file is cut off."""
    if not 0 <= size <= _MAX_RECORD_BYTES:
        raise ValueError(f"a record claims {size} bytes")
    data = stream.read(size)
    if len(data) < size:
        raise EOFError("it ends inside a record")
    return data


def skip(stream: IO[bytes], size: int) -> None:
    """Pass over bytes without holding them in memory."""
    if size < 0:
        raise ValueError(f"a record claims {size} bytes")
    if size:
        # Seeking alone would not notice the end of the file.
        stream.seek(size - 1, io.SEEK_CUR)
        read_exactly(stream, 1)


def message_in(
    stream: IO[bytes], size: int, topic: str, kind: str, receipt_ns: int, wanted: Wanted
) -> Iterator[Message]:
    """The message whose data comes next, as it is `wanted`."""
    if wanted is not None and topic in wanted:
        yield topic, kind, receipt_ns, read_exactly(stream, size)
        return
    skip(stream, size)
    if wanted is None:
        yield topic, kind, receipt_ns, b""


def decompressed(file: IO[bytes], size: int, compression: str) -> io.BufferedReader:
    """The content of a compressed chunk, of which the end may be missing."""
    if compression not in _OPENERS:
        raise ValueError(f"unknown compression {compression!r}")
    content = _OPENERS[compression](io.BytesIO(file.read(min(size, _MAX_RECORD_BYTES))))
    return io.BufferedReader(_Unbuffered(content), BLOCK_BYTES)


class _Unbuffered(io.RawIOBase):
    """Decompresses once a read, so that all before a cut is given before the error is."""

    def __init__(self, content: io.BufferedIOBase) -> None:
        self._content = content

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._content.readinto1(buffer)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._content.seek(offset, whence)


_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "zstd": zstd.open,
    "lz4": lz4.frame.open,
    "bz2": bz2.open,
}
