import numpy as np
import pytest
from support.touched import EXTERNAL, run, write_efforts

RATE_HZ = 25


def trained(tmp_path, capsys, seconds, knocks=(), label=None, free=None, options=()):
    """What `train` says of noise with a knock of 0.4 s at each of these times."""
    time = np.arange(seconds * RATE_HZ) / RATE_HZ
    effort = 0.1 * np.random.default_rng(0).standard_normal((len(time), 3))
    knocked = np.zeros(len(time), bool)
    for start in knocks:
        knocked |= (time >= start) & (time < start + 0.4)
    effort[knocked, 0] += 5.0
    labels = [label if touched else free for touched in knocked]
    recording = write_efforts(tmp_path / "r.csv", time, effort, labels)
    assert run("train", recording, "-o", tmp_path / "m.npz", *EXTERNAL, *options) == 0
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
def test_without_labels_held_out_alarms_are_false_and_it_says_so(tmp_path, capsys):
    # Two knocks lie in the last 72 s, and 2 in 72 s are 100 an hour.
    said = trained(tmp_path, capsys, 216, knocks=(50, 160, 190))
    assert "2 false alarms in 72.0 s" in said and "assumes that nothing touched" in said
    assert "about 100 an hour, and at most 31" in said.rpartition("False stops to expect")[2]


@pytest.mark.slow
def test_labelled_touches_are_found_and_a_clean_test_gives_only_a_bound(tmp_path, capsys):
    said = trained(tmp_path, capsys, 216, (160, 190), "contact", "free", ["--no-labels"])
    assert "0 false alarms" in said and "detected 2 of 2 events" in said
    # 3 in the 71 s of free time
    assert "at most 15" in said and "about" not in said and "assumes" not in said


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [3, 30])
def test_a_short_input_gives_a_model_but_no_rate(tmp_path, capsys, seconds):
    said = trained(tmp_path, capsys, seconds)
    assert "too short to know" in said and "an hour" not in said
    assert (tmp_path / "m.npz").exists()


def test_the_forecast_can_be_skipped(tmp_path, capsys):
    assert "false" not in trained(tmp_path, capsys, 5, options=["--no-forecast"])
