"""With default parameters, the answer is never `free` and `ok` under a force that was seen."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support.arms import Answers, pushed, trained

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch

SIDEWAYS, DOWN = (60.0, 0.0, 0.0), (0.0, 0.0, -30.0)


def clear(estimates):
    return [one.time for one in estimates if (one.label, one.status) == ("free", "ok")]


def clamped_then_backing_out():
    """It stands from 3 s on, is pressed from 4 to 9 s, and moves off at 9 s."""
    run, moving = stretch(14, stops_at=2), stretch(14)
    late, source = run.time >= 9, slice(300, 800)
    for name in ("position", "velocity", "effort", "jacobian"):
        getattr(run, name)[late] = getattr(moving, name)[source]
    run.push(4, 9.3)
    return [sample for sample, _ in run]


def reloaded(old):
    new = trained()
    new.take_over_from(old)
    return new


def restarted(old):
    new = StateEstimator()
    new.carried_alarm = json.loads(json.dumps(old.carried_alarm))
    return new


def reset(old):
    old.reset()
    return old


@pytest.mark.parametrize("interrupt", [reloaded, restarted, reset])
def test_an_alarm_outlasts_another_model_or_none_until_the_arm_backs_away(interrupt):
    samples, estimator = clamped_then_backing_out(), trained()
    assert [estimator.update(sample).label for sample in samples[:480]][-1] == "contact"
    estimator = interrupt(estimator)
    labels = [estimator.update(sample).label for sample in samples[500:]]
    assert set(labels[:400]) == {"contact"}
    assert not any(map(is_alarm, labels[-300:]))


def test_a_payloads_name_does_not_end_an_alarm_that_a_cold_model_has_taken_over():
    samples, estimator = clamped_then_backing_out(), trained()
    for sample in samples[:480]:
        estimator.update(sample)
    estimator.reset()
    labels = {estimator.update(replace(s, payload="box")).label for s in samples[500:900]}
    assert labels == {"contact"}


@pytest.mark.parametrize(("end", "label"), [(2.22, "free"), (9.0, "contact")])
def test_a_push_that_is_let_go_just_before_the_arm_stands_ends_its_alarm(end, label):
    run = stretch(5, stops_at=2)
    run.push(1, end, rise_s=0.1)
    answers = Answers(trained(), run)
    assert answers.labels(1.3, 2.1) == {"contact"} and answers.labels(2.6) == {label}


def test_an_alarm_outlasts_the_input():
    estimator = trained()
    for sample in clamped_then_backing_out()[:700]:
        estimator.update(sample)
    silent = estimator.no_data("the driver has stopped")
    assert (silent.label, silent.status) == ("contact", "no_data")


@pytest.mark.parametrize(
    "carried", [[], {}, {"driven": True, "joints": {"a": [1.0, 0.0, 0.0]}}, {"joints": 3}]
)
def test_what_is_no_carried_alarm_is_refused(carried):
    with pytest.raises(InputError, match="each joint's load"):
        trained().carried_alarm = carried


@pytest.mark.slow
@pytest.mark.parametrize("name", [None, "box"])
def test_a_sideways_pull_is_not_learned_as_a_payload(name):
    run = stretch(45, reach_rad=0.5)
    run.push(3, 100, SIDEWAYS)
    run.payloads = [name if time > 2.8 else None for time in run.time]
    answers = Answers(trained(), run)
    assert clear(answers.during(4)) == []
    assert not answers.swaps()


@pytest.mark.slow
def test_announced_contact_is_not_learned_however_long():
    run = stretch(45)
    run.push(2, 40, DOWN)
    estimator = trained({"contact.expected_max_s": 60, "contact.expected_factor": 1000})
    estimates = [estimator.update(replace(s, expect_contact=1.9 < s.time < 40.2)) for s, _ in run]
    assert np.mean([one.excused for one in estimates[300:3900]]) > 0.9
    assert not any(one.events for one in estimates)
    assert {one.label for one in estimates[4050:]} == {"free"}


@pytest.mark.slow
@pytest.mark.parametrize("unnamed", [False, True])
def test_a_weight_that_was_carried_before_passes_only_when_asked_for(unnamed):
    run = stretch(90, stops_at=82, reach_rad=0.4)
    run.carry(3.0, run.during(2.8, 50.8))
    run.push(87, 100, (0.0, 0.0, -3.0 * 9.81), rise_s=0.1)
    answers = Answers(trained({"payload.unnamed": unnamed}), run)
    assert answers.labels(84, 87) == {"free"}
    assert answers.labels(87.2) == {"free" if unnamed else "contact"}


def test_efforts_that_are_frozen_from_the_start_are_no_data():
    run = stretch(8, stops_at=0)
    run.effort[:600] = run.effort[0]
    answers = Answers(trained(), run)
    assert answers.statuses(2, 6) == {"no_data"}
    assert "frozen" in answers.during(3)[0].reason
    assert answers.statuses(7) != {"no_data"}


@pytest.mark.slow
def test_coarse_efforts_that_stop_flickering_are_not_ok():
    training, run = stretch(120, seed=100), stretch(12, stops_at=2)
    for one in (training, run):
        standing = np.abs(one.velocity).max(axis=1) < 0.01
        for row in np.flatnonzero(standing[1:]):
            one.effort[row + 1] = one.effort[row]
    training.effort[-100:] = training.effort[-101]
    assert clear(Answers(train([training]), run).during(6)) == []


def test_a_model_that_has_only_seen_its_arm_stand_is_never_clear_to_move():
    estimator, labels = StateEstimator(), []
    for sample, _ in stretch(25, stops_at=0):
        labels.append(estimator.update(sample).label)
        assert not estimator.clear_to_move
    assert labels[-1] == "free"


@pytest.mark.slow
def test_a_push_after_a_swap_alarms_or_is_not_ok():
    run = pushed(50, first=22, every=3)
    run.carry(3.0, run.time > 2.8)
    answers = Answers(trained(), run)
    assert answers.swaps()
    for start in np.arange(22, 48, 3):
        assert clear(answers.during(start + 0.4, start + 0.6)) == []
