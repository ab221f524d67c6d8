"""Faults that only a simulated arm of the fleet shows."""

from dataclasses import replace
from functools import cache
from importlib.metadata import distributions

import numpy as np
import pytest

pytest.importorskip("mujoco")
pytest.importorskip("pinocchio")

from support.arms import Answers

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.learning.roles import roles_of
from dense_armor_ros.estimator.urdf import joint_fits
from dense_armor_ros.offline.replay import replay
from dense_armor_ros.offline.scoring import summarise
from dense_armor_ros.offline.training import train
from tools.simulation.fleet import ARMS, Build, Trial, simulate, urdf_text, varied
from tools.simulation.fleet.robot import Robot

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not list(distributions(name="example-robot-data")), reason="needs example-robot-data"
    ),
]

GEARED = Build(varied(ARMS["ur5"], 604), 604)


def test_a_joint_that_turns_one_way_with_a_part_may_hold_its_friction_either_way():
    """A push leaves a stuck gear loaded against the only way that its model saw it slide."""
    build = Build(varied(ARMS["ur5"], 104), 104)
    estimator = train([simulate(Trial(build, "program", 1, minutes=3))])
    assert not estimator.pipeline.arm.bank.model.data.noise.reversed.all()
    run = simulate(Trial(build, "program", 3, minutes=2, touch_every_s=4.0))
    scores = summarise([replay(estimator, run, "").scorer])
    assert scores["false_alarms"] == 0
    assert scores["events_detected"] >= 0.7 * scores["events"]


@pytest.mark.parametrize(("arm", "unit"), [("panda", 100), ("z1", 208)])
def test_a_program_that_repeats_its_errors_gives_gains_that_are_right_or_unknown(
    arm, unit, tmp_path
):
    build = Build(varied(ARMS[arm], unit), unit)
    (path := tmp_path / "arm.urdf").write_text(urdf_text(build))
    estimator = train([simulate(Trial(build, "program", minutes=2))], {"urdf.path": path}, False)
    known = [fit for fit in joint_fits(estimator.urdf) if fit.gain]
    assert len(known) >= 2
    assert all(abs(fit.gain - 1.0) < 2.5 * fit.gain_std for fit in known)


def test_a_cold_start_learns_the_part_of_a_program_that_its_first_fit_missed():
    run = simulate(Trial(Build(varied(ARMS["ur5"], 104), 104), "program", minutes=2))
    scores = summarise([replay(StateEstimator(), run, "").scorer])
    assert scores["false_alarms"] == 0 and scores["clear_share"] > 0.2


def test_the_first_fit_of_a_second_payload_leaves_the_dead_band_finite():
    """It meets the other model's inertial effort before all of its joints have a noise scale."""
    estimator = StateEstimator()
    estimator.set_urdf(urdf_text(build := Build(varied(ARMS["z1"], 108), 108)))
    run = simulate(Trial(build, "program", minutes=0.3))
    levels = [estimator.update(sample).alarm_level for sample, _ in run]
    assert max(level.max() for level in levels if level is not None) < 100.0


@cache
def trained_on_program(build):
    return train([simulate(Trial(build, "program", 1, minutes=3))]).snapshot()


def pulled(run, newtons, start=5.0):
    """With the force that `newtons` gives for the first joint's angle."""
    robot = Robot(GEARED)
    torques = np.array([newtons(q[0]) @ robot.tool_at(q)[1][:3] for q in run.position])
    shape = np.clip((run.time - start) / 0.3, 0.0, 1.0)[:, None]
    return replace(run, effort=run.effort - shape * torques / robot.nm_per_unit)


@pytest.mark.parametrize(
    ("urdf", "newtons", "learned"),
    [
        (False, lambda _: np.array([25.0, 0.0, 0.0]), False),
        (False, lambda angle: 40.0 * np.array([np.cos(angle), np.sin(angle), 0.0]), False),
        (False, lambda _: np.array([0.0, 0.0, -30.0]), True),
        (True, lambda angle: 60.0 * np.array([np.cos(angle), np.sin(angle), 0.0]), False),
        (True, lambda _: np.array([0.0, 0.0, -30.0]), True),
    ],
    ids=["sideways", "along the arm", "down", "along the arm, with a URDF", "down, with a URDF"],
)
def test_only_a_vertical_load_is_learned(urdf, newtons, learned):
    estimator = StateEstimator.from_snapshot(trained_on_program(GEARED))
    if urdf:
        estimator.set_urdf(urdf_text(GEARED))
    answers = Answers(estimator, pulled(simulate(Trial(GEARED, "program", 2, 1.2)), newtons))
    assert answers.alarms("dynamics")
    assert bool(answers.swaps()) == learned


