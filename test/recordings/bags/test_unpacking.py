import sqlite3
from contextlib import closing

import pytest
from support.stored import contents, write_bag
from support.streams import moving_arm

from dense_armor_ros.recordings import open_recording
from dense_armor_ros.recordings.bags.stream import zstd

BLOCK = 128 * 1024


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """The bytes and the samples of an SQLite file that is a whole number of blocks long."""
    samples = [("/joint_states", s.time, s) for s in moving_arm(12, rate_hz=64)]
    path = write_bag(tmp_path_factory.mktemp("bag"), samples) / "run.db3"
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        while path.stat().st_size % BLOCK:
            connection.execute(f"CREATE TABLE padding_{path.stat().st_size} (a)")
    return path.read_bytes(), contents(open_recording(path))


def as_rosbag2_packs(compressor, data):
    """Only a short read ends the frame."""
    blocks = (data[i : i + BLOCK] for i in range(0, len(data), BLOCK))
    return b"".join(
        compressor.compress(
            one, compressor.CONTINUE if len(one) == BLOCK else compressor.FLUSH_FRAME
        )
        for one in blocks
    )


def test_a_whole_file_in_a_frame_that_is_not_ended_is_not_called_cut_off(tmp_path, database):
    data, samples = database
    packed = as_rosbag2_packs(zstd.ZstdCompressor(1), data)
    with pytest.raises(zstd.ZstdError):
        zstd.decompress(packed)
    (tmp_path / "run_0.db3.zstd").write_bytes(packed)
    recording = open_recording(tmp_path)
    assert contents(recording) == samples and not recording.warnings


def test_the_next_file_may_go_on_with_that_frame(tmp_path, database):
    compressor = zstd.ZstdCompressor(1)
    for i, data in enumerate([database[0], database[0] + bytes(4096), database[0]]):
        (tmp_path / f"run_{i}.db3.zstd").write_bytes(as_rosbag2_packs(compressor, data))
    recording = open_recording(tmp_path)
    assert recording.count == 3 * len(database[1]) and not recording.warnings


@pytest.mark.parametrize("missing", [BLOCK, 100])
def test_a_file_that_lacks_its_end_is_called_cut_off(tmp_path, database, missing):
    packed = as_rosbag2_packs(zstd.ZstdCompressor(1), database[0][:-missing])
    (tmp_path / "run_0.db3.zstd").write_bytes(packed)
    assert "cut off" in open_recording(tmp_path).warnings[0]


def test_a_file_may_hold_several_frames(tmp_path, database):
    data, samples = database
    frames = zstd.compress(data[:1000]) + zstd.compress(data[1000:])
    (tmp_path / "run_0.db3.zstd").write_bytes(frames)
    assert contents(open_recording(tmp_path)) == samples
