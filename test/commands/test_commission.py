import json
from dataclasses import replace

import numpy as np
import pytest
from support.arms import trained
from support.described import answers, described, held, model_file, untouched

from dense_armor_ros import cli
from dense_armor_ros.estimator import InputError
from dense_armor_ros.estimator.probing import causes
from dense_armor_ros.offline.commissioning import commission
from tools.analytic_arm import stretch
from tools.simulation.cell import Cell, Touch, simulate
from tools.simulation.files import write_recording

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("commission") / "<b>.csv"
    write_recording(untouched().between(0, 3), path)
    return str(path)


@pytest.fixture(scope="module")
def result():
    return commission(described(), {"program": untouched().between(0, 6)}, 0.0)


def test_the_exit_status_follows_the_worst_force_and_the_report_has_the_map(
    program, tmp_path, capsys
):
    command = ["commission", program, "--model", str(model_file()), "--require-n"]
    assert cli.main([*command, "5", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert list(found)[:4] == ["tool", "shoulder", "upper_arm", "forearm"]
    tool = found["tool"]["moving"]
    assert 5 < tool["median_n"] <= tool["worst_n"] and 0 < tool["delay_ms"] < 310
    assert tool["median_n"] < found["tool"]["standing"]["median_n"]
    assert tool["median_n"] < found["upper_arm"]["moving"]["median_n"]

    report = tmp_path / "map.html"
    assert cli.main([*command, str(tool["worst_n"] + 0.1), "--report", str(report)]) == 0
    said, page = " ".join(capsys.readouterr().out.split()), report.read_text()
    assert "PASS" in said and all("no replacement for a measured" in text for text in (said, page))
    assert page.count("data:image/png") == 2 and "&lt;b&gt;.csv" in page


@pytest.mark.parametrize(("factor", "alarms"), [(0.4, False), (1.3, True)])
def test_a_real_push_at_the_worst_place_alarms_above_the_figure_only(result, factor, alarms):
    place = result.worst_places()[0]
    newtons, direction = factor * place.least["tool"][0], tuple(place.direction)
    push = Touch("push", newtons, place.time - 0.15, "tool", direction=direction)
    run = simulate(Cell(seed=1, minutes=0.15, masses="0", override="1", touches=[push]), True)
    event = next(event for event in run.events if event.kind == "push")
    during = held(run, answers(described(), run), event)
    assert any(e.label != "free" for e, _ in during if e.time < place.time + 0.35) == alarms


def test_joints_that_stand_are_named_as_the_cause(result):
    place = max(result.tested(False), key=lambda place: place.least["tool"][0])
    assert place.cause == causes.FRICTION and place.joints


def test_the_detectors_own_settings_count(result):
    dulled = commission(
        described({"contact.ignore_below_n": 100}), {"": untouched().between(0, 2)}, 100
    )
    assert not dulled.passed and dulled.worst_places()[0].cause == causes.EXCUSED
    assert result.figures("tool", True)["worst_n"] < 100 < dulled.figures("tool", True)["median_n"]


def test_the_pushes_leave_the_replay_as_it_would_have_been():
    pushed, plain, run = described(), described(), untouched()
    commission(pushed, {"": run.between(0, 2)}, 0.0)
    answers(plain, run.between(0, 2))
    for sample, _ in run.between(2, 3):
        assert np.array_equal(pushed.update(sample).residual, plain.update(sample).residual)


def test_a_recording_that_alarms_by_itself_proves_nothing():
    run = untouched().between(0, 4)
    loaded = replace(run, effort=run.effort + np.outer(run.time > 1, [0, 0, 9, 0, 0, 0]))
    found = commission(described(), {"": loaded}, 1000.0)
    assert not found.passed and "untested" in found.verdict()


def test_a_model_without_forces_and_an_arm_that_never_moves_are_refused():
    with pytest.raises(InputError, match="give the robot's with --urdf"):
        commission(trained(), {"": stretch(1)}, 50.0)
    with pytest.raises(InputError, match="still: no motion of the arm"):
        commission(described(), {"still": untouched().between(0, 0.5)}, 50.0)


def test_a_joint_without_a_gain_is_named_where_it_would_feel_the_push():
    estimator = described({"urdf.effort_gains": [], "learning.enabled": False})
    estimator.urdf.observer.reference.scale_std[0] = 1.0
    worst = commission(estimator, {"": untouched().between(0, 3)}, 0.0).worst_places()[0]
    assert worst.cause == causes.NO_GAIN and "shoulder_pan_joint" in worst.joints
