import math

import numpy as np
import pytest
from support.stored import write_bag
from support.touched import (
    EXTERNAL,
    JOINTS,
    evaluate_json,
    read_rows,
    run,
    write_efforts,
    write_touched,
)

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.learners import OnlineGaussianNB
from dense_armor_ros.recordings import open_recording
from tools.published_streams import drift_stream

RAW = ("--set", "features.type=raw", "--set", "classifier.type=naive_bayes")
RAW += ("--set", "decision.filter=none", "--learn")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    training = write_touched(folder / "training.csv", seed=1)
    assert run("train", training, "-o", folder / "model.npz", *EXTERNAL) == 0
    return write_touched(folder / "test.csv", seed=2, seconds=18), folder / "model.npz"


def steps(path, labels):
    """100 Hz, with efforts that tell the labels apart."""
    levels = {label: 10.0 * (i + 1) for i, label in enumerate(dict.fromkeys(labels))}
    noise = np.random.default_rng(0).standard_normal((len(labels), 3))
    efforts = noise + [[levels[label]] for label in labels]
    return write_efforts(path, np.arange(len(labels)) / 100, efforts, labels)


@pytest.mark.slow
def test_a_trained_model_finds_the_pushes_and_the_baseline_stands_beside_it(files, capsys):
    recording, model = files
    result = evaluate_json(capsys, recording, "--model", model)
    total = result["total"]
    assert (total["samples"], total["events"], total["events_detected"]) == (900, 4, 4)
    assert total["free_minutes"] == pytest.approx(14 / 60)
    assert total["baselines"]["fixed_threshold"]["events_detected"] == 4
    assert result["recordings"] == [{"path": str(recording), **total}]
    assert run("evaluate", recording, "--model", model) == 0
    output = capsys.readouterr()
    assert "detected 4 of 4 events" in output.out and "Fixed threshold" in output.out
    assert output.err == ""


@pytest.mark.slow
def test_predictions_are_the_estimators_own_to_the_last_bit_with_labels_hidden(files, tmp_path):
    recording, model = files
    assert run("evaluate", recording, "--model", model, "--predictions", tmp_path / "p.csv") == 0
    estimator = StateEstimator.load(model)
    expected = [estimator.update(sample) for sample, _ in open_recording(recording)]
    rows = read_rows(tmp_path / "p.csv")
    assert list(rows[0])[:5] == ["time", "label", "status", "drift", "p_free"]
    assert [(float(r["time"]), r["label"], float(r["p_contact"])) for r in rows] == [
        (e.time, e.label, e.probabilities["contact"]) for e in expected
    ]


def test_a_late_class_has_its_own_column_from_the_first_row(tmp_path):
    recording = steps(tmp_path / "r.csv", ["free"] * 30 + ["wipe"] * 30 + ["contact"] * 30)
    assert run("evaluate", recording, *RAW, "--predictions", tmp_path / "p.csv") == 0
    rows, learner = read_rows(tmp_path / "p.csv"), OnlineGaussianNB()
    assert list(rows[0])[4:] == ["p_free", "p_wipe", "p_contact", "expected"]
    for row, (sample, label) in zip(rows, open_recording(recording), strict=True):
        expected = learner.predict_proba_one(np.array(sample.effort))
        for name in ("free", "wipe", "contact"):
            assert float(row[f"p_{name}"]) == expected.get(name, 0.0)
        learner.learn_one(np.array(sample.effort), label)


def test_predictions_give_the_published_accuracy_of_naive_bayes_on_the_drift_stream(tmp_path):
    efforts, labels = drift_stream()
    recording = write_efforts(tmp_path / "r.csv", np.arange(6000) / 100, efforts, labels, "abcd")
    assert run("evaluate", recording, *RAW, "--predictions", tmp_path / "p.csv") == 0
    right = np.array([row["label"] for row in read_rows(tmp_path / "p.csv")]) == labels
    windows = [right[500:3000], right[3000:3200], right[5000:5900]]
    assert [round(window.mean(), 3) for window in windows] == [0.952, 0.480, 0.879]


