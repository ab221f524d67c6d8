"""Warm-up, new poses, the model file, and descriptions that do not fit."""

import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.arms import same
from support.described import TEXT, answers, described, model_file, pushed, untouched, urdf_file

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.urdf import joint_fits
from dense_armor_ros.offline.training import train
from tools.simulation.cell import Cell, simulate

pytestmark = pytest.mark.slow


def first_label_s(estimates):
    return next((one.time for one in estimates if one.label != "unknown"), np.inf)


def with_text(text, parameters=None):
    estimator = StateEstimator(parameters)
    estimator.set_urdf(text)
    return estimator


def test_it_is_ready_within_15_s_and_raises_no_alarm_after():
    estimator = with_text(TEXT)
    estimates = answers(estimator, untouched().between(0, 25))
    assert 11 < first_label_s(estimates) <= 15 and estimator.urdf.warnings == []
    assert {one.label for one in estimates} == {"unknown", "free"}


def test_no_answer_depends_on_one_joints_unit_or_sign():
    push, contacts = next(event for event in pushed().events if event.kind == "push"), []
    for factors in (1.0, np.array([1.0, -1000.0, 1.0, 0.01, -1.0, 50.0])):
        seen, part = untouched().between(0, 15), pushed().between(0, push.held[1])
        seen, part = (replace(run, effort=run.effort * factors) for run in (seen, part))
        estimator = train([seen], {"urdf.path": urdf_file()}, use_labels=False)
        contacts.append(answers(estimator, part)[-1].contact)
    assert contacts[1].felt == pytest.approx(contacts[0].felt, abs=2.0)
    assert contacts[0].felt == pytest.approx(part.force[-1], abs=20.0)


def test_training_with_a_description_that_does_not_fit_is_training_without_it(tmp_path):
    (tmp_path / "r.urdf").write_text(WRONG["does not fit the efforts"])
    seen, warnings = [untouched().between(0, 20)], []
    wrong = train(seen, {"urdf.path": tmp_path / "r.urdf"}, False, warnings=warnings)
    assert len(warnings) == 1 and "does not fit" in warnings[0]
    assert same(wrong.snapshot(), train(seen, use_labels=False).snapshot())


def test_a_description_that_is_upside_down_does_not_pass_for_reversed_motors():
    estimator = with_text(TEXT.replace('rpy="0 0 0"', 'rpy="3.1416 0 0"', 1))
    estimates = answers(estimator, simulate(Cell(seed=2, minutes=0.5)))
    assert joint_fits(estimator.urdf)[1].sign != -1 and "mounting" in estimator.urdf.problem
    assert all(one.payload_kg is None for one in estimates[-500:])


def test_one_mass_on_all_links_is_a_placeholder_wherever_their_centres_are():
    estimator = with_text(re.sub(r'mass value="[^"]*"', 'mass value="1"', TEXT))
    answers(estimator, untouched().between(0, 1))
    assert len(estimator.urdf.warnings) == 1 and "placeholder" in estimator.urdf.warnings[0]


@pytest.mark.parametrize(("rigid_s", "learned_s"), [(6, 60), (13, 8)])
def test_with_a_urdf_that_fits_its_own_warm_up_holds_and_shows_its_progress(rigid_s, learned_s):
    estimator = with_text(TEXT, {"urdf.warm_up_s": rigid_s, "learning.warm_up_s": learned_s})
    steps = [(estimator.update(one), estimator.warm_up) for one, _ in untouched().between(0, 19)]
    ready_s = first_label_s(estimate for estimate, _ in steps)
    assert rigid_s < ready_s < 1.4 * rigid_s
    assert steps[0][1] < 0.01 and steps[-1][1] == 1.0
    assert all(share < 1.0 for estimate, share in steps if estimate.time < ready_s - 0.2)
    assert 0.3 < steps[round(50 * ready_s)][1] < 0.8


