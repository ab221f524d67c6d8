import gc
import shutil
import sqlite3
import tempfile
from contextlib import closing
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from support.stored import BAG_FORMS, as_messages, contents, write_bag
from support.streams import moving_arm

from dense_armor_ros.estimator import InputError
from dense_armor_ros.recordings import open_recording


def messages(seconds=2):
    return as_messages([(sample, None) for sample in moving_arm(seconds, rate_hz=64)])


def storage_file(bag):
    return bag if bag.is_file() else max(bag.glob("run*"))


@pytest.mark.parametrize("form", ["sqlite", "mcap", "sqlite_zstd_file", "sqlite_zstd_message"])
def test_a_bag_may_be_named_by_any_of_its_files(tmp_path, form):
    bag = write_bag(tmp_path, messages(), form)
    whole = contents(open_recording(bag))
    assert contents(open_recording(storage_file(bag))) == whole
    assert contents(open_recording(bag / "metadata.yaml")) == whole


@pytest.mark.slow
@pytest.mark.parametrize("form", ["sqlite_zstd_message", "mcap_zstd_file", "split"])
@pytest.mark.parametrize("metadata", [None, "", "{ not yaml", "rosbag2_bagfile_information: 12"])
def test_metadata_may_be_absent_or_unreadable(tmp_path, form, metadata):
    bag = write_bag(tmp_path, messages(), form)
    (bag / "metadata.yaml").unlink()
    if metadata is not None:
        (bag / "metadata.yaml").write_text(metadata)
    assert [s.time for s, _ in open_recording(bag)] == [100 + i / 64 for i in range(128)]


@pytest.mark.slow
@pytest.mark.parametrize("form", [form for form in BAG_FORMS if form != "split"])
def test_what_is_left_of_a_cut_off_bag_is_used_with_a_warning(tmp_path, form):
    bag = write_bag(tmp_path, messages(30), form)
    whole = contents(open_recording(bag))
    file = storage_file(bag)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 7 // 10])
    recording = open_recording(bag)
    left = contents(recording)
    assert len(whole) / 2 < len(left) < len(whole) and left == whole[: len(left)]
    assert recording.count == len(left)
    assert sum(f"{file}: cut off" in warning for warning in recording.warnings) == 1


@pytest.mark.slow
@pytest.mark.parametrize("form", BAG_FORMS)
def test_messages_written_out_of_order_are_read_in_the_order_of_receipt(tmp_path, form):
    random = Random(0)
    written = sorted(messages(), key=lambda message: message[1] + random.uniform(0, 0.3))
    recording = open_recording(write_bag(tmp_path, written, form), own_labels=False)
    for _ in range(2):
        assert [s.time for s, _ in recording] == [100 + i / 64 for i in range(128)]
    assert not recording.warnings


@pytest.mark.parametrize(
    "stored",
    [
        lambda m: m[::-1],
        lambda m: Random(0).sample(m, len(m)),
        lambda m: m[200:] + m[:200],
        lambda m: m[::2] + m[1::2],
        lambda m: m[:60] + m[120:300] + m[60:120] + m[300:],
        lambda m: m[:10] + m[11:] + m[10:11],
    ],
    ids=["reversed", "shuffled", "halves", "interleaved", "late burst", "late message"],
)
def test_pieces_of_one_recording_are_sorted_however_far_apart(tmp_path, stored):
    recording = open_recording(write_bag(tmp_path, stored(messages(6)), "mcap"), own_labels=False)
    assert [s.time for s, _ in recording] == [100 + i / 64 for i in range(384)]
    assert "goes back by" in recording.warnings[0]


def test_the_stretches_around_a_clock_that_was_set_back_are_not_mixed(tmp_path):
    received = moving_arm(5) + moving_arm(5, start=102.005)
    written = [("/joint_states", s.time, s) for s in received]
    written[700], written[703] = written[703], written[700]
    recording = open_recording(write_bag(tmp_path, written))
    assert [s.time for s, _ in recording] == pytest.approx([s.time for s in received])
    assert "clock was set back" in recording.warnings[0]


def test_a_ros1_bag_that_was_never_closed_is_read(tmp_path):
    bag = write_bag(tmp_path, messages(), "ros1")
    data = bag.read_bytes()
    at = data.index(b"index_pos=") + len(b"index_pos=")
    index = int.from_bytes(data[at : at + 8], "little")
    active = tmp_path / "run.bag.active"
    active.write_bytes(data[:at] + bytes(8) + data[at + 8 : index])
    assert contents(open_recording(active)) == contents(open_recording(bag))


