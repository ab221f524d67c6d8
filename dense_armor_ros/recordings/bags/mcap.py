"""Walks an MCAP file. The format is specified at https://mcap.dev/spec."""

import struct
from collections.abc import Container, Iterator
from pathlib import Path
from typing import IO

from .stream import Message, decompressed, read_exactly, skip

MAGIC = b"\x89MCAP0\r\n"

_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 0x02, 0x03, 0x04, 0x05, 0x06, 0x0F
_RECORD_HEAD = struct.Struct("<BQ")
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")
_CHUNK_HEAD = struct.Struct("<16xQ4xI")


def walk(path: Path, wanted: Container[str]) -> Iterator[Message]:
    """Every message in the order of the file, until its end or the first damage."""
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}

    def records(stream: IO[bytes], remaining: float) -> Iterator[Message]:
        while remaining > 0:
            opcode, size = _RECORD_HEAD.unpack(read_exactly(stream, _RECORD_HEAD.size))
            remaining -= _RECORD_HEAD.size + size
            if opcode == _MESSAGE:
                channel, time = _MESSAGE_HEAD.unpack(read_exactly(stream, _MESSAGE_HEAD.size))
                topic, kind = channels[channel]
                size -= _MESSAGE_HEAD.size
                if topic in wanted:
                    yield Message(topic, kind, time, read_exactly(stream, size))
                else:
                    skip(stream, size)
                    yield Message(topic, kind, time, b"")
            elif opcode == _SCHEMA:
                body = read_exactly(stream, size)
                types[struct.unpack_from("<H", body)[0]] = _text(body, 2)
            elif opcode == _CHANNEL:
                body = read_exactly(stream, size)
                channel, schema = struct.unpack_from("<HH", body)
                channels[channel] = _text(body, 4), types.get(schema, "")
            elif opcode == _CHUNK:
                yield from chunk(stream, size)
            elif opcode in (_DATA_END, _FOOTER):
                return
            elif opcode == 0:
                raise ValueError("a record is blank")
            else:
                skip(stream, size)

    def chunk(stream: IO[bytes], size: int) -> Iterator[Message]:
        end = stream.tell() + size
        content_size, name_size = _CHUNK_HEAD.unpack(read_exactly(stream, _CHUNK_HEAD.size))
        compression = read_exactly(stream, name_size).decode()
        (stored_size,) = struct.unpack("<Q", read_exactly(stream, 8))
        content = decompressed(stream, stored_size, compression) if compression else stream
        yield from records(content, content_size)
        stream.seek(end)

    with open(path, "rb") as file:
        skip(file, len(MAGIC))
        yield from records(file, float("inf"))


def _text(body: bytes, offset: int) -> str:
    (size,) = struct.unpack_from("<I", body, offset)
    return body[offset + 4 : offset + 4 + size].decode()
