from dataclasses import replace

import pytest
from support.stored import write_bag
from support.streams import answers, moving_arm

from dense_armor_ros.estimator import InputError
from dense_armor_ros.estimator.intake import Intake
from dense_armor_ros.recordings import open_recording

ARM = moving_arm(5, rate_hz=1)


def joints(*topics):
    return [(topic, s.time, s) for s in ARM for topic in topics or ["/joint_states"]]


def labels(recording):
    return [label for _, label in recording]


@pytest.mark.parametrize(
    ("topics", "chosen"),
    [
        (["/state"], "/state"),
        (["/a/joint_states", "/joint_states"], "/joint_states"),
        (["/a/joint_commands", "/a/joint_states"], "/a/joint_states"),
    ],
)
def test_an_obvious_topic_is_chosen_and_the_others_mentioned(tmp_path, topics, chosen):
    recording = open_recording(write_bag(tmp_path, joints(*topics)))
    assert (recording.topic, recording.count) == (chosen, 5)
    assert all(topic in recording.warnings[0] for topic in topics if topic != chosen)


def test_an_unclear_choice_is_listed_and_left_to_the_user(tmp_path):
    bag = write_bag(tmp_path, joints("/left/joint_states", "/right/joint_states"))
    with pytest.raises(InputError, match="--topic: /left/joint_states, /right/joint_states"):
        open_recording(bag)
    with pytest.raises(InputError, match="on /middle; choose one of /left"):
        open_recording(bag, topic="/middle")
    assert open_recording(bag, topic="right/joint_states").topic == "/right/joint_states"


def test_a_bag_without_joint_states_lists_what_it_has(tmp_path):
    with pytest.raises(InputError, match="no sensor_msgs/JointState topic.*/chatter"):
        open_recording(write_bag(tmp_path, [("/chatter", 1.0, "hello")]))


def test_a_label_holds_until_the_next_whatever_the_order_in_the_file(tmp_path):
    said = [("/truth", 100.5, " Free"), ("/truth", 102.0, "push"), ("/truth", 103.5, "")]
    bag = write_bag(tmp_path, joints() + said)
    assert labels(open_recording(bag, label_topic="/truth")) == [None, "free", "push", "push", None]
    assert not open_recording(bag).labelled
    with pytest.raises(InputError, match="on /label; choose one of /truth"):
        open_recording(bag, label_topic="/label")


@pytest.mark.parametrize(("topic", "taken"), [("/label", True), ("/state_estimator/label", False)])
def test_an_obvious_label_topic_is_taken_but_never_the_nodes_output(tmp_path, topic, taken):
    recording = open_recording(write_bag(tmp_path, [(topic, 99.0, "free"), *joints()]))
    assert recording.labelled == taken
    assert any(f"labels from {topic}" in warning for warning in recording.warnings) == taken


def test_a_bad_label_names_its_topic(tmp_path):
    with pytest.raises(InputError, match="/label: label 'a,b' contains a comma"):
        open_recording(write_bag(tmp_path, [("/label", 99.0, "a,b"), *joints()]))


def test_each_arm_gets_the_payload_of_its_own_namespace(tmp_path):
    held = [("/left/estimator/payload", 101.5, "cup"), ("/right/estimator/payload", 99.0, "saw")]
    bag = write_bag(tmp_path, held + joints("/left/joint_states", "/right/joint_states"))
    payloads = [s.payload for s, _ in open_recording(bag, topic="/left/joint_states")]
    assert payloads == [None, None, "cup", "cup", "cup"]


def test_a_message_that_cannot_be_decoded_is_one_skipped_sample(tmp_path):
    messages = joints()
    messages[2] = ("/joint_states", 102.0, b"\x00\x01\x00\x00\xff")
    recording = open_recording(write_bag(tmp_path, messages))
    intake = Intake()
    assert answers(intake, [s for s, _ in recording])[2].time == 102.0
    assert (intake.accepted, intake.skipped.total()) == (4, 1)
    assert "cannot be decoded" in recording.warnings[0]


def test_intervals_follow_the_bags_own_clock_when_stamps_are_zero(tmp_path):
    bag = write_bag(tmp_path, [("/joint_states", s.time, replace(s, time=0.0)) for s in ARM])
    (tmp_path / "labels.csv").write_text("start,end,label\n1,3,contact\n")
    recording = open_recording(bag, labels=tmp_path / "labels.csv")
    assert labels(recording) == ["free", "contact", "contact", "free", "free"]


def test_a_label_that_is_stored_late_still_ends_the_one_before_it(tmp_path):
    said = [("/label", 99.5, "free"), ("/label", 102.5, "free"), ("/label", 101.9, "push")]
    recording = open_recording(write_bag(tmp_path, said + joints()))
    assert labels(recording) == ["free", "free", "push", "free", "free"]


def test_names_that_differ_only_in_normalisation_are_one(tmp_path):
    spellings = [(99.0, "caf\u00e9"), (102.0, "cafe\u0301")]
    said = [(topic, *one) for one in spellings for topic in ("/label", "/payload")]
    recording = open_recording(write_bag(tmp_path, said + joints()))
    assert {(s.payload, label) for s, label in recording} == {("caf\u00e9", "caf\u00e9")}