def test_a_program_that_was_never_seen_is_clear():
    run = simulate(Cell(seed=4, minutes=0.3, masses="0", override="1", program="B"))
    estimates = answers(described(), run)[20:]
    assert np.mean([(one.label, one.status) == ("free", "ok") for one in estimates]) > 0.97


@pytest.mark.parametrize("parameters", [{}, {"payload.max_kg": 3.0}])
def test_a_saved_model_goes_on_identically_without_the_file(parameters, tmp_path):
    (tmp_path / "r.urdf").write_text(TEXT)
    estimator = described({"urdf.path": tmp_path / "r.urdf", **parameters})
    samples = [sample for sample, _ in pushed().between(0, 5)]
    for sample in samples[:215]:
        estimator.update(sample)
    estimator.save(tmp_path / "m.npz")
    (tmp_path / "r.urdf").unlink()
    loaded = StateEstimator.load(tmp_path / "m.npz")
    for sample in samples[215:]:
        ours, theirs = estimator.update(sample), loaded.update(sample)
        assert (ours.label, ours.contact_score) == (theirs.label, theirs.contact_score)
    assert ours.sensitivity_n == theirs.sensitivity_n > 0


def test_without_pinocchio_a_model_with_a_urdf_still_detects(monkeypatch):
    path = model_file()
    monkeypatch.setitem(sys.modules, "pinocchio", None)
    estimator, run = StateEstimator.load(path), pushed()
    push = next(event for event in run.events if event.kind == "push")
    estimates = answers(estimator, run.between(0, push.held[1]))
    assert "contact" not in {one.label for one in estimates if one.time < push.start}
    assert (estimates[-1].label, estimates[-1].contact) == ("contact", None)
    assert len(estimator.urdf.warnings) == 1 and "pip install pin" in estimator.urdf.warnings[0]


WRONG = {
    "does not fit the efforts": TEXT.replace('rpy="0 0 0"', 'rpy="1.57 0 0"', 1),
    "of another robot": TEXT.replace("_joint", "_axis"),
}


@pytest.mark.parametrize("cause", WRONG)
def test_a_changed_description_that_is_wrong_warns_once_and_the_learned_model_goes_on(cause):
    estimator, run = described({"urdf.effort_gains": []}), pushed()
    assert WRONG[cause] != TEXT
    estimator.set_urdf(WRONG[cause])
    push = next(event for event in run.events if event.kind == "push")
    estimates = answers(estimator, run.between(0, push.held[1]))
    assert {one.label for one in estimates[20:] if one.time < push.start} == {"free"}
    assert (estimates[-1].label, estimates[-1].contact) == ("contact", None)
    assert len(estimator.urdf.warnings) == 1 and cause in estimator.urdf.warnings[0]
    estimator.set_urdf(TEXT)
    assert answers(estimator, run.between(0, push.held[1]))[-1].contact.link


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"urdf.path": "/no/robot.urdf"}, "robot.urdf: cannot read the URDF"),
        ({"urdf.tool_link": "tcp"}, "'tcp' is not a link of"),
        ({"urdf.tool_offset": [0.1]}, "must be x, y and z"),
    ],
)
def test_a_bad_setting_is_refused_and_changes_nothing(given, cause):
    estimator = StateEstimator({"urdf.path": urdf_file()})
    with pytest.raises(InputError, match=cause):
        estimator.set_parameters(given)
    assert estimator.parameters["urdf.path"] == urdf_file() and estimator.urdf.description


def test_a_description_that_fails_after_it_ended_the_warm_up_lets_that_go_on():
    estimator = with_text(TEXT)
    assert answers(estimator, untouched().between(0, 16))[-1].label == "free"
    estimator.urdf.observer.reference.rejected = True
    estimator.urdf.review(estimator.parameters)
    assert estimator.warm_up < 1.0
    assert answers(estimator, untouched().between(16, 16.2))[-1].status == "warming_up"
