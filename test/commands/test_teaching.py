"""Marks as the truth: teaching them, taking them away, and finding alike incidents."""

import json
import shutil

import pytest
from support.arms import Answers, same
from support.once import made_once
from support.recorded import Recorded
from support.taught import gripper, gripper_file, outcomes
from support.touched import evaluate_json, read_rows, run

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.storage.snapshot import without_classifier
from dense_armor_ros.incidents.folder import IncidentFolder
from tools.teaching.tasks import grasps, write_csv

pytestmark = pytest.mark.slow


def untaught():
    snapshot = without_classifier(gripper().snapshot()) | {"classes": []}
    return StateEstimator.from_snapshot(snapshot, {"learning.enabled": False})


def cell():
    """Each cycle's outcome is followed by a push."""
    return grasps(6, seed=7, pushed=True)


@pytest.fixture
def folder(tmp_path):
    made = made_once("grasps", lambda path: Recorded(untaught(), cell(), str(path)))
    return shutil.copytree(made, tmp_path / "incidents")


@pytest.fixture
def model(tmp_path):
    untaught().save(tmp_path / "arm.npz")
    return tmp_path / "arm.npz"


def truths(folder):
    labels = cell().labels
    return {one.id: labels[round(100 * one.peak_time)] for one in IncidentFolder(folder).read([])}


def mark(folder, marks, *flags):
    assert run("incidents", folder, *flags, *(f"--label={id}={x}" for id, x in marks.items())) == 0


def teach(capsys, folder, model):
    capsys.readouterr()
    assert run("train", folder, "--model", model, "-o", model) == 0
    return capsys.readouterr().out


def test_taking_a_free_mark_away_gives_back_the_very_model_from_before(folder, model, capsys):
    before, push = StateEstimator.load(model).snapshot(), list(truths(folder))[1]
    assert run("incidents", folder, "--label", f"{push}=free") == 2
    assert "--confirm" in capsys.readouterr().err
    mark(folder, {push: "free"}, "--confirm")
    assert f"{push} (free): contact -> free" in teach(capsys, folder, model)
    assert outcomes(Answers(StateEstimator.load(model), cell()))[1].labels == []
    assert "No mark was taught" in teach(capsys, folder, model)
    assert same(StateEstimator.load(model.with_name("arm.previous.npz")).snapshot(), before)

    mark(folder, {push: ""})
    assert f"{push} (no mark): free -> contact" in teach(capsys, folder, model)
    assert same(StateEstimator.load(model).snapshot(), before)


def test_another_model_that_is_written_over_is_kept_though_no_mark_is_new(folder, model, capsys):
    mark(folder, {next(iter(truths(folder))): "contact"})
    other = shutil.copy(model, model.with_name("other.npz"))
    before = other.read_bytes()
    teach(capsys, folder, model)
    assert run("train", folder, "--model", model, "-o", other) == 0
    assert model.with_name("other.previous.npz").read_bytes() == before


def test_the_previous_model_is_not_written_over_while_it_is_the_input(folder, model, capsys):
    previous = shutil.copy(model, model.with_name("arm.previous.npz"))
    mark(folder, {next(iter(truths(folder))): "contact"})
    assert run("train", folder, "--model", previous, "-o", model) == 2
    assert "rename it first" in capsys.readouterr().err


def test_marks_teach_classes_which_the_log_and_inspect_then_name(folder, model, capsys):
    marks = {id: truth for id, truth in truths(folder).items() if truth != "contact"}
    mark(folder, marks, "--new-class")
    assert "Answers changed: 6 of 6" in teach(capsys, folder, model)
    recorded = Recorded(StateEstimator.load(model), test := grasps(2, seed=8))
    for incident, line in zip(recorded.published, recorded.lines, strict=True):
        truth = test.labels[round(100 * incident.peak_time)]
        assert incident.label == truth
        assert any(
            f"nearest labelled: {truth} ({id})" in line for id in marks if marks[id] == truth
        )
    assert len(recorded.lines) == 2

    assert run("inspect", model, "--json") == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["marks"] == marks and summary["classes"]["slip"]["events"] == 3
    assert run("inspect", model.rename(model.with_suffix(".bak"))) == 0
    assert "grasp_ok" in capsys.readouterr().out


