from itertools import pairwise

import pytest
from rosbags.highlevel import AnyReader

from dense_armor_ros.demo_data import LABEL_TOPIC, PAYLOAD_TOPIC, TEST, TRAIN


def texts(bag, topic):
    with AnyReader([bag]) as reader:
        messages = reader.messages(reader.topics[topic].connections)
        return [reader.deserialize(data, source.msgtype).data for source, _, data in messages]


def test_the_bags_take_at_most_three_megabytes():
    size = sum(file.stat().st_size for bag in (TRAIN, TEST) for file in bag.iterdir())
    assert 0 < size <= 3_000_000


@pytest.mark.parametrize("bag", [TRAIN, TEST], ids=["train", "test"])
def test_each_bag_has_all_three_labels(bag):
    assert set(texts(bag, LABEL_TOPIC)) == {"free", "contact", "collision"}


def test_the_part_that_the_test_picks_and_places_is_known_from_training():
    held = texts(TEST, PAYLOAD_TOPIC)
    assert held[0] == "" and sum(before != after for before, after in pairwise(held)) >= 8
    assert set(held) == set(texts(TRAIN, PAYLOAD_TOPIC))
