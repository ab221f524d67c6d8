"""Messages that are read by a known layout, against `rosbags` alone."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rosbags.typesys import Stores, get_typestore

from dense_armor_ros.recordings.bags.decoding import JOINT_STATE, Decoder

STORES = {True: get_typestore(Stores.ROS1_NOETIC), False: get_typestore(Stores.ROS2_HUMBLE)}
texts = st.text("aé", max_size=5)
shapes = st.tuples(texts, st.lists(texts, max_size=3), st.tuples(*[st.integers(0, 3)] * 3))


def serialized(shape, form, rng):
    (frame, names, lengths), store = shape, STORES[form == "ros1"]
    stamp = store.types["builtin_interfaces/msg/Time"](*rng.integers([-9, 0], 10**9).tolist())
    header = store.types["std_msgs/msg/Header"](*[stamp.nanosec] * (form == "ros1"), stamp, frame)
    message = store.types[JOINT_STATE](header, names, *(rng.normal(size=n) for n in lengths))
    if form == "ros1":
        return bytes(store.serialize_ros1(message, JOINT_STATE))
    return bytes(store.serialize_cdr(message, JOINT_STATE, little_endian=form == "little"))


@given(shapes, shapes, st.sampled_from(["little", "big", "ros1"]), st.integers(0, 999))
def test_earlier_messages_change_no_answer_even_after_damage(first, second, form, seed):
    rng, decoder = np.random.default_rng(seed), Decoder(form == "ros1")
    for shape in (first, first, second, first, second):
        data = serialized(shape, form, rng)
        damaged = bytearray(data)
        damaged[rng.integers(len(data))] ^= 1 << int(rng.integers(8))
        for one in (data, bytes(damaged), data[: rng.integers(len(data))]):
            assert repr(decoder.joint_state(one)) == repr(Decoder(form == "ros1").joint_state(one))
        assert decoder.joint_state(data)[1] == tuple(shape[1])


def test_a_publishers_later_messages_need_no_decoder():
    shape, rng = ("base", ["shoulder", "a"], (2, 0, 2)), np.random.default_rng(0)
    decoder = Decoder(False)
    decoder.joint_state(serialized(shape, "little", rng))
    decoder.message = None
    assert len(decoder.joint_state(serialized(shape, "little", rng))[2]) == 2
