"""The effort of a standing arm grows, by too little for its residual to alarm."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("mujoco")

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch
from tools.simulation.cell import Cell, Touch, simulate

SHOULDER = np.array([0, 1, 0, 0, 0, 0])
GROWTH_A, GIVE_RAD = 0.9, 3e-4


def signed(run, sign):
    return replace(run, effort=sign * run.effort)


@pytest.fixture(scope="module", params=[1, -1], ids=["usual sign", "reversed current"])
def sign(request):
    return request.param


@pytest.fixture(scope="module")
def snapshot(sign):
    return train([signed(simulate(Cell(1, 2.0, masses="2", override="1")), sign)]).snapshot()


@pytest.fixture(scope="module")
def standing():
    """A run with a long rest, and a moment in that."""
    rest = Touch("push", 0, "rest", after_s=3)
    run = simulate(Cell(2, 0.3, masses="2", override="1", touches=[rest]))
    return run, next(event.start for event in run.events if event.kind == "push")


def alarms(snapshot, sign, standing, give_rad, jitter_rad=0.0, saved_at=None):
    """When it alarms, after the shoulder's effort has begun to grow out of its friction band."""
    run, start = standing
    run = run.between(0.0, start + 1.0)
    estimator = StateEstimator.from_snapshot(snapshot)
    before = [estimator.update(sample) for sample, _ in signed(run, sign).between(0.0, start)]
    assert not any(is_alarm(one.label) for one in before)
    outwards = sign * np.sign(before[-1].residual[1])
    ramp = outwards * np.outer(np.clip((run.time - start) / 0.15, 0.0, 1.0), SHOULDER)
    jitter = np.random.default_rng(0).normal(0.0, jitter_rad, ramp.shape)
    position = run.position + give_rad * ramp + jitter
    run = replace(run, effort=run.effort + GROWTH_A * ramp, position=position)
    estimator, found = StateEstimator.from_snapshot(snapshot), []
    for sample, _ in signed(run, sign):
        if saved_at is not None and sample.time > start + saved_at:
            estimator, saved_at = StateEstimator.from_snapshot(estimator.snapshot()), None
        if is_alarm(estimator.update(sample).label):
            found.append(sample.time - start)
    return found


def test_a_joint_that_yields_against_its_motor_is_pushed(snapshot, sign, standing):
    found = alarms(snapshot, sign, standing, -GIVE_RAD)
    assert found and 0.0 < found[0] < 0.2
    assert alarms(snapshot, sign, standing, -GIVE_RAD, saved_at=0.05) == found


@pytest.mark.parametrize(
    ("give_rad", "jitter_rad"),
    [(GIVE_RAD, 0.0), (0.0, 0.0), (0.0, GIVE_RAD)],
    ids=["it follows its motor", "it stays stuck", "its encoder jitters"],
)
def test_the_same_effort_is_otherwise_friction(snapshot, sign, standing, give_rad, jitter_rad):
    assert alarms(snapshot, sign, standing, give_rad, jitter_rad) == []


@pytest.fixture(scope="module")
def stiff_arm():
    """Its joints never yield, and it is as noisy at rest as in motion."""
    return train([stretch(120.0)]).snapshot()


def scores(snapshot, run):
    estimator = StateEstimator.from_snapshot(snapshot)
    return np.array([estimator.update(sample).contact_score for sample, _ in run])


def test_a_noisy_arm_whose_encoders_flicker_stands_without_an_alarm(stiff_arm):
    run = stretch(300.0, seed=1, stops_at=5.0)
    flips = np.random.default_rng(0).random(run.position.shape) < 0.01
    run.position += 1e-4 * (flips.cumsum(axis=0) % 2)
    run.effort[run.time > 7.0, :4] += 0.5
    assert scores(stiff_arm, run).max() < 8.5


def test_a_quiet_arm_feels_a_lasting_change_just_beyond_its_friction(stiff_arm):
    run = stretch(12.0, seed=1, stops_at=5.0)
    quiet = run.time > 6.5
    mean = run.effort[quiet].mean(axis=0)
    run.effort[quiet] = mean + 0.1 * (run.effort[quiet] - mean)
    estimator = StateEstimator.from_snapshot(stiff_arm)
    before = [estimator.update(sample) for sample, _ in run if sample.time < 10.0][-1]
    run.effort[run.time >= 10.0, 1] += 0.9 * before.alarm_level[1] - before.residual[1]
    alarmed = run.time[scores(stiff_arm, run) > 8.5]
    assert len(alarmed) and 10.0 < alarmed[0] < 10.3
