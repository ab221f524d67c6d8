"""Walks a ROS 1 bag. The format is specified at https://wiki.ros.org/Bags/Format/2.0."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from .stream import Message, Wanted, decompressed, message_in, read_exactly, skip

MAGIC = b"#ROSBAG V2.0\n"

_MESSAGE, _BAG_HEADER, _CHUNK, _CONNECTION = b"\x02", b"\x03", b"\x05", b"\x07"


def walk(path: Path, wanted: Wanted) -> Iterator[Message]:
    """The messages in the order of the file, until its index or the first damage."""
    connections: dict[bytes, tuple[str, str]] = {}

    def records(stream: IO[bytes], end: float) -> Iterator[Message]:
        while stream.tell() < end:
            header = _fields(read_exactly(stream, _length(stream)))
            size = _length(stream)
            if header[b"op"] == _MESSAGE:
                topic, kind = connections[header[b"conn"]]
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                time = seconds * 10**9 + nanoseconds
                yield from message_in(stream, size, topic, kind, time, wanted)
            elif header[b"op"] == _CONNECTION:
                kind = _fields(read_exactly(stream, size))[b"type"].decode()
                connections[header[b"conn"]] = header[b"topic"].decode(), kind
            elif header[b"op"] == _BAG_HEADER:
                # The position of the index stays zero until the recorder closes the file.
                end = struct.unpack("<Q", header[b"index_pos"])[0] or end
                skip(stream, size)
            elif header[b"op"] != _CHUNK:
                skip(stream, size)
            elif header[b"compression"] != b"none":
                content = decompressed(stream, size, header[b"compression"].decode())
                yield from records(content, struct.unpack("<I", header[b"size"])[0])
            # The records of an uncompressed chunk simply follow its header.

    with open(path, "rb") as file:
        skip(file, len(MAGIC))
        yield from records(file, float("inf"))


def _length(stream: IO[bytes]) -> int:
    return int.from_bytes(read_exactly(stream, 4), "little")


def _fields(data: bytes) -> dict[bytes, bytes]:
    fields = {}
    start = 0
    while start < len(data):
        end = start + 4 + int.from_bytes(data[start : start + 4], "little")
        name, _, value = data[start + 4 : end].partition(b"=")
        fields[name] = value
        start = end
    return fields
