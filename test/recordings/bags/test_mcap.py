"""Chunks with a CRC, which the rosbags writer never gives, built here from the specification."""

import struct
import zlib

import lz4.frame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dense_armor_ros.compiled import reference
from dense_armor_ros.recordings.bags import mcap
from dense_armor_ros.recordings.bags.mcap_messages import leading_messages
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
    return {receipt_ns: data for _, _, receipt_ns, data in messages}, warnings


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


def message(channel, time, data):
    return record(5, struct.pack("<HIQQ", channel, 0, time, 0) + data)


CHANNELS = {1: ("/t", "a"), 300: ("/u", "b")}
times = st.integers(0, 2**64 - 1)
sound = st.builds(message, st.sampled_from([1, 300]), times, st.binary(max_size=9))
heads = st.builds(struct.Struct("<BQH20x").pack, st.just(5), st.integers(0, 30) | times, st.just(1))
records = st.one_of(sound, sound, sound, heads, st.just(message(2, 0, b"")), st.binary(max_size=40))


@settings(max_examples=300)
@given(
    st.lists(records, max_size=6),
    st.integers(0, 300),
    st.integers(-1, 300) | st.just(float("inf")),
    st.sampled_from([None, {"/t"}, ()]),
)
def test_the_kernel_stops_where_its_reference_does_whatever_the_bytes(parts, cut, most, wanted):
    arguments = b"".join(parts)[:cut], most, CHANNELS, wanted
    assert leading_messages(*arguments) == reference(leading_messages)(*arguments)


@pytest.mark.parametrize("block", [0, 31, 100, 1000])
@pytest.mark.parametrize("cut", [None, -1, -500])
def test_the_size_of_the_blocks_changes_nothing(tmp_path, monkeypatch, block, cut):
    contents = {i: bytes([i]) * (i % 40) for i in range(200)}
    body = b"".join(message(1, *item) for item in contents.items())
    path = tmp_path / "a.mcap"
    path.write_bytes(MAGIC + DEFINITIONS + (body[:cut] if cut else body + record(0x0F, b"")))
    whole = read(path)
    monkeypatch.setattr(
        mcap, "leading_messages", lambda data, *rest: leading_messages(data[:block], *rest)
    )
    assert read(path) == whole
    assert whole[0].items() <= contents.items() and len(whole[0]) > 185
    assert bool(whole[1]) == bool(cut)
