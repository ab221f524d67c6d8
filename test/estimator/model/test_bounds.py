"""What the score does not depend on, and how far slow changes are followed."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.arms import Answers, pushed, trained

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.signals.motion import ARM_ACCELERATION, STILL
from tools.analytic_arm import stretch


@pytest.mark.slow
@settings(max_examples=3, phases=[Phase.generate])
@given(st.integers(0, 2), st.integers(-12, 12).filter(bool), st.integers(0, 100))
def test_no_score_depends_on_the_unit_of_one_joints_effort(joint, power, seed):
    """By a power of two, so that rounding cannot tip the choice of a term."""
    scores = []
    for factor in (1.0, 2.0**power):
        run = pushed(26, first=18, joints=3, rate_hz=50, seed=seed)
        run.carry(1.0, run.time > 22, "box")
        run.effort[:, joint] *= factor
        answers = Answers(StateEstimator({"learning.warm_up_s": 12}), run)
        scores.append([(one.contact_score, one.collision_score) for one in answers.all])
    assert np.max(scores[0]) > 8.5
    np.testing.assert_allclose(*scores, rtol=1e-3, atol=1e-3)


def test_a_clamp_that_is_there_from_the_first_sample_is_never_free_nor_a_collision():
    run = stretch(1, stops_at=0)
    run.push(-1, 2)
    answers = Answers(trained(), run)
    assert answers.labels() == {"unknown", "contact"} and answers.labels(0.1) == {"contact"}


@pytest.mark.slow
@pytest.mark.parametrize(("newtons_per_s", "followed"), [(0.005, True), (0.2, False)])
def test_a_standing_arm_follows_a_drifting_sensor_but_not_a_slow_clamp(newtons_per_s, followed):
    run = stretch(200, stops_at=0, reach_rad=0.0, rate_hz=25)
    run.apply(np.array([0.0, 0.0, -newtons_per_s]), np.maximum(run.time - 20, 0.0))
    run.push(195, 197)
    answers = Answers(StateEstimator(), run)
    assert answers.labels(150, 194) == {"free" if followed else "contact"}
    assert answers.labels(195.6, 196.5) == {"contact"}


@pytest.mark.slow
def test_a_change_that_cannot_be_relearned_ends_as_a_mismatch():
    estimator, run = trained(), stretch(190, pause_s=0.0, rate_hz=25)
    run.effort += 6.0 * np.sin(np.outer(run.time, np.linspace(0.9, 1.7, 7)))
    answers = Answers(estimator, run)
    assert answers.alarms("dynamics") and "adapting" in answers.statuses()
    assert answers.statuses(180) == {"no_data"} and "relearned" in estimator.mismatch


@pytest.mark.parametrize(("driven", "labels"), [(False, {"contact"}), (True, set())])
def test_a_knock_does_not_hide_in_the_noise_of_the_acceleration_that_it_causes(driven, labels):
    """The same residual may be the model's error, if it is the motors that accelerate the arm."""
    estimator, run = trained({"collision.threshold": 1000}), stretch(3, seed=100, stops_at=0)
    noise = estimator.pipeline.arm.bank.model.data.noise
    noise.weights[:, ARM_ACCELERATION - STILL] = 30.0 * noise.typical
    noise.ceiling[:] = 1e9
    acceleration = 7.0 * np.sin(np.pi * np.clip((run.time - 2.0) / 0.2, 0.0, 1.0)) ** 2
    run.velocity[:, 1] += 0.01 * acceleration.cumsum()
    run.position[:, 1] += 0.01 * run.velocity[:, 1].cumsum()
    needed = 1.2 * (np.tanh(run.velocity[:, 1] / 0.01) + run.velocity[:, 1] + acceleration)
    run.effort[:, 1] += 2.0 * driven * needed
    assert Answers(estimator, run).labels(2.0, 2.2) - {"free"} == labels
