"""Our own reading of messages, against rclpy's."""

import struct

from support.needs_ros import require_ros

require_ros()

from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState

from dense_armor_ros.ros.messages import header_of
from dense_armor_ros.wire.reading import JointMessage, JointStateReader

TEXTS = st.text("ab/\u00e9\u8ef8", max_size=6)
NAMES = st.lists(TEXTS, max_size=4).map(tuple)
NUMBER = st.floats(allow_nan=False)
NUMBERS = st.lists(NUMBER, max_size=4)
STAMP = st.integers(-(2**31), 2**31 - 1), st.integers(0, 10**9 - 1)
MESSAGES = st.tuples(*STAMP, TEXTS, NAMES, NUMBERS, NUMBERS, NUMBERS).map(JointMessage._make)


def as_bytes(one):
    arrays = {name: getattr(one, name) for name in ("position", "velocity", "effort")}
    return serialize_message(JointState(header=header_of(one), name=one.names, **arrays))


@given(st.lists(MESSAGES, max_size=5))
def test_one_reader_reads_what_rclpy_wrote_whatever_came_before(messages):
    reader = JointStateReader()
    for one in messages:
        swapped = one._replace(names=one.names[::-1], position=one.effort, effort=one.position)
        for message in (one, one._replace(sec=7, effort=one.effort[::-1]), swapped):
            assert reader.read(as_bytes(message)) == message


def test_a_big_endian_message_with_rubbish_in_its_padding_is_read():
    fields = 3, 4, 1, b"\0???", 1, 2, b"j\0??", 1, 0.5, 0, 1, -2.0
    data = bytes(4) + struct.pack(">iII4sII4sIdIId", *fields)
    assert list(deserialize_message(data, JointState).effort) == [-2.0]
    assert JointStateReader().read(data) == (3, 4, "", ("j",), [0.5], [], [-2.0])
