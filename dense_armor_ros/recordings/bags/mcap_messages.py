"""The inner loop of the MCAP walker: a run of message records."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING

from ...compiled import compiled

# Its decompressors come with rosbags, and the check of the kernels must run without them.
if TYPE_CHECKING:
    from .stream import Message, Wanted

MESSAGE = 0x05
RECORD_HEAD = struct.Struct("<BQ")
MESSAGE_HEAD = struct.Struct("<H4xQ8x")


@compiled
def leading_messages(
    data: bytes, most: float, channels: dict[int, tuple[str, str]], wanted: Wanted
) -> tuple[list[Message], int]:
    """The wanted ones among the messages that `data` starts with, and the bytes that all take.

    It stops before any other record, one that is unsound, and one that ends past `most` bytes.
    """
    messages, start, limit = [], 0, min(len(data), most)
    while (content := start + RECORD_HEAD.size + MESSAGE_HEAD.size) <= limit:
        opcode, size = RECORD_HEAD.unpack_from(data, start)
        channel, time = MESSAGE_HEAD.unpack_from(data, start + RECORD_HEAD.size)
        end = start + RECORD_HEAD.size + size
        if opcode != MESSAGE or not content <= end <= limit or channel not in channels:
            break
        topic, kind = channels[channel]
        if wanted is None:
            messages.append((topic, kind, time, b""))
        elif topic in wanted:
            messages.append((topic, kind, time, data[content:end]))
        start = end
    return messages, start
