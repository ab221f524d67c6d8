from array import array
from dataclasses import replace
from math import inf, isfinite, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.streams import ARM, answers, moving_arm, readings, restarts

from dense_armor_ros.estimator import JointSample
from dense_armor_ros.estimator.intake import Intake, Skip
from dense_armor_ros.recordings import open_recording

FAULTS = [
    ({"effort": []}, "no_effort", "empty"),
    ({"effort": [nan] * 6}, "nan_effort", "every effort is NaN"),
    ({"effort": [0.0] * 6}, "zero_effort", "servos"),
    ({"effort": [1, 2, nan, 4, 5, 6]}, "nan", "effort of joint3"),
    ({"position": [1, nan, 1, 1, 1, 1]}, "nan", "position of joint2"),
    ({"velocity": [1, 1, 1, nan, 1, 1]}, "nan", "velocity of joint4"),
    ({"effort": [1, 2e37, 1, 1, 1, 1]}, "absurd", "joint2 is 2e+37"),
    ({"effort": [-inf] * 6}, "absurd", "joint1 is -inf"),
    ({"velocity": [1e254] * 6}, "absurd", "velocity"),
    ({"position": [nan, 1e30, 1, 1, 1, 1]}, "absurd", "position"),
    ({"effort": [1.0] * 5}, "length", "6 joints but has 5 effort"),
    ({"position": [1.0] * 7}, "length", "7 position"),
    ({"names": [*ARM[:5], "joint1"]}, "names", "'joint1' twice"),
    ({"names": [*ARM[:5], ""]}, "names", "empty"),
    ({"names": []}, "names", "missing"),
    ({"effort": ["high"] * 6}, "malformed", "numbers"),
    ({"time": 1e154}, "time", "1e+154"),
]


@pytest.mark.parametrize(("changes", "cause", "words"), FAULTS)
def test_a_bad_sample_is_skipped_and_counted_with_its_cause(changes, cause, words):
    intake = Intake()
    *good, last = moving_arm(0.1)
    answers(intake, good)
    skip = intake.accept(replace(last, **changes))
    assert (skip.cause, skip.ignored) == (cause, False)
    assert words in skip.message
    assert intake.skipped == {cause: 1} and intake.accepted == 9


@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e3, 1e6])
@pytest.mark.parametrize("per_radian", [1.0, 57.29578, 0.05])
def test_no_unit_is_assumed(scale, per_radian):
    stream = [
        JointSample(s.time, ARM, np.multiply(s.effort, scale), np.multiply(s.position, per_radian))
        for s in moving_arm(2.5)
    ]
    intake = Intake()
    assert len(readings(intake, stream)) == 250 and intake.joints == ARM


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.float32, lambda v: array("d", v)])
def test_any_sequence_gives_float_arrays_of_their_own(kind):
    values = kind([1, 2, 3])
    reading = Intake().accept(JointSample(0.0, "abc", values, values, values))
    for field in (reading.effort, reading.position, reading.velocity):
        assert field.dtype == np.float64 and field.tolist() == [1, 2, 3]
        field += 1
    assert list(values) == [1, 2, 3]


@pytest.mark.parametrize("velocity", [[0.5] * 6, np.full(6, nan)])
def test_frozen_values_are_a_fault_after_the_timeout_and_then_a_restart(velocity):
    arm = [replace(s, velocity=velocity) for s in moving_arm(3)]
    frozen = [replace(arm[99], time=s.time) for s in arm[100:200]]
    found = answers(Intake(stale_after_s=0.305), arm[:100] + frozen + arm[200:])
    assert [i for i, a in enumerate(found) if isinstance(a, Skip)] == list(range(130, 200))
    assert found[130].cause == "frozen" and found[200].restart


def test_a_slow_sensor_may_repeat_its_values():
    arm = moving_arm(3, rate_hz=1000)
    held = [replace(arm[i - i % 100], time=s.time) for i, s in enumerate(arm)]
    found = readings(Intake(), held)
    assert len(found) == 3000 and restarts(found) == [0]


def test_a_driver_that_reuses_its_buffers_does_not_look_frozen():
    intake, effort = Intake(), [0.0, 0.0]
    for i in range(200):
        effort[:] = [1.0 + i, 2.0]
        intake.accept(JointSample(i / 100, "ab", effort))
    assert intake.accepted == 200


def test_readings_restart_after_the_servos_were_off():
    arm = moving_arm(3)
    arm[100:200] = [replace(s, effort=[0.0] * 6) for s in arm[100:200]]
    found = answers(Intake(), arm)
    assert [skip.time for skip in found[100:200]] == [s.time for s in arm[100:200]]
    assert found[200].restart


numbers = st.one_of(st.floats(), st.floats(-5, 5), st.just(0.0))
names = st.lists(st.sampled_from(["a", "b", "c", "finger", ""]), max_size=4)
times = st.one_of(st.floats(), st.floats(0, 4), st.sampled_from([0.0, 1.0, 5e-324]))


@st.composite
def any_sample(draw):
    joints = draw(st.one_of(st.just(["a", "b"]), names))
    fitting = [
        st.lists(n, min_size=len(joints), max_size=len(joints))
        for n in (numbers, st.floats(-400, 400))
    ]
    values = st.one_of(*fitting, st.none(), st.lists(numbers, max_size=4))
    effort = draw(st.one_of(fitting[1], values))
    return JointSample(
        draw(times), joints, effort, draw(values), draw(values), draw(st.none() | times)
    )


@pytest.mark.slow
@settings(max_examples=150)
@given(st.lists(any_sample(), max_size=20), st.sampled_from([(), ("a", "b")]), st.booleans())
def test_nothing_raises_and_nothing_absurd_passes(samples, joints, needs_motion):
    intake = Intake(joints)
    intake.needs_motion = needs_motion
    time = -inf
    for sample in samples:
        answer = intake.accept(sample)
        assert isfinite(answer.time)
        if isinstance(answer, Skip):
            continue
        assert 0 < answer.dt < 1e6
        assert answer.restart or answer.time >= time
        time = answer.time
        assert (answer.position is None) == (answer.velocity is None)
        assert answer.position is not None or not needs_motion
        for values in (answer.effort, answer.position, answer.velocity):
            if values is not None:
                assert values.shape == (len(intake.joints),) and np.abs(values).max() <= 1e8
    assert intake.accepted + intake.ignored + intake.skipped.total() == len(samples)


@pytest.mark.slow
@given(st.dictionaries(st.integers(1, 249), st.sampled_from(FAULTS), max_size=30), st.booleans())
def test_skipped_samples_change_nothing_that_follows(faults, named):
    arm = moving_arm(2.5)
    spoiled = []
    for i, sample in enumerate(arm):
        if i in faults:
            spoiled.append(replace(sample, **{"time": sample.time - 0.004, **faults[i][0]}))
        spoiled.append(sample)

    def outcome(samples):
        return [
            (r.time, r.dt, r.restart, r.rejoined, *r.effort, *r.position, *r.velocity)
            for r in readings(Intake(ARM if named else ()), samples)
        ]

    assert outcome(spoiled) == outcome(arm)


def test_a_real_arm_at_rest_with_repeated_times_is_read_whole(real_data):
    intake = Intake()
    samples = [sample for sample, _ in open_recording(real_data / "franka_touch/a4.csv.gz")]
    found = readings(intake, samples)
    assert len(found) == len(samples) and restarts(found) == [0]
    assert len(intake.joints) == 7