def test_a_mark_outlives_its_incident_and_a_class_goes_with_its_last_mark(folder, model, capsys):
    first, second, *_ = truths(folder)
    mark(folder, {first: "kept", second: "dropped"}, "--new-class")
    teach(capsys, folder, model)
    for path in folder.glob(f"{first}.*"):
        path.unlink()
    mark(folder, {second: ""})
    teach(capsys, folder, model)
    assert StateEstimator.load(model).classes == ("free", "contact", "collision", "kept")


def test_alike_incidents_are_found_across_folders_and_named_on_the_page(folder, tmp_path, capsys):
    truth, other = truths(folder), tmp_path / "other"
    slips = [id for id in truth if truth[id] == "slip"]
    mark(
        folder,
        {slips[1]: "slip", next(id for id in truth if id not in slips): "contact"},
        "--new-class",
    )
    assert run("incidents", folder, "--report", page := tmp_path / "page.html") == 0
    assert page.read_text().count(f"Nearest labelled: slip ({slips[1]})") >= 2
    other.mkdir()
    for path in folder.glob(f"{slips[2]}.*"):
        path.rename(other / path.name)
    capsys.readouterr()
    assert run("incidents", folder, other, "--like", slips[0], "--json") == 0
    found = json.loads(capsys.readouterr().out)["like"]
    assert {one["id"] for one in found[:2]} == set(slips[1:])
    assert run("incidents", folder, "--like", "nothing") == 2
    assert run("incidents", folder, "--like", slips[0]) == 0
    assert slips[1] in capsys.readouterr().out.splitlines()[2]


def test_a_push_elsewhere_is_unlike_outcomes_that_differ_only_in_their_shape(folder, capsys):
    truth = truths(folder)
    marks = {id: label for id, label in truth.items() if label != "contact"}
    mark(folder, marks, "--new-class")
    for id in list(marks)[:3]:
        capsys.readouterr()
        assert run("incidents", folder, "--like", id, "--json") == 0
        found = [truth[one["id"]] for one in json.loads(capsys.readouterr().out)["like"]]
        assert found[:2] == 2 * [truth[id]] and "contact" not in found[:5]


def test_a_changed_recording_is_named_and_the_model_is_left(folder, model, capsys):
    first, before = next(iter(truths(folder))), model.read_bytes()
    mark(folder, {first: "contact"})
    path = folder / f"{first}.csv"
    text = path.read_text()
    path.write_text(text.replace("joint1/", "other/"))
    assert run("train", folder, "--model", model, "-o", model) == 2
    assert first in capsys.readouterr().err and model.read_bytes() == before
    path.write_text(text.replace(",", ";"))
    assert "Marks taught: 1" in teach(capsys, folder, model)


def test_evaluate_scores_the_classes_and_says_what_was_excused(tmp_path, capsys):
    test = grasps(4, seed=2)
    test.labels = ["slip" if label == "grasp_ok" else label for label in test.labels]
    arguments = [write_csv(test, tmp_path / "test.csv"), "--model", gripper_file()]
    total = evaluate_json(capsys, *arguments)["total"]
    assert (total["events_detected"], total["events_right"], total["event_accuracy"]) == (4, 2, 0.5)
    assert total["event_confusion"] == {"slip": {"slip": 2, "grasp_ok": 2}}
    outputs = "--predictions", tmp_path / "out.csv", "--report", tmp_path / "out.html"
    assert run("evaluate", *arguments, "--set", "classes.harmless=[grasp_ok]", *outputs) == 0
    for text in (capsys.readouterr().out, (tmp_path / "out.html").read_text()):
        assert "2 of 4 events the right class" in text and "Events: true" in text
    rows = read_rows(tmp_path / "out.csv")
    assert {row["expected"] for row in rows if row["label"] == "grasp_ok"} == {"1"}
    assert {row["expected"] for row in rows if row["label"] in ("slip", "free")} == {"0"}
