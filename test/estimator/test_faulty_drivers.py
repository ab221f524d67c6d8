"""The whole estimator, with a model of a sound driver, on what faulty ones publish."""

import warnings
from dataclasses import replace
from math import isfinite

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.arms import Answers, trained
from support.drivers import WRONG_VELOCITIES, held, in_bursts, messages

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch


def pushed_once():
    """It begins in the pause after a move."""
    run = stretch(9, seed=3)
    run.push(7.0, 8.0)
    rows = slice(255, None)
    arrays = ("time", "position", "velocity", "effort", "jacobian", "labels", "payloads")
    return replace(run, **{name: getattr(run, name)[rows] for name in arrays})


def blinking(run):
    run.position[50::100] = 0.0
    return run


FAULTS = {
    **{
        f"velocity {kind}": lambda run, wrong=wrong: replace(run, velocity=wrong(run))
        for kind, wrong in WRONG_VELOCITIES.items()
    },
    "held values": lambda run: held(replace(run, velocity=np.nan * run.velocity), 2),
    "bursts": lambda run: replace(
        run, time=2.55 + in_bursts(run, [5]).time, velocity=np.nan * run.velocity
    ),
    "blinking positions": blinking,
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_push_is_found_and_nothing_else(fault):
    answers = Answers(trained(), FAULTS[fault](pushed_once()))
    assert answers.labels(0, 7) | answers.labels(8.4) <= {"free", "unknown"}
    assert answers.share("free", 0, 7) > 0.95 and answers.share("contact", 7.3, 7.7) > 0.9


def test_a_frozen_effort_is_never_free():
    run = stretch(5, seed=3)
    run.effort[run.time > 1, 6] = run.effort[100, 6]
    answers = Answers(trained(), run)
    assert answers.statuses(1.7) == {"no_data"} and "joint7" in answers.all[-1].reason


EXTREMES = [0.0, 5e-324, 1e-308, 1e-160, 1e-30, 2e-30, 1e-12, 1e6, 9e7, 1e8, 1e300, np.inf, np.nan]
extremes = st.builds(
    lambda size, sign: size * sign, st.sampled_from(EXTREMES), st.sampled_from([1, -1])
)
spoilings = st.tuples(
    st.sampled_from(["effort", "position", "velocity", "time"]),
    st.sampled_from([np.multiply, np.add, lambda old, new: 0 * old + new]),
    extremes,
    st.sampled_from([slice(None), slice(0, 1), slice(1, 2)]),
    st.sampled_from([slice(None), slice(60, None), slice(60, 61), slice(None, None, 2)]),
)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(spoilings, min_size=1, max_size=3), st.booleans())
def test_no_sample_can_end_the_estimator(spoiled, warm):
    run = stretch(8, seed=1, rate_hz=20) if not warm else stretch(1.5, seed=1)
    with np.errstate(all="ignore"):
        for field, change, value, joints, rows in spoiled:
            part = rows if field == "time" else (rows, joints)
            getattr(run, field)[part] = change(getattr(run, field)[part], value)
    estimator = trained() if warm else StateEstimator({"learning.warm_up_s": 4.0})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for sample in messages(run):
            estimate = estimator.update(sample)
            assert isfinite(estimate.contact_score) and isfinite(estimate.collision_score)
            assert sum(estimate.probabilities.values()) == pytest.approx(1.0)
    assert "malformed" not in estimator.intake.skipped


@pytest.mark.slow
def test_an_effort_that_is_mostly_zero_neither_alarms_nor_counts_as_frozen():
    seen, run = stretch(40, seed=1, reach_rad=0.6), stretch(20, seed=1, reach_rad=0.6)
    for effort in (seen.effort[:, -1], run.effort[:, -1]):
        effort -= np.clip(effort, -0.42, 0.42)
    run.push(17.0, 18.0)
    joints = [f"joint{n + 1}" for n in range(7)]
    answers = Answers(train([list(seen)], {"joints": joints}, use_labels=False), run)
    assert 0.8 < np.mean(run.effort[:, -1] == 0.0) < 0.99
    assert answers.labels(0.5, 17.0) == {"free"} and answers.share("contact", 17.3, 17.7) == 1.0
