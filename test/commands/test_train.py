import numpy as np
import pytest
from support.touched import EXTERNAL, evaluate_json, run, write_efforts, write_touched

from dense_armor_ros.estimator import StateEstimator


@pytest.mark.slow
def test_labels_are_used_unless_told_not_to(tmp_path):
    recording = write_touched(tmp_path / "r.csv", seconds=15, label="wipe")
    assert run("train", recording, "-o", tmp_path / "with.npz", *EXTERNAL) == 0
    assert run("train", recording, "-o", tmp_path / "without.npz", "--no-labels", *EXTERNAL) == 0
    assert "wipe" in StateEstimator.load(tmp_path / "with.npz").classes
    assert "wipe" not in StateEstimator.load(tmp_path / "without.npz").classes


def test_a_recording_that_is_too_short_is_named_and_leaves_no_model(tmp_path, capsys):
    recording = write_touched(tmp_path / "short.csv", seconds=0.2)
    assert run("train", recording, "-o", tmp_path / "m.npz", *EXTERNAL) == 2
    assert "short.csv" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [recording]


def test_efforts_without_positions_point_to_the_other_feature_types(tmp_path, capsys):
    assert run("train", write_touched(tmp_path / "r.csv", seconds=3), "-o", tmp_path / "m") == 2
    assert "features.type" in capsys.readouterr().err


def test_the_model_may_not_replace_a_recording(tmp_path, capsys):
    recording = write_touched(tmp_path / "r.csv", seconds=3)
    before = recording.read_bytes()
    assert run("train", recording, "-o", recording, *EXTERNAL) == 2
    assert "is an input" in capsys.readouterr().err and recording.read_bytes() == before


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ur3_hw_ros2", "panda_ros2", "panda_clock_offset", "hebi"])
def test_a_model_of_a_real_untouched_bag_calls_it_free(real_data, tmp_path, capsys, name):
    bag = real_data / "bags" / name
    assert run("train", bag, "-o", tmp_path / "m.npz", "--no-forecast") == 0
    total = evaluate_json(capsys, bag, "--model", tmp_path / "m.npz")["total"]
    assert total["labels"]["free"] >= 0.9 * total["samples"]


@pytest.mark.parametrize("command", [("train", "-o"), ("evaluate", "--predictions")])
def test_efforts_that_never_change_are_refused(tmp_path, capsys, command):
    times = np.arange(400) / 100
    recording = tmp_path / "r.csv"
    rows = np.column_stack([times, np.sin(times), np.full(400, 1.5)])
    np.savetxt(recording, rows, delimiter=",", header="time,a/position,a/effort", comments="")
    assert run(command[0], recording, command[1], tmp_path / "out") == 2
    assert "no effort ever changes" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [recording]


def test_labels_without_free_are_named_as_the_cause(tmp_path, capsys):
    recording = write_touched(tmp_path / "r.csv", seconds=10, label="1", free="0")
    assert run("train", recording, "-o", tmp_path / "m.npz", *EXTERNAL) == 2
    assert "no sample is labelled 'free'" in capsys.readouterr().err


@pytest.mark.slow
def test_skipped_samples_are_counted_once_however_many_passes_read_them(tmp_path, capsys):
    efforts = np.random.default_rng(0).standard_normal((600, 3))
    efforts[300:307] = 0.0
    recording = write_efforts(tmp_path / "r.csv", np.arange(600) / 100, efforts, ["free"] * 600)
    assert run("train", recording, "-o", tmp_path / "m.npz", *EXTERNAL) == 0
    assert "skipped 7 of the samples: every effort is exactly zero" in capsys.readouterr().err


def test_times_that_a_spreadsheet_rounded_are_named_as_the_cause(tmp_path, capsys):
    efforts = np.random.default_rng(0).standard_normal((600, 3))
    recording = write_efforts(tmp_path / "r.csv", [1.7e9] * 600, efforts, ["free"] * 600)
    assert run("train", recording, "-o", tmp_path / "m.npz", *EXTERNAL) == 2
    assert "the time stands still" in capsys.readouterr().err
