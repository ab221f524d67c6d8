"""Contacts that the program announces."""

import numpy as np
import pytest
from support.arms import trained
from support.recorded import announced

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.replay import replay
from dense_armor_ros.offline.scoring import summarise
from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch

PRESS_N = np.array([30.0, 20.0, -15.0])


def pressed(seconds=6, start=2.0, end=4.0):
    run = stretch(seconds, seed=1)
    run.push(start, end, PRESS_N, label="free")
    return run


def stops(samples, parameters=None):
    """The times of the alarms that are not excused, of which there must be some or others."""
    estimator = trained(parameters)
    alarms = [one for one in (estimator.update(s) for s, _ in samples) if one.label != "free"]
    assert alarms
    return [one.time for one in alarms if not one.excused]


@pytest.fixture(scope="module")
def suited():
    """A factor a half above what the press reaches."""
    estimator = trained()
    peak = max(estimator.update(sample).contact_score for sample, _ in pressed())
    return {"contact.expected_factor": 1.5 * peak / estimator.parameters["contact.threshold"]}


def test_an_announced_press_is_a_contact_but_no_stop(suited):
    assert stops(pressed(), suited)
    assert not stops(announced(pressed(), (1.9, 5.0)), suited)


def test_the_alarm_may_fade_after_the_announcement_but_a_force_that_stays_stops(suited):
    assert max(stops(pressed(), suited)) >= 3.9
    assert not stops(announced(pressed(), (1.9, 3.9)), suited)
    assert stops(announced(pressed(), (1.9, 3.0)), suited)[0] < 3.05


@pytest.mark.parametrize(("share", "stopped"), [(0.4, False), (1.5, True)])
def test_the_arm_may_spring_back_after_the_press_but_only_gently(share, stopped):
    run = stretch(6, seed=1)
    run.push(2.0, 4.0, 3 * PRESS_N, rise_s=0.15)
    run.push(4.0, 4.2, -3 * share * PRESS_N, rise_s=0.1)
    alarms = stops(run, lenient := {"contact.expected_factor": 1000, "collision.threshold": 1000})
    assert max(alarms) > 4.1
    assert bool(stops(announced(run, (1.9, 4.0)), lenient)) == stopped


def test_a_harder_push_during_the_press_stops_until_the_whole_alarm_is_over(suited):
    run = pressed()
    run.push(2.6, 3.4, 3 * PRESS_N)
    found = stops(announced(run, (1.9, 5.0)), suited)
    assert 2.6 < found[0] < 3.0 and found[-1] > 3.7
    assert len(found) == round(100 * (found[-1] - found[0])) + 1


def test_an_impact_is_never_excused():
    run = pressed()
    run.strike(3.0)
    assert 3.0 <= stops(announced(run, (1.9, 5.0)), {"contact.expected_factor": 1000})[0] < 3.05


def test_an_effort_limit_is_never_excused():
    limited = {"contact.expected_factor": 1000, "contact.effort_limits": [0.001]}
    assert len(stops(announced(pressed(), (0.0, 6.0)), limited)) == 600


def test_a_contact_that_began_before_the_announcement_stays_a_stop(suited):
    assert stops(announced(pressed(), (2.8, 5.0)), suited)[-1] > 3.7


def test_a_program_that_hangs_is_excused_no_longer_than_the_limit_until_it_says_false(suited):
    run = pressed(9)
    run.push(6.0, 8.0, PRESS_N)
    brief = {**suited, "contact.expected_factor": 1000, "contact.expected_max_s": 3}
    hung = stops(announced(run, (0.0, 9.0)), brief)
    assert hung[0] == pytest.approx(3.0, abs=0.02) and hung[-1] > 7.5
    assert stops(announced(run, (0.0, 5.8), (5.9, 9.0)), brief)[-1] < 5.0


def test_evaluate_counts_no_excused_press_as_a_false_stop(suited):
    def false_alarms(samples):
        return summarise([replay(trained(suited), samples, "").scorer])["false_alarms"]

    assert (false_alarms(pressed()), false_alarms(announced(pressed(), (1.9, 5.0)))) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("batch", [True, False])
def test_a_press_that_is_labelled_free_is_not_learned(batch):
    run = stretch(40, joints=3, rate_hz=50)
    run.effort = np.random.default_rng(0).normal(0.0, 0.1, run.effort.shape)
    spans = [(start, start + 2.0) for start in range(10, 40, 3)]
    for span in spans:
        run.effort[run.during(*span), 0] += 3.0
    samples, external = announced(run, *spans), {"features.type": "external"}
    estimator = train([samples], external) if batch else StateEstimator(external)
    for sample, label in [] if batch else samples:
        estimator.update(sample, label)
    estimator.new_stretch()
    labels = [estimator.update(sample).label for sample, _ in list(run)[:600]]
    assert (labels[480], labels[550]) == ("free", "contact")
