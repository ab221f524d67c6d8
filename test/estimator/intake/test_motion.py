from dataclasses import replace
from math import nan, pi

import numpy as np
import pytest
from support.streams import ARM, answers, moving_arm, readings, restarts

from dense_armor_ros.estimator import JointSample
from dense_armor_ros.estimator.intake import Intake


@pytest.mark.parametrize("given", [None, [], [nan] * 6, [0.0] * 6])
@pytest.mark.parametrize("rate_hz", [20, 1000])
def test_velocity_is_derived_when_the_driver_does_not_fill_it(given, rate_hz):
    arm = moving_arm(1, rate_hz)
    found = readings(Intake(), [replace(s, velocity=given) for s in arm])
    assert len(found) == len(arm)
    start = rate_hz // 10
    np.testing.assert_allclose(
        [r.velocity for r in found[start:]], [s.velocity for s in arm[start:]], atol=0.51 / rate_hz
    )


def test_the_first_derived_velocity_is_a_restart_rather_than_an_acceleration():
    found = readings(Intake(), [replace(s, velocity=None) for s in moving_arm(1)])
    assert restarts(found) == [0, 1]


def test_only_the_joint_without_a_velocity_gets_a_derived_one():
    arm = moving_arm(1)
    last = readings(Intake(), [replace(s, velocity=[*s.velocity[:5], nan]) for s in arm])[-1]
    assert last.velocity[:5].tolist() == arm[-1].velocity[:5]
    assert last.velocity[5] == pytest.approx(arm[-1].velocity[5], abs=0.006)


def test_velocities_that_turn_nan_for_good_are_skipped_and_then_derived():
    arm = moving_arm(2)
    intake = Intake()
    last = answers(intake, arm[:100] + [replace(s, velocity=[nan] * 6) for s in arm[100:]])[-1]
    assert intake.skipped["nan"] in (49, 50)
    np.testing.assert_allclose(last.velocity, arm[-1].velocity, atol=0.006)


def test_encoder_noise_at_rest_does_not_replace_a_zero_velocity():
    noise = np.random.default_rng(0).normal(0, 5e-5, (300, 6))
    at_rest = [JointSample(i / 500, ARM, 3 + n, 1 + n, [0.0] * 6) for i, n in enumerate(noise)]
    assert not np.any([r.velocity for r in readings(Intake(), at_rest)])


@pytest.mark.parametrize("half_turn", [pi, 180.0])
def test_an_endless_joint_that_wraps_keeps_its_derived_velocity(half_turn):
    wrapping = [
        JointSample(
            t, ["a"], [1 + t], [(half_turn * (t + 0.5) + half_turn) % (2 * half_turn) - half_turn]
        )
        for t in np.arange(300) / 100
    ]
    speeds = [r.velocity[0] for r in readings(Intake(), wrapping)[1:]]
    assert speeds == pytest.approx([half_turn] * 299)


@pytest.mark.parametrize("filling", [None, [0.0] * 6, [nan] * 6])
def test_absent_or_zero_filled_positions_are_not_a_parked_arm(filling):
    stream = [replace(s, position=filling, velocity=filling) for s in moving_arm(1)]
    found = readings(Intake(), stream)
    assert len(found) == 100
    assert all(r.position is None and r.velocity is None for r in found)

    strict = Intake()
    strict.needs_motion = True
    assert "external" in answers(strict, stream)[-1].message
    assert strict.skipped == {"no_position": 100}


def test_an_arm_may_come_to_rest_at_exactly_zero():
    parking = [
        JointSample(t, ARM, [1 + t] * 6, [(1 - t) ** 2] * 6, [2 * (t - 1)] * 6)
        for t in np.arange(101) / 100
    ]
    assert readings(Intake(), parking)[-1].position.tolist() == [0.0] * 6
