from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.drivers import causes, held, messages, taken_in

from tools.analytic_arm import stretch

MOVING = stretch(6, joints=4, seed=1)
PARKED = stretch(6, joints=4, seed=1, stops_at=0)
NAMES = np.array(["joint1", "joint2", "joint3", "joint4"])


def frozen(run, joints, start, end):
    effort, rows = run.effort.copy(), np.flatnonzero(run.during(start, end))
    effort[rows[:, None], joints] = effort[rows[0], joints]
    return replace(run, effort=effort)


def wrapped(run, joints):
    effort = np.round(run.effort * 100)
    effort[:, joints] %= 65536
    return replace(run, effort=effort)


@pytest.mark.parametrize("run", [MOVING, PARKED], ids=["moving", "parked"])
@pytest.mark.parametrize("joints", [[1], [0, 3], [0, 1, 2, 3]])
def test_frozen_efforts_are_named_until_they_change_again(run, joints):
    _, answers = taken_in(messages(frozen(run, joints, 0.9, 5.0)))
    skipped = np.flatnonzero(causes(answers) == "frozen_effort")
    assert 140 <= skipped[0] <= 165 and skipped.tolist() == list(range(skipped[0], 500))
    assert f"effort of {', '.join(NAMES[joints])} is frozen" in answers[499].message
    assert answers[500].restart


def test_efforts_without_positions_can_freeze_too():
    samples = messages(frozen(PARKED, [2], 1.0, 6.0), position=None, velocity=None)
    assert causes(taken_in(samples)[1])[-1] == "frozen_effort"


@pytest.mark.parametrize("step", [0.5, 1.0, 5.0, 1e3])
@pytest.mark.parametrize("seed", range(3))
def test_coarse_efforts_are_not_frozen(step, seed):
    run = stretch(15, joints=4, seed=seed, pause_s=2.5)
    run.effort[:] = step * np.round(run.effort / step) + 0.1
    assert not taken_in(messages(run))[0].skipped


def test_noiseless_efforts_may_rest_with_the_arm():
    run = stretch(12, joints=4, seed=1, pause_s=3)
    run.effort[:] = np.sin(run.position) + 1.1
    assert not taken_in(messages(run))[0].skipped


def test_a_noiseless_effort_may_be_constant_at_a_constant_speed():
    speed = np.minimum(MOVING.time, 1.0)[:, None] * np.ones(4)
    run = replace(MOVING, position=np.cumsum(speed, axis=0) / 100, velocity=speed, effort=speed + 1)
    assert not taken_in(messages(run))[0].skipped


@pytest.mark.parametrize("samples", [5, 30, 80])
def test_a_slow_effort_sensor_is_not_frozen(samples):
    run = stretch(12, joints=4, seed=1)
    assert not taken_in(messages(replace(run, effort=held(run, samples).effort)))[0].skipped


def test_efforts_that_wrap_around_are_refused_by_name():
    intake, answers = taken_in(messages(wrapped(MOVING, [2])))
    assert causes(answers)[-1] == "unsigned"
    assert "effort of joint3 is unsigned" in intake.problem


def test_a_magnitude_is_warned_of():
    run = stretch(30, joints=4, seed=1)
    run.effort[:, 0] = np.abs(run.effort[:, 0])
    intake, _ = taken_in(messages(run))
    assert len(intake.warnings) == 1 and "joint1 looks unsigned" in intake.warnings[0]


def test_an_effort_that_gravity_keeps_positive_is_not_unsigned_even_when_hit():
    run = stretch(30, joints=4, seed=1)
    run.effort -= run.effort.min(axis=0) - 0.01
    run.effort[run.during(5, 5.2) | run.during(9, 9.02)] += 20.0
    intake, _ = taken_in(messages(run))
    assert not intake.warnings and not intake.skipped


def test_tiny_efforts_are_uninitialised_memory():
    _, answers = taken_in(messages(replace(MOVING, effort=MOVING.effort * 1e-308))[:5])
    assert set(causes(answers)) == {"tiny"} and "uninitialised" in answers[0].message


def test_one_tiny_effort_among_real_ones_is_zero():
    run = replace(MOVING, effort=MOVING.effort * [1, 1e-308, 1, 1])
    assert taken_in(messages(run)[:1])[1][0].effort.tolist()[1] == 0.0


@settings(max_examples=12)
@given(
    st.sampled_from([MOVING, frozen(PARKED, [1], 1, 4), wrapped(MOVING, [2])]),
    st.integers(0, 3),
    st.floats(-12, 3),
)
def test_no_check_depends_on_the_scale_of_one_joints_effort(run, joint, exponent):
    effort = run.effort.copy()
    effort[:, joint] *= 10.0**exponent
    scaled = taken_in(messages(replace(run, effort=effort)))[1]
    assert causes(scaled).tolist() == causes(taken_in(messages(run))[1]).tolist()
