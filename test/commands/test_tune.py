import numpy as np
import pytest
from support.touched import EXTERNAL, evaluate_json, run, write_efforts, write_touched

from dense_armor_ros.estimator.parameters import SCHEMA
from dense_armor_ros.estimator.parameters.files import read_parameter_file

pytestmark = pytest.mark.slow


def tuned_and_untuned(tmp_path, capsys, start, goal, labels=(), **recording):
    """Scores on a third recording, with the tuned file and with the threshold `start`."""
    a, b, unseen = (write_touched(tmp_path / f"{s}.csv", s, 24, **recording) for s in range(3))
    given = (*EXTERNAL, "--set", f"contact.threshold={start}")
    output, model = tmp_path / "tuned.yaml", tmp_path / "m.npz"
    assert run("tune", a, b, "-o", output, "--max-false-alarms-per-min", goal, *given) == 0
    assert run("train", a, b, "-o", model, *labels, *given) == 0
    assert read_parameter_file(output)["features.type"] == "external"
    return [
        evaluate_json(capsys, unseen, "--model", model, *params)["total"]
        for params in (("--params", output), ())
    ]


def test_a_dull_threshold_is_lowered_and_detects_sooner_on_unseen_data(tmp_path, capsys):
    tuned, untuned = tuned_and_untuned(tmp_path, capsys, start=24, goal=10)
    assert tuned["events_detected"] == 6 and tuned["false_alarms_per_min"] <= 10
    assert tuned["median_delay_ms"] < untuned["median_delay_ms"]


def test_a_jumpy_threshold_is_raised_until_the_goal_is_met(tmp_path, capsys):
    tuned, untuned = tuned_and_untuned(tmp_path, capsys, 6, 5, ["--no-labels"], force=8, knock=0.7)
    assert untuned["false_alarms_per_min"] > 5 >= tuned["false_alarms_per_min"]
    assert tuned["events_detected"] == 6


def test_too_little_data_to_show_the_goal_changes_nothing_and_says_so(tmp_path, capsys):
    recording = write_touched(tmp_path / "r.csv")
    given = (*EXTERNAL, "--set", "contact.threshold=16", "--max-false-alarms-per-min", 0.1)
    assert run("tune", recording, "-o", tmp_path / "t.yaml", *given) == 0
    assert read_parameter_file(tmp_path / "t.yaml")["contact.threshold"] == 16
    assert "record more" in capsys.readouterr().err


@pytest.mark.parametrize(("label", "cause"), [(None, "no labels"), ("contact", "same samples")])
def test_it_refuses_data_that_cannot_validate_anything(tmp_path, capsys, label, cause):
    a = write_touched(tmp_path / "a.csv", seconds=9, label=label)
    b = write_touched(tmp_path / "b.csv", seed=int(not label), seconds=9, label=label)
    assert run("tune", a, b, "-o", tmp_path / "t.yaml", *EXTERNAL) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "t.yaml").exists()


def test_a_goal_out_of_reach_shows_the_best_setting_and_writes_it_when_asked(tmp_path, capsys):
    # Every 2 s in turn: a faint knock, a push, a faint knock, and a knock harder than the pushes.
    index = np.arange(48 * 25)
    kind = np.where((index % 50 < 10) & (index >= 100), index // 50 % 4, 4)
    effort = 0.1 * np.random.default_rng(0).standard_normal((len(index), 3))
    effort[:, 0] += np.array([0.6, 8.0, 0.6, 9.0, 0.0])[kind]
    labels = np.where(kind == 1, "contact", "free")
    recording = write_efforts(tmp_path / "r.csv", index / 25, effort, labels)
    output = tmp_path / "t.yaml"
    tune = ("tune", recording, "-o", output, *EXTERNAL, "--max-false-alarms-per-hour", 1)

    assert run(*tune) == 0
    said, kept = " ".join(capsys.readouterr().out.split()), read_parameter_file(output)
    assert "--best-effort writes it" in said and "trade-off" in said and "Best found" in said
    assert kept["contact.threshold"] == SCHEMA["contact.threshold"].default

    assert run(*tune, "--best-effort") == 0
    assert "the goal was not reached" in capsys.readouterr().err
    assert run("train", recording, "-o", tmp_path / "m.npz", "--no-labels", *EXTERNAL) == 0
    best, current = (
        evaluate_json(capsys, recording, "--model", tmp_path / "m.npz", *params)["total"]
        for params in (("--params", output), ())
    )
    assert 0 < best["false_alarms"] < current["false_alarms"]
    assert best["events_detected"] == best["events"]
