from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.arms import Answers, trained

from dense_armor_ros.estimator.monitors.mismatch import MismatchMonitor
from dense_armor_ros.estimator.signals.motion import EFFORT, MOTION_ROWS, MotionState
from dense_armor_ros.estimator.signals.residual import Residual
from tools.analytic_arm import stretch

PARKED = stretch(8, seed=100, stops_at=0)


def parked():
    return replace(PARKED, effort=PARKED.effort.copy())


def noise(run):
    return np.random.default_rng(0).normal(0, 0.02, run.effort.shape)


@pytest.mark.parametrize("joint", [0, 1, 5])
def test_one_reversed_effort_is_named_until_it_is_mended(joint):
    estimator, run = trained(), stretch(13, seed=1)
    run.effort[:, joint] *= -1
    answers = Answers(estimator, run)
    assert answers.labels(8) == {"unknown"}
    assert f"effort of joint{joint + 1} has the opposite sign" in estimator.mismatch
    assert Answers(estimator, stretch(7, seed=2)).labels(6) == {"free"}
    assert not estimator.mismatch


@pytest.mark.slow
@pytest.mark.parametrize(("joints", "gain"), [(slice(None), 1.5), ([1], 3.0), ([3], 0.4)])
def test_a_lasting_gain_that_is_not_relearned_is_a_mismatch(joints, gain):
    estimator, run = trained({"drift.adapt": False}), stretch(24, seed=1)
    run.effort[:, joints] *= gain
    assert Answers(estimator, run).labels(22) == {"unknown"}
    factor = estimator.mismatch.partition("about ")[2].split()[0]
    assert float(factor) == pytest.approx(gain, rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("touch", ["push", "drag", "weight"])
def test_a_lasting_force_on_a_moving_arm_is_no_gain(touch):
    estimator, run = trained({"drift.adapt": False}), stretch(24, seed=1)
    if touch == "weight":
        run.carry(3.0, run.time > 1)
    else:
        getattr(run, touch)(1.0, 99.0)
    assert "no_data" not in Answers(estimator, run).statuses(1)


@pytest.mark.parametrize("ramp_s", [0.001, 0.5])
def test_brakes_are_named_and_are_neither_a_touch_nor_clear(ramp_s):
    estimator, run = trained(), parked()
    braked = np.clip(np.minimum(run.time - 2, 6 - run.time) / ramp_s, 0, 1)[:, None]
    run.effort += braked * (noise(run) - run.effort)
    answers = Answers(estimator, run)
    assert answers.statuses(2.4 + ramp_s, 6 - ramp_s) == {"no_data"}
    assert "brakes" in answers.during(4)[0].reason and "joint2" in answers.during(4)[0].reason
    assert answers.labels(2.4 + ramp_s if ramp_s > 0.01 else 0) <= {"free", "unknown"}
    assert answers.labels(7) == {"free"}
    assert not estimator.mismatch and "brakes" in estimator.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("factor", [-1.0, 0.0, 2.0])
def test_a_clamp_that_mimics_one_joints_sign_brake_or_gain_stays_an_alarm(factor):
    run = parked()
    run.effort[run.time > 1, 1] += (factor - 1) * run.effort[:, 1].mean()
    assert Answers(trained(), run).labels(1.3) <= {"contact", "collision"}


@pytest.mark.parametrize("factor", [0.001, 1000.0, -1.0])
def test_another_unit_on_a_standing_arm_is_not_taken_for_brakes(factor):
    estimator, run = trained(), parked()
    run.effort *= factor
    assert Answers(estimator, run).labels(1) == {"unknown"}
    assert ("sign" if factor < 0 else "unit") in estimator.mismatch


@pytest.mark.parametrize("rise_s", [0.8, 4.0])
def test_a_push_that_lifts_the_arms_weight_in_passing_stays_an_alarm(rise_s):
    run = parked()
    run.effort *= 1.0 - 1.57 * np.clip((run.time - 2.5) / rise_s, 0, 1)[:, None]
    assert Answers(trained(), run).labels(2.5 + rise_s / 3) <= {"contact", "collision"}


def test_a_clamp_stays_an_alarm_when_the_brakes_close_on_it():
    run = parked()
    run.push(1.0, 99.0)
    run.effort[run.time > 4] = noise(run)[run.time > 4]
    assert Answers(trained(), run).labels(1.4) <= {"contact", "collision"}


def verdict(gains, units):
    """Of the monitor alone, on efforts that swing with a noise scale of 0.1."""
    names, time = ("a", "b", "c", "d"), np.arange(100)[:, None] / 10
    predicted = np.array([3.0, 20.0, 8.0, 1.0]) * np.sin(time + np.arange(4)) * units
    monitor, scale, table = MismatchMonitor(names), 0.1 * units, np.ones((MOTION_ROWS, 4))
    motion = MotionState(table, table, 0.01, 0.01, False, True, 0.1, 9.0, 0.0, 0.01, True, False)
    for row in predicted:
        table[EFFORT], error = gains * row, (gains - 1.0) * row
        score = np.linalg.norm(error / scale)
        bands = np.array([error] * 3), np.array([np.zeros((3, 4))] * 2 + [[scale] * 3])
        residual = Residual(*bands, error / scale, score, 0.0, 0.0, 0.0, score, score)
        monitor.update(motion, residual, predicted.std(axis=0), adapting=False)
    return monitor.problem


@settings(max_examples=15)
@given(
    st.sampled_from([[1, -1, 1, 1], [1, 1, 3, 1], [2] * 4, [900, 300, 2000, 100], [1e-3] * 4]),
    st.integers(0, 3),
    st.integers(-30, 20),
)
def test_the_verdict_does_not_depend_on_one_joints_unit(gains, joint, exponent):
    units = np.ones(4)
    plain = verdict(np.array(gains), units)
    units[joint] = 2.0**exponent
    assert plain and verdict(np.array(gains), units) == plain
