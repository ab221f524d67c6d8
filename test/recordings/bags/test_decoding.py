"""Our reading of joint states, against what `rosbags` wrote."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from rosbags.typesys import Stores, get_typestore

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator import JointSample
from dense_armor_ros.recordings.bags.decoding import JOINT_STATE
from dense_armor_ros.wire.reading import JointStateReader, sample_of, sample_with

STORES = {True: get_typestore(Stores.ROS1_NOETIC), False: get_typestore(Stores.ROS2_HUMBLE)}
texts = st.text("aé", max_size=5)
shapes = st.tuples(texts, st.lists(texts, max_size=3), st.tuples(*[st.integers(0, 3)] * 3))


def serialized(shape, form, rng):
    (frame, names, lengths), store = shape, STORES[form == "ros1"]
    stamp = store.types["builtin_interfaces/msg/Time"](*rng.integers([-9, 0], 10**9).tolist())
    header = store.types["std_msgs/msg/Header"](*[stamp.nanosec] * (form == "ros1"), stamp, frame)
    message = store.types[JOINT_STATE](header, names, *(rng.normal(size=n) for n in lengths))
    columns = (one.tolist() for one in (message.position, message.velocity, message.effort))
    fields = stamp.sec, stamp.nanosec, frame, tuple(names), *columns
    if form == "ros1":
        return bytes(store.serialize_ros1(message, JOINT_STATE)), fields
    return bytes(store.serialize_cdr(message, JOINT_STATE, little_endian=form == "little")), fields


@given(shapes, shapes, st.booleans(), st.integers(0, 999))
def test_the_kernel_reads_as_its_reference_whatever_came_before(first, second, ros1, seed):
    rng, kernel = np.random.default_rng(seed), JointStateReader(ros1)
    plain = reference(JointStateReader)(ros1)
    for shape in (first, first, second, first, second):
        data, fields = serialized(shape, "ros1" if ros1 else rng.choice(["little", "big"]), rng)
        damaged = bytearray(data)
        damaged[rng.integers(len(data))] ^= 1 << int(rng.integers(8))
        assert kernel.read(data) == plain.read(data) == fields
        assert repr(kernel.read(bytes(damaged))) == repr(plain.read(bytes(damaged)))
        cut = data[: rng.integers(len(data))]
        assert kernel.read(cut) is plain.read(cut) is None
        arguments = kernel.read(data), 1.5, "box", True
        assert sample_of(*arguments) == reference(sample_of)(*arguments)


@given(st.lists(st.integers() | st.none(), min_size=3, max_size=8))
def test_a_sample_gets_its_fields_in_order(fields):
    assert sample_with(*fields) == reference(sample_with)(*fields) == JointSample(*fields)
