from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.arms import Answers, pushed, same, trained

from dense_armor_ros.estimator import InputError, StateEstimator
from tools.analytic_arm import stretch

LATCH = {"decision.latch_collision": True}
SAMPLES = [sample for sample, _ in stretch(2)]


@given(
    st.sampled_from(["effort", "position", "velocity"]),
    st.sampled_from([np.nan, np.inf, 2e37, -1e254]),
    st.integers(0, 6),
)
@settings(max_examples=15)
def test_an_invalid_sample_is_counted_and_changes_nothing(field, value, joint):
    estimator = trained()
    for sample in SAMPLES[:20]:
        estimator.update(sample)
    before, values = estimator.snapshot(), list(getattr(SAMPLES[20], field))
    values[joint] = value
    estimate = estimator.update(replace(SAMPLES[20], **{field: values}), "contact")
    assert (estimate.label, estimate.status) == ("unknown", "no_data")
    assert set(estimate.probabilities.values()) == {1 / 3}
    assert estimator.intake.skipped.total() == 1
    assert same(before, estimator.snapshot())


@given(st.integers(0, 10**6), st.sampled_from([1e-6, 1.0, 1e6]), st.sampled_from([0.0, 1.0, 1e4]))
@settings(max_examples=10)
def test_wild_but_valid_input_gives_probabilities(seed, effort, motion):
    random, estimator = np.random.default_rng(seed), StateEstimator({"learning.warm_up_s": 2})
    for sample, _ in stretch(8, joints=3, rate_hz=30):
        noise = random.standard_cauchy((3, 3)).clip(-50, 50)
        estimate = estimator.update(
            replace(
                sample,
                effort=effort * noise[0],
                position=sample.position + motion * noise[1],
                velocity=motion * noise[2],
            ),
            ("free", "contact", None)[random.integers(3)],
        )
        assert sum(estimate.probabilities.values()) == pytest.approx(1.0)


@pytest.mark.parametrize("make", [StateEstimator, trained])
def test_an_estimate_is_a_frozen_value_with_only_its_declared_fields(make):
    estimate = make().update(SAMPLES[0])
    assert vars(estimate).keys() <= vars(replace(estimate)).keys()
    # Not with ==, which from Python 3.13 on compares the arrays among the fields.
    assert all(getattr(estimate, name) is value for name, value in vars(replace(estimate)).items())
    with pytest.raises(FrozenInstanceError):
        estimate.label = "free"


def test_the_residual_is_the_torque_of_the_push():
    run = stretch(3)
    free = run.effort.copy()
    run.push(0.5, 3.5, rise_s=0.2)
    estimate = Answers(trained(), run).all[280]
    torque = (run.effort - free)[280]
    assert np.linalg.norm(estimate.residual - torque) < 0.1 * np.linalg.norm(torque)


def test_effort_limits_alarm_in_every_status():
    estimator = StateEstimator({"contact.effort_limits": [0, 0, 0, 0, 0, 0, 5]})
    high = [*SAMPLES[1].effort[:6], -6.0]
    estimates = [
        estimator.update(sample)
        for sample in (
            SAMPLES[0],
            replace(SAMPLES[1], effort=high),
            replace(SAMPLES[2], effort=[np.nan, *high[1:]]),
            replace(SAMPLES[3], effort=[*high[:6], 2e37]),
        )
    ]
    assert [(estimate.label, estimate.status) for estimate in estimates] == [
        ("unknown", "warming_up"),
        ("contact", "warming_up"),
        ("contact", "no_data"),
        ("unknown", "no_data"),
    ]


def test_limits_that_do_not_match_the_joints_fail_closed():
    estimate = StateEstimator({"contact.effort_limits": [5, 5]}).update(SAMPLES[0])
    assert estimate.status == "no_data" and "2 values for the 7 joints" in estimate.reason
    with pytest.raises(InputError, match="2 values for the 7 joints"):
        trained().set_parameters({"contact.effort_limits": [5, 5]})


def test_the_latch_holds_through_no_data_and_reset_until_cleared():
    estimator, run = trained(LATCH), stretch(3)
    run.strike(1)
    assert Answers(estimator, run).labels(1.03) == {"collision"}
    assert estimator.no_data("stopped").label == "collision"
    estimator.reset()
    assert estimator.update(SAMPLES[0]).label == "collision"
    estimator.clear_collision()
    assert estimator.update(SAMPLES[1]).label == "unknown"


def test_with_a_latch_it_is_not_clear_to_move_until_cleared_once():
    plain, latching = trained(), trained(LATCH)
    for estimator in (plain, latching):
        assert not estimator.clear_to_move
        Answers(estimator, stretch(1, seed=100))
    assert plain.clear_to_move and not latching.clear_to_move
    latching.clear_collision()
    assert latching.clear_to_move
    latching.no_data("stopped")
    assert not latching.clear_to_move


def test_a_changed_threshold_acts_on_the_next_sample_and_keeps_the_model():
    estimator = trained()
    assert [estimator.update(sample) for sample in SAMPLES[:50]][-1].label == "free"
    estimator.set_parameters({"contact.threshold": 0.1})
    assert estimator.update(SAMPLES[50]).label == "contact"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"features.type": "raw"}, "read-only"),
        ({"contact.treshold": 3}, "did you mean 'contact.threshold'"),
        ({"decision.off_probability": 0.99}, "must not exceed"),
        ({"softmax.eta": "fast"}, "must be a number"),
    ],
)
def test_a_bad_change_is_refused_whole(changes, cause):
    estimator = StateEstimator()
    before = dict(estimator.parameters)
    with pytest.raises(InputError, match=cause):
        estimator.set_parameters({"collision.threshold": 3, **changes})
    assert estimator.parameters == before


def test_another_robot_is_a_mismatch():
    estimator = trained()
    for sample, _ in pushed(2):
        estimate = estimator.update(replace(sample, names=[f"other_{n}" for n in sample.names]))
    assert estimate.label == "unknown"
    assert "joint1" in estimator.mismatch
