"""Walks an MCAP file. The format is specified at https://mcap.dev/spec."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from math import inf
from pathlib import Path

from .mcap_messages import MESSAGE, MESSAGE_HEAD, RECORD_HEAD, leading_messages
from .stream import (
    BLOCK_BYTES,
    DAMAGE,
    Message,
    Wanted,
    decompressed,
    message_in,
    read_exactly,
    skip,
)

MAGIC = b"\x89MCAP0\r\n"

_FOOTER, _SCHEMA, _CHANNEL, _CHUNK, _DATA_END = 0x02, 0x03, 0x04, 0x06, 0x0F
_CHUNK_HEAD = struct.Struct("<16xQII")
_FILE_END = struct.Struct("<Q12x8s")

_Runs = Iterator[list[Message]]


class McapFile:
    """A damaged chunk is reported to `on_damage` and passed over, since the next may be sound."""

    def __init__(self, path: Path, on_damage: Callable[[str], None]) -> None:
        self._path, self._on_damage = path, on_damage
        self._size = path.stat().st_size
        self._types: dict[int, str] = {}
        self._channels: dict[int, tuple[str, str]] = {}
        self._crc_matches: dict[int, bool] = {}
        """By the chunk's offset, so that only the first pass pays for the check."""
        self._lost_a_chunk = False

    def walk(self, wanted: Wanted) -> Iterator[Message]:
        """The messages in the order of the file, until its end or damage between chunks."""
        return chain.from_iterable(self._runs(wanted))

    def _runs(self, wanted: Wanted) -> _Runs:
        file: io.BufferedReader = io.BufferedReader(io.FileIO(self._path), BLOCK_BYTES)
        with file:
            skip(file, len(MAGIC))
            yield from self._records(file, inf, wanted)

    def _records(self, stream: io.BufferedReader, remaining: float, wanted: Wanted) -> _Runs:
        while remaining > 0:
            messages, size = leading_messages(stream.peek(), remaining, self._channels, wanted)
            if size:
                stream.read(size)
                remaining -= size
                yield messages
                continue
            opcode, size = RECORD_HEAD.unpack(read_exactly(stream, RECORD_HEAD.size))
            remaining -= RECORD_HEAD.size + size
            if opcode == MESSAGE:
                channel, time = MESSAGE_HEAD.unpack(read_exactly(stream, MESSAGE_HEAD.size))
                size -= MESSAGE_HEAD.size
                if self._lost_a_chunk and channel not in self._channels:
                    skip(stream, size)
                    continue
                topic, kind = self._channels[channel]
                yield list(message_in(stream, size, topic, kind, time, wanted))
            elif opcode == _SCHEMA:
                body = read_exactly(stream, size)
                self._types[struct.unpack_from("<H", body)[0]] = _text(body, 2)
            elif opcode == _CHANNEL:
                body = read_exactly(stream, size)
                channel, schema = struct.unpack_from("<HH", body)
                self._channels[channel] = _text(body, 4), self._types.get(schema, "")
            elif opcode == _CHUNK:
                yield from self._chunk(stream, size, wanted)
            elif opcode in (_DATA_END, _FOOTER):
                return
            elif opcode == 0:
                raise ValueError("a record is blank")
            else:
                skip(stream, size)

    def _chunk(self, file: io.BufferedReader, size: int, wanted: Wanted) -> _Runs:
        start = file.tell()
        # The CRC covers all of a chunk, so what is left of a cut-off one cannot be checked.
        whole = start + size <= self._size
        try:
            if whole and not self._passes_crc(file, start):
                self._lose_chunk("fails its CRC check")
            else:
                content, content_size, _ = _open_chunk(file, start)
                yield from self._records(content, content_size, wanted)
        except DAMAGE:
            if not whole:
                raise
            self._lose_chunk("cannot be read to its end")
        file.seek(start + size)

    def _passes_crc(self, file: io.BufferedReader, start: int) -> bool:
        if start not in self._crc_matches:
            content, remaining, stated = _open_chunk(file, start)
            crc = 0
            # A stated CRC of zero means that there is none.
            while stated and remaining:
                block = read_exactly(content, min(remaining, BLOCK_BYTES))
                crc, remaining = zlib.crc32(block, crc), remaining - len(block)
            self._crc_matches[start] = crc == stated
        return self._crc_matches[start]

    def _lose_chunk(self, cause: str) -> None:
        self._on_damage(f"a chunk {cause}")
        if self._lost_a_chunk:
            return
        self._lost_a_chunk = True
        # The chunk may have defined channels, which the summary of a closed file repeats.
        with open(self._path, "rb") as file, suppress(*DAMAGE):
            file.seek(-_FILE_END.size, io.SEEK_END)
            summary_start, magic = _FILE_END.unpack(file.read())
            if summary_start and magic == MAGIC:
                file.seek(summary_start)
                for _ in self._records(file, inf, ()):
                    pass


def _open_chunk(file: io.BufferedReader, start: int) -> tuple[io.BufferedReader, int, int]:
    """The stream of a chunk's records, their size, and their CRC."""
    file.seek(start)
    size, crc, name_size = _CHUNK_HEAD.unpack(read_exactly(file, _CHUNK_HEAD.size))
    compression = read_exactly(file, name_size).decode()
    (stored_size,) = struct.unpack("<Q", read_exactly(file, 8))
    return decompressed(file, stored_size, compression) if compression else file, size, crc


def _text(body: bytes, offset: int) -> str:
    (size,) = struct.unpack_from("<I", body, offset)
    return body[offset + 4 : offset + 4 + size].decode()