def test_a_label_that_looks_like_a_formula_stays_text(tmp_path):
    recording = steps(tmp_path / "r.csv", ["free"] * 20 + ['=SUM("a")'] * 20 + ["-1"] * 20)
    assert run("evaluate", recording, *RAW, "--predictions", tmp_path / "p.csv") == 0
    rows = read_rows(tmp_path / "p.csv")
    assert (rows[39]["label"], rows[59]["label"]) == ('\'=SUM("a")', "-1")
    assert 'p_=SUM("a")' in rows[0]


def test_skipped_samples_keep_their_row_and_are_explained(tmp_path, capsys):
    efforts = np.random.default_rng(0).standard_normal((300, 3))
    efforts[250], efforts[260:262] = math.nan, 0.0
    recording = write_efforts(tmp_path / "r.csv", np.arange(300) / 100, efforts, ["free"] * 300)
    result = evaluate_json(capsys, recording, *RAW, "--predictions", tmp_path / "p.csv")
    rows = read_rows(tmp_path / "p.csv")
    assert len(rows) == 300
    assert [i for i, row in enumerate(rows) if row["status"] == "no_data"] == [250, 260, 261]
    assert result["total"]["no_data_samples"] == 3
    assert any("skipped 2" in text and "exactly zero" in text for text in result["warnings"])


@pytest.mark.parametrize(("delay", "late_by"), [(0, 1), (0.2, 21)])
def test_estimator_and_repeat_baseline_get_a_label_only_after_its_delay(
    tmp_path, capsys, delay, late_by
):
    recording = steps(tmp_path / "r.csv", ["free"] * 50 + ["contact"] * 50)
    output = tmp_path / "p.csv"
    result = evaluate_json(capsys, recording, *RAW, "--label-delay", delay, "--predictions", output)
    labels = [row["label"] for row in read_rows(output)]
    assert labels.index("free") == late_by
    assert "contact" not in labels[: 50 + late_by] and labels[-1] == "contact"
    repeated = result["total"]["baselines"]["repeat_last_label"]
    assert repeated["accuracy"] == pytest.approx(1 - 2 * late_by / 100)


def test_a_share_of_the_labels_is_taught_and_always_the_same_ones(tmp_path, capsys):
    recording = steps(tmp_path / "r.csv", (["free"] * 10 + ["contact"] * 10) * 50)
    totals = [
        evaluate_json(capsys, recording, *RAW, "--label-share", share)["total"]
        for share in (0, 0.2, 0.2)
    ]
    assert totals[0]["labels"] == {"unknown": 1000}
    assert totals[1] == totals[2]
    # A run of ten is answered wrongly until its first label: (1 - 0.8^10) / 0.2 = 4.5 samples.
    assert 0.5 < totals[1]["baselines"]["repeat_last_label"]["accuracy"] < 0.7


def test_several_recordings_go_through_one_estimator(tmp_path, capsys):
    first = steps(tmp_path / "a.csv", ["free"] * 30 + ["contact"] * 30)
    result = evaluate_json(capsys, first, first, *RAW)
    assert [one["labels"].get("unknown", 0) for one in result["recordings"]] == [1, 0]
    assert (result["total"]["events"], result["total"]["samples"]) == (2, 120)


@pytest.mark.slow
def test_without_labels_alarms_are_counted_and_an_intervals_file_adds_scores(
    files, tmp_path, capsys
):
    recording = write_touched(tmp_path / "r.csv", seconds=12, label=None)
    total = evaluate_json(capsys, recording, "--model", files[1])["total"]
    assert (total["events"], total["balanced_accuracy"], total["baselines"]) == (0, None, {})
    assert total["alarms"] >= 2
    (tmp_path / "l.csv").write_text("start,end,label\n0,7,free\n7,8,contact\n")
    result = evaluate_json(capsys, recording, "--model", files[1], "--labels", tmp_path / "l.csv")
    assert (result["total"]["events"], result["total"]["events_detected"]) == (1, 1)


