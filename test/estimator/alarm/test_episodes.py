from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.arms import Answers, trained

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.alarm.status import status_of
from tools.analytic_arm import stretch


def test_an_alarm_is_an_episode_with_a_start_a_peak_and_an_end():
    run = stretch(6)
    run.push(1, 2.5)
    run.strike(4)
    answers = Answers(trained({"decision.latch_collision": True}), run)
    push, impact = (e.episode for e in answers.all if e.episode and e.episode.end is not None)
    assert 1 < push.start < 1.3 < push.peak_time < 2.3 < push.end < 2.9
    assert (push.label, impact.label) == ("contact", "collision")
    assert push.peak_score == max(e.contact_score for e in answers.during(1, 3))
    assert push.position == pytest.approx(run.position[round(100 * push.start)])
    assert push.joints and "joint7" not in push.joints
    assert (answers.all[-1].label, answers.all[-1].verdict) == ("collision", "free")


def test_an_effort_limit_is_an_episode_of_its_joint_before_any_model():
    estimator = StateEstimator({"contact.effort_limits": [0, 500]})
    first, second, third = (sample for sample, _ in stretch(0.03, joints=2))
    second = replace(second, effort=[1.0, 600.0])
    assert estimator.update(first).episode is None
    assert estimator.exceeds_limits(second) and not estimator.exceeds_limits(third)
    estimate = estimator.update(second)
    assert estimate.over_limit and estimate.episode.joints == ("joint2",)
    assert estimator.update(third).episode.end == third.time


@given(*[st.booleans()] * 6)
def test_the_status_is_ok_only_when_nothing_is_amiss(ready, fault, relearning, novel, dull, new):
    amiss = not ready or fault or relearning or novel or dull
    assert (status_of(ready, fault, relearning, novel, dull, new) == "ok") != amiss