def test_a_heavier_tool_is_learned_by_its_inertia_where_a_spring_balances_the_shoulder():
    arm = ARMS["panda"]
    light = simulate(Trial(Build(arm), "planner", 1, 1.5))
    heavy = simulate(Trial(Build(replace(arm, gripper_kg=2.5)), "planner", 2, 0.7))
    spring = light.effort[:, 1].mean()
    light.effort[:, 1] -= spring
    heavy.effort[:, 1] -= spring
    assert Answers(train([light]), heavy).swaps()


def test_a_new_part_is_learned_on_a_path_that_the_empty_tool_only_takes_the_other_way():
    run = simulate(Trial(GEARED, "program", 2, 1.2))
    run = replace(run, payloads=[name and "another" for name in run.payloads])
    estimator = StateEstimator.from_snapshot(trained_on_program(GEARED))
    Answers(estimator, run)
    assert estimator.pipeline.arm.bank.models["another"].ready


def test_a_pull_that_begins_just_after_a_new_names_warm_up_is_never_clear():
    run = simulate(Trial(GEARED, "program", 2, 1.7))
    run = pulled(run, lambda _: np.array([0.0, 0.0, -30.0]))
    run = pulled(run, lambda _: np.array([15.0, 25.0, 0.0]), start=13.0)
    names = zip(run.payloads, run.time, strict=True)
    run = replace(run, payloads=[f"{name}+" if time > 4.9 else name for name, time in names])
    estimator = StateEstimator.from_snapshot(trained_on_program(GEARED))
    estimator.set_urdf(urdf_text(GEARED))
    late = Answers(estimator, run).during(20)
    assert not [one.time for one in late if (one.label, one.status) == ("free", "ok")]
    assert any("no weight explains" in note for note in estimator.notes)


def test_the_base_is_the_vertical_axis_although_its_friction_passes_for_a_load():
    estimator = StateEstimator.from_snapshot(
        trained_on_program(Build(varied(ARMS["z1"], 608), 608))
    )
    models = estimator.pipeline.arm.bank.models.values()
    assert [roles_of(model).axis.joint for model in models] == [0, 0]


def warnings_of(build, motion, tmp_path, gains=1.0, change=lambda effort: effort):
    """Of training with the URDF, and with the true gains times `gains`."""
    (path := tmp_path / "arm.urdf").write_text(urdf_text(build))
    run, warnings = simulate(Trial(build, motion, minutes=3)), []
    given = {"urdf.path": path, "urdf.effort_gains": (Robot(build).nm_per_unit * gains).tolist()}
    estimator = train([replace(run, effort=change(run.effort))], given, warnings=warnings)
    return " ".join(warnings + estimator.urdf.warnings)


@pytest.mark.parametrize(
    ("arm", "unit", "motion"),
    [("panda", 601, "planner"), ("panda", 100, "program"), ("ur5", 104, "program")],
)
def test_a_wrist_that_tells_little_does_not_contradict_its_right_gain(arm, unit, motion, tmp_path):
    assert warnings_of(Build(varied(ARMS[arm], unit), unit), motion, tmp_path) == ""


def test_a_gain_that_is_far_off_is_contradicted_even_by_a_vague_estimate(tmp_path):
    said = warnings_of(GEARED, "program", tmp_path, gains=np.repeat([1.0, 0.1], 3))
    assert "contradict urdf.effort_gains" in said


def test_a_wrong_gain_that_a_program_lets_pass_for_a_spring_gives_no_forces(tmp_path):
    build = Build(varied(ARMS["z1"], 701), 701)
    assert "joint3" in warnings_of(build, "program", tmp_path, gains=[1, 1, 0.4, 1, 1, 1])


def test_a_differential_wrist_is_found_to_be_coupled(tmp_path):
    mixing = np.eye(6)
    mixing[3:5, 3:5] = [[0.5, 0.5], [-0.5, 0.5]]
    build = Build(varied(ARMS["ur5"], 605), 605)
    assert "coupled" in warnings_of(
        build, "planner", tmp_path, change=lambda effort: effort @ mixing
    )