def test_messages_still_in_the_write_ahead_log_are_read_and_the_files_left_alone(tmp_path):
    bag = write_bag(tmp_path, messages())
    with closing(sqlite3.connect(bag / "run.db3")) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute(
            "INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT topic_id, timestamp, data FROM messages"
        )
        recorder.commit()
        crashed = shutil.copytree(bag, tmp_path / "crashed #1?")
    before = {file: file.read_bytes() for file in crashed.iterdir()}
    assert len(contents(open_recording(crashed))) == 256
    assert {file: file.read_bytes() for file in crashed.iterdir()} == before


def test_custom_types_without_definitions_do_not_matter(tmp_path):
    bag = write_bag(tmp_path, messages())
    with closing(sqlite3.connect(bag / "run.db3")) as database:
        database.executescript(
            "INSERT INTO topics VALUES (9, '/secret', 'acme/msg/Secret', 'cdr', '', '');"
            "INSERT INTO message_definitions VALUES (9, 'acme/msg/Secret', 'unknown', '', '');"
            "INSERT INTO messages VALUES (NULL, 9, 5, x'ff');"
        )
    recording = open_recording(bag)
    assert len(contents(recording)) == 128
    assert "acme/msg/Secret" in [topic.type for topic in recording.topics]


def test_a_missing_or_empty_part_of_a_split_bag_is_a_warning(tmp_path):
    bag = write_bag(tmp_path, messages(), "split")
    (bag / "run_3.db3").unlink()
    (bag / "run_11.db3").write_bytes(b"")
    recording = open_recording(bag)
    assert 100 < len(contents(recording)) < 128
    assert "run_3.db3 is missing" in recording.warnings[0]
    assert "run_11.db3: empty" in recording.warnings[1]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "not a bag"),
        ({"a.mcap": b""}, "a.mcap: empty"),
        ({"a.db3": b"hello"}, "not an SQLite, MCAP or ROS 1 bag"),
        ({"a.mcap": b"\x89MCAP0\r\n"}, "no messages, and is cut off"),
        ({"a.bag": b"", "b.bag": b""}, "several recordings; name one of a.bag, b.bag"),
    ],
)
def test_a_folder_that_is_no_bag_says_why(tmp_path, files, cause):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        open_recording(tmp_path)


def test_unpacked_files_go_with_the_recording(tmp_path, monkeypatch):
    bag = write_bag(tmp_path, messages(), "sqlite_zstd_file")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    recording = open_recording(bag)
    assert list(tmp_path.glob("dense-armor-ros-*"))
    del recording
    gc.collect()
    assert not list(tmp_path.glob("dense-armor-ros-*"))


@pytest.fixture(scope="module", params=["sqlite", "mcap", "mcap_zstd_chunk", "ros1", "ros1_lz4"])
def small_file(request, tmp_path_factory):
    return storage_file(write_bag(tmp_path_factory.mktemp("bag"), messages(0.2), request.param))


@given(st.integers(0, 2**32))
def test_damage_gives_a_warning_or_an_input_error_and_never_a_crash(small_file, seed):
    random = Random(seed)
    data = bytearray(small_file.read_bytes())
    for _ in range(8):
        data[random.randrange(len(data))] = random.randrange(256)
    damaged = small_file.with_stem("damaged")
    damaged.write_bytes(data)
    try:
        recording = open_recording(damaged)
    except InputError as error:
        assert str(damaged) in str(error)
    else:
        assert len(contents(recording)) == recording.count or recording.warnings


@pytest.mark.parametrize(
    "name", ["ur3_hw_ros2", "rover_arm_sim_mcap", "hebi", "panda_clock_offset"]
)
def test_real_bags_give_what_the_rosbags_reader_gives(real_data, name):
    folder = real_data / "bags" / name
    recording = open_recording(folder)
    paths = list(folder.glob("*.bag")) or [folder]
    with AnyReader(paths, default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
        expected = [
            (time / 10**9, reader.deserialize(data, connection.msgtype).effort.tolist())
            for connection, time, data in reader.messages(
                reader.topics[recording.topic].connections
            )
        ]
    assert [(s.receipt_time, s.effort) for s, _ in recording] == expected
