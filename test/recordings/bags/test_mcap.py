"""Chunks with a CRC, which the rosbags writer never gives, built here from the specification."""

import struct
import zlib

import lz4.frame
import pytest

from dense_armor_ros.recordings.bags.storage import Storage
from dense_armor_ros.recordings.bags.stream import zstd

MAGIC = b"\x89MCAP0\r\n"
COMPRESS = {"": bytes, "zstd": zstd.compress, "lz4": lz4.frame.compress}


def record(opcode, body):
    return struct.pack("<BQ", opcode, len(body)) + body


def text(string):
    return struct.pack("<I", len(string)) + string.encode()


DEFINITIONS = record(3, b"\x01\0" + text("a/msg/B") + text("") + bytes(4)) + record(
    4, b"\x01\0\x01\0" + text("/t") + text("cdr") + bytes(4)
)


def write(path, compression="", damaged=None, crc=True, summary=True):
    """Three chunks of one message each. The first also defines the channel."""
    data = MAGIC + record(1, text("ros2") + text(""))
    for i in range(3):
        content = DEFINITIONS * (i == 0) + record(5, struct.pack("<HIQQ", 1, 0, i, i) + b"good")
        head = struct.pack("<QQQI", i, i, len(content), zlib.crc32(content) * crc)
        stored = COMPRESS[compression](
            content.replace(b"good", b"evil" if i == damaged else b"good")
        )
        data += record(6, head + text(compression) + struct.pack("<Q", len(stored)) + stored)
    data += record(0x0F, bytes(4))
    footer = record(2, struct.pack("<QQI", len(data) * summary, 0, 0))
    path.write_bytes(data + DEFINITIONS * summary + footer + MAGIC)
    return path


def read(path):
    warnings = []
    messages = Storage(path, warnings).messages(frozenset(["/t"]))
    return {message.receipt_ns: message.data for message in messages}, warnings


@pytest.mark.parametrize("compression", COMPRESS)
@pytest.mark.parametrize("damaged", [None, 0, 1, 2])
def test_only_a_chunk_that_fails_its_crc_is_left_out(tmp_path, compression, damaged):
    found, warnings = read(write(tmp_path / "a.mcap", compression, damaged))
    assert found == {i: b"good" for i in range(3) if i != damaged}
    assert ["fails its CRC" in warning for warning in warnings] == [True] * (damaged is not None)


def test_a_crc_of_zero_is_not_checked(tmp_path):
    assert read(write(tmp_path / "a.mcap", crc=False)) == (dict.fromkeys(range(3), b"good"), [])


def test_a_channel_defined_only_in_a_damaged_chunk_is_not_guessed(tmp_path):
    found, warnings = read(write(tmp_path / "a.mcap", damaged=0, summary=False))
    assert not found and "fails its CRC" in warnings[0]


def test_the_chunks_after_one_that_cannot_be_unpacked_are_read(tmp_path):
    path = write(tmp_path / "a.mcap", "zstd", crc=False)
    path.write_bytes(path.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"oops", 1))
    found, warnings = read(path)
    assert list(found) == [1, 2] and "damaged" in warnings[0]
