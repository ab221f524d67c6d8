"""The `incidents` command, and `train` on what it marks."""

import json
import shutil

import numpy as np
import pytest
from support.arms import Answers, trained
from support.facts import incident
from support.once import made_once
from support.recorded import Recorded
from support.touched import evaluate_json, run

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.incidents.folder import IncidentFolder
from tools.analytic_arm import stretch

CYCLE_S, SNAG_S = 9, 4.0


def cycle(seed):
    """The same path each time, on which a cable drags at one place, with noise of its own."""
    one = stretch(CYCLE_S, seed=1)
    one.effort += np.random.default_rng(seed).normal(0.0, 0.02, one.effort.shape)
    one.push(SNAG_S, SNAG_S + 0.4, (18.0, 12.0, -9.0), rise_s=0.15, label="free")
    return one


def record(folder):
    """Three cycles, in the last of which somebody pushes."""
    cycles = [cycle(seed) for seed in range(3)]
    cycles[-1].push(6.5, 7.5, (-30.0, 20.0, 15.0))
    samples = [labelled for one in cycles for labelled in one]
    Recorded(trained({"learning.enabled": False}), samples, str(folder))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(made_once("incidents", record), tmp_path / "incidents")


def listed(capsys, folder, *arguments):
    capsys.readouterr()
    assert run("incidents", folder, "--json", *arguments) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.slow
def test_those_that_recur_are_a_group_and_each_is_listed_and_plotted(folder, tmp_path, capsys):
    found = listed(capsys, folder)
    ids = [one["id"] for one in found["incidents"]]
    assert len(ids) == 4 and found["groups"] == {f"group-{ids[0]}": ids[:3]}
    (folder / f"{ids[1]}.csv").write_text("time\n1")
    page = tmp_path / "page.html"
    mark = "--label", f"{ids[3]}=<b>x", "--new-class"
    assert run("incidents", folder, "--report", page, *mark) == 0
    text, html = capsys.readouterr().out, page.read_text()
    assert "3 of them recur, at 1 place" in text.replace("\n", " ")
    assert all(one in text and one in html for one in ids)
    assert html.count("<img") == 3 and f"{ids[1]}.csv is missing, or has been changed" in html
    assert "&lt;b&gt;x" in html and "<b>x" not in html


@pytest.mark.slow
def test_a_mark_labels_the_alarm_alone_and_can_be_taken_away(folder, tmp_path, capsys):
    trained().save(model := tmp_path / "arm.npz")
    push = listed(capsys, folder)["incidents"][-1]
    listed(capsys, folder, "--label", f"{push['id']} = Contact")
    total = evaluate_json(capsys, folder, "--model", model)["total"]
    assert total["labelled_samples"] == round(100 * (push["end"] - push["start"]))
    assert total["events"] == total["events_detected"] == 1
    assert listed(capsys, folder, "--label", f"{push['id']}=")["incidents"][-1] == push


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("nothing=free", "no incident or group"),
        ("ID", "ID=LABEL"),
        ("ID=a,b", "comma"),
        ("ID=fre", "nearly 'free'"),
        ("ID=slip", "add --new-class"),
        ("ID-expected=free", "never learned"),
    ],
)
def test_a_bad_mark_is_refused_and_none_is_written(tmp_path, capsys, assignment, cause):
    IncidentFolder(tmp_path).write_facts(one := incident())
    IncidentFolder(tmp_path).write_facts(expected := incident(expected=True))
    marks = ["--label", f"{one.id}=free", "--label", assignment.replace("ID", one.id)]
    assert run("incidents", tmp_path, *marks) == 2
    assert cause in capsys.readouterr().err
    assert IncidentFolder(tmp_path).read([]) == [expected, one]


def test_an_empty_folder_is_no_error_but_a_missing_one_is(tmp_path, capsys):
    assert run("incidents", tmp_path) == 0
    assert run("incidents", tmp_path / "absent") == 2
    output = capsys.readouterr()
    assert "No incidents" in output.out and "absent: cannot read" in output.err


@pytest.mark.slow
def test_adding_a_folder_without_marks_is_refused_and_leaves_the_model(folder, tmp_path, capsys):
    trained().save(model := tmp_path / "arm.npz")
    before = model.read_bytes()
    assert run("train", folder, "--model", model, "-o", model) == 2
    assert "--label" in capsys.readouterr().err and model.read_bytes() == before


@pytest.mark.slow
def test_a_group_marked_free_no_longer_alarms_and_the_model_keeps_the_rest(
    folder, tmp_path, capsys
):
    trained().save(model := tmp_path / "arm.npz")
    (name,) = listed(capsys, folder)["groups"]
    listed(capsys, folder, "--label", f"{name}=free", "--confirm")
    assert run("train", folder, "--model", model, "-o", model) == 0
    output = capsys.readouterr()
    assert "Left out 1 incident" in output.out and not output.err

    assert Answers(StateEstimator.load(model), cycle(9)).labels() == {"free"}
    hit = cycle(9)
    hit.push(SNAG_S - 0.1, SNAG_S + 0.6, (60.0, 40.0, -30.0))
    assert Answers(StateEstimator.load(model), hit).share("free", SNAG_S, SNAG_S + 0.5) < 0.5
    elsewhere = stretch(12, seed=2)
    for start in (2.0, 6.0, 9.0):
        elsewhere.push(start, start + 1.0)
    score = Answers(StateEstimator.load(model), elsewhere).score()
    assert (score["events_detected"], score["false_alarms"]) == (3, 0)
