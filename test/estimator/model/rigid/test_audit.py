"""Efforts that are not what they seem give the right force, or none and the reason."""

from dataclasses import replace

import numpy as np
import pytest
from support.described import GAINS, answers, described, held, pushed, untouched, urdf_file

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.urdf import gains_caveat, joint_fits
from dense_armor_ros.offline.training import train
from tools.simulation import fleet
from tools.simulation.cell import NM_PER_AMPERE, urdf_text

pytestmark = pytest.mark.slow

pinocchio = pytest.importorskip("pinocchio")


def weightless(run):
    """In N m, less the gravity of the arm and of the gripper, which the estimator's URDF lacks."""
    model = pinocchio.buildModelFromXML(urdf_text(gripper=True))
    data = model.createData()
    gravity = [pinocchio.computeGeneralizedGravity(model, data, q).copy() for q in run.position]
    return replace(run, effort=run.effort * NM_PER_AMPERE - gravity)


def linked(run):
    return replace(run, effort=run.effort - np.outer(run.effort[:, 2], [0, 1, 0, 0, 0, 0]))


def balanced(run):
    """A spring takes over half of the shoulder's mean load."""
    seen = untouched().between(0, 30)
    amperes = 0.6 * seen.effort[:, 1].mean() / np.cos(seen.position[:, 1]).mean()
    spring = np.outer(amperes * np.cos(run.position[:, 1]), [0, 1, 0, 0, 0, 0])
    return replace(run, effort=run.effort - spring)


def learned(change, parameters):
    warnings, seen = [], change(untouched().between(0, 30))
    estimator = train([seen], {"urdf.path": urdf_file(), **parameters}, False, warnings=warnings)
    return estimator, warnings + estimator.urdf.warnings


def during_the_push(estimator, change=lambda run: run):
    push = next(event for event in pushed().events if event.kind == "push")
    run = change(pushed().between(0, push.end))
    return held(run, answers(estimator, run), push)


def test_efforts_without_gravity_give_the_right_force_also_after_a_save(tmp_path):
    estimator, warnings = learned(weightless, {"urdf.effort_gains": [1.0]})
    estimator.save(tmp_path / "m.npz")
    during = during_the_push(StateEstimator.load(tmp_path / "m.npz"), weightless)
    errors = [np.linalg.norm(estimate.contact.felt - force) for estimate, force in during]
    assert warnings == [] and np.median(errors) < 8.0


@pytest.mark.parametrize(
    ("change", "parameters", "reason"),
    [
        (weightless, {}, "lack gravity, so no gain can be estimated"),
        (weightless, GAINS, "lack gravity, and contradict urdf.effort_gains"),
        (linked, {}, "shoulder_lift_joint seems coupled"),
    ],
)
def test_efforts_that_fix_no_gain_still_detect_and_give_no_force(change, parameters, reason):
    estimator, warnings = learned(change, parameters)
    assert len(warnings) == 1 and reason in warnings[0]
    last = during_the_push(estimator, change)[-1][0]
    assert (last.label, last.contact, last.sensitivity_n) == ("contact", None, None)


def test_a_balanced_joint_gives_forces_only_once_it_is_listed(tmp_path):
    learned(balanced, GAINS)[0].save(path := tmp_path / "m.npz")
    estimator = StateEstimator.load(path)
    last = during_the_push(estimator, balanced)[-1][0]
    assert (last.label, last.contact) == ("contact", None)
    assert "shoulder_lift_joint" in estimator.urdf.no_forces
    estimator.set_parameters({"urdf.spring_joints": ["shoulder_lift_joint", "knee"]})
    assert "knee" in estimator.urdf.warnings[-1]
    last = during_the_push(estimator, balanced)[-1][0]
    assert last.contact.newtons == pytest.approx(60, abs=10)


@pytest.mark.parametrize("factors", [0.1, 2.0, [1, 1, 1.8, 1, 1, 1], [1, 1, -1, 1, 1, 1]])
def test_a_given_gain_that_the_efforts_contradict_gives_no_force_until_it_is_corrected(factors):
    estimator = described({"urdf.effort_gains": (np.array(NM_PER_AMPERE) * factors).tolist()})
    (warning,) = estimator.urdf.warnings
    assert "contradict urdf.effort_gains" in warning and "for elbow_joint" in warning
    last = during_the_push(estimator)[-1][0]
    assert (last.label, last.contact) == ("contact", None)
    estimator.set_parameters(GAINS)
    assert during_the_push(estimator)[-1][0].contact.newtons == pytest.approx(60, abs=10)


@pytest.mark.parametrize("factor", [0.8, 1.2])
def test_the_stated_doubt_of_estimated_gains_covers_masses_that_are_all_a_fifth_off(factor):
    estimator = described({"urdf.effort_gains": []})
    estimator.set_urdf(urdf_text(gripper=True, mass_factors=factor))
    error = abs(joint_fits(estimator.urdf)[1].gain / NM_PER_AMPERE[1] - 1)
    stated = int(gains_caveat(estimator.urdf).partition("%")[0].split()[-1]) / 100
    assert 0.1 < error < stated < 0.4


def test_joints_that_carry_little_do_not_shrink_the_gains_of_the_others(tmp_path):
    build = fleet.Build(fleet.ARMS["panda"], 7)
    (path := tmp_path / "panda.urdf").write_text(fleet.urdf_text(build))
    run = fleet.simulate(fleet.Trial(build, "policy", minutes=0.5))
    fits = joint_fits(train([run], {"urdf.path": str(path)}, False).urdf)
    assert [one.gain for one in fits[:4]] == pytest.approx([1.0] * 4, rel=0.08)