@pytest.mark.slow
def test_set_overrides_the_file_which_overrides_the_model(files, tmp_path, capsys):
    (tmp_path / "p.yaml").write_text(
        "/**:\n  ros__parameters:\n    contact.threshold: 5.0\n    collision.threshold: 6.0\n"
    )
    given = ("--set", "contact.threshold=7", "--params", tmp_path / "p.yaml")
    used = evaluate_json(capsys, files[0], "--model", files[1], *given)["parameters"]
    names = ("contact.threshold", "collision.threshold", "features.type")
    assert [used[name] for name in names] == [7, 6, "external"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.csv", "absent.csv"),
        ("good.csv absent.csv", "absent.csv"),
        ("zero.csv", "exactly zero"),
        ("other.csv --model model.npz", "joints differ"),
        ("good.csv other.csv", "joints differ"),
        ("good.csv --model cut.npz", "cut.npz"),
        ("good.csv --model absent.npz", "absent.npz"),
        ("good.csv --set contact.treshold=3", "did you mean 'contact.threshold'"),
        ("good.csv --model model.npz --set lvq.metric=global", "lvq.metric"),
        ("good.csv --label-delay 1", "need --learn"),
        ("good.csv --learn --label-delay 4000", "learning.history_s"),
        ("good.csv good.csv --labels good.csv", "one for each"),
        ("good.csv --report nowhere/r.html", "cannot write"),
        ("good.csv --report .", "not a regular file"),
        ("good.csv --report ./good.csv", "is an input"),
        ("good.csv --report link.csv", "is an input"),
        ("good.csv --model model.npz --report model.npz", "is an input"),
        ("good.csv --report out.csv", "two outputs"),
        ("numbered.csv", "limit of 64"),
    ],
)
def test_bad_input_gives_status_2_with_the_cause_and_changes_no_file(
    files, tmp_path, monkeypatch, capsys, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    write_touched("good.csv", seconds=3)
    write_touched("other.csv", seconds=3, joints=("a", "b", "c"))
    write_efforts("zero.csv", range(9), np.zeros((9, len(JOINTS))), [""] * 9)
    steps("numbered.csv", [f"n{i}" for i in range(100)])
    (tmp_path / "link.csv").symlink_to("good.csv")
    (tmp_path / "model.npz").write_bytes(files[1].read_bytes())
    (tmp_path / "cut.npz").write_bytes(files[1].read_bytes()[:-500])
    (tmp_path / "out.csv").write_text("earlier results")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run("evaluate", *arguments.split(), *EXTERNAL, "--predictions", "out.csv") == 2
    output = capsys.readouterr()
    assert cause in output.err and output.out == ""
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bag", "outcome"),
    [
        ("ur3_hw_ros2", 3436),
        ("panda_ros2", 727),
        ("rover_arm_sim_mcap", 1866),
        ("panda_clock_offset", 1787),
        ("hebi", 1089),
        ("ur3_sim_ros2", "exactly zero"),
        ("fetch", "effort array is empty"),
        ("mico", "beyond the limit"),
    ],
)
def test_real_bags_are_replayed_or_refused_with_the_cause(real_data, capsys, bag, outcome):
    if isinstance(outcome, str):
        assert run("evaluate", real_data / "bags" / bag) == 2
        assert outcome in capsys.readouterr().err
    else:
        total = evaluate_json(capsys, real_data / "bags" / bag)["total"]
        assert total["samples"] + total["ignored_samples"] == outcome


def test_a_cold_start_says_what_the_settings_cannot_do(tmp_path, capsys):
    recording = steps(tmp_path / "r.csv", ["free"] * 30)
    settings = ("--set", "features.type=raw", "--set", "model_path=arm.npz")
    assert run("evaluate", recording, *settings) == 0
    warnings = capsys.readouterr().err
    assert "to start from arm.npz, add --model" in warnings and "add --learn" in warnings
    assert run("evaluate", recording, *RAW) == 0
    assert capsys.readouterr().err == ""


def test_a_presets_topic_is_pointed_out_when_another_is_read(tmp_path, capsys):
    samples = [JointSample(1 + i / 100, ["a"], [1.0 + i], [0.1 + i / 100]) for i in range(50)]
    topics = ("/joint_states", "/fr3/broadcaster/measured")
    bag = write_bag(tmp_path, [(topic, one.time, one) for one in samples for topic in topics])
    assert run("evaluate", bag, "--set", "input.topic=broadcaster/measured") == 0
    assert "add --topic /fr3/broadcaster/measured" in capsys.readouterr().err
    assert run("evaluate", bag, "--set", "input.topic=joint_states") == 0
    assert "add --topic" not in capsys.readouterr().err
