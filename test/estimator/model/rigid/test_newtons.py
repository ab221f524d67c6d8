"""`contact.require_n` and `contact.ignore_below_n`, in the simulated cell."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.arms import trained
from support.described import answers, described, held, untouched

from tools.analytic_arm import stretch
from tools.simulation.cell import Cell, Touch, simulate


@cache
def touched():
    touches = [Touch("push", newtons, "motion", "tool") for newtons in (55.0, 130.0, 55.0)]
    return simulate(Cell(seed=5, minutes=0.8, masses="0", override="1", touches=touches), True)


def pushes(run):
    return [one for one in run.events if one.kind == "push"]


def alarmed(run, estimates):
    return [any(e.label != "free" for e, _ in held(run, estimates, one)) for one in pushes(run)]


@pytest.mark.slow
def test_a_light_force_is_ignored_and_a_larger_one_alarms_until_it_has_gone():
    run = touched()
    plain = answers(described(), run)
    tolerant = answers(described({"contact.ignore_below_n": 60}), run)
    assert alarmed(run, plain) == [True] * 3 and alarmed(run, tolerant) == [False, True, False]
    hard = pushes(run)[1]
    assert all(hard.start < e.time < hard.end + 0.3 for e in tolerant[20:] if e.label != "free")
    assert 60 < tolerant[300].sensitivity_n - plain[300].sensitivity_n < 120


@pytest.mark.slow
def test_raising_the_limit_ends_an_alarm_that_is_on():
    run, estimator = touched(), described()
    start, end = pushes(run)[0].held
    middle = (start + end) / 2
    assert answers(estimator, run.between(0, middle))[-1].label == "contact"
    estimator.set_parameters({"contact.ignore_below_n": 60})
    assert [estimator.update(one) for one, _ in run.between(middle, end)][-1].label == "free"


@pytest.mark.slow
def test_the_arm_is_insensitive_where_it_moves_and_could_not_feel_the_required_force():
    estimator, run, rows = described({"contact.require_n": 40}), untouched().between(0, 15), []
    for sample, _ in run:
        newtons = estimator.update(sample).sensitivity_n or np.inf
        rows.append((newtons > 40, estimator.insensitive, estimator.clear_to_move))
    (dull, insensitive, clear), speed = np.array(rows).T, np.abs(run.velocity).max(axis=1)
    assert 0 < dull[speed > 0.3].mean() < 1 and np.array_equal(*np.array(rows)[speed > 0.3].T[:2])
    assert insensitive[speed < 0.005].mean() < 0.05 < dull[speed < 0.005].mean()
    assert clear.any() and not (clear & insensitive).any()


def test_the_sensitivity_covers_a_part_that_is_changing_hands():
    estimator, run = described(), untouched()
    estimator.pipeline.arm.bank.models["box"] = heavy = estimator.pipeline.arm.bank.model.fork(750)
    heavy.data.warm_up.done, regressor = True, estimator.urdf.observer.reference.regressor
    heavy.dynamics.fit.weights[:, regressor.tool] += (
        5.0 * heavy.dynamics.fit.weights[:, regressor.part]
    )
    plain = answers(described(), run.between(0, 5.3))[-1]
    answers(estimator, run.between(0, 5))
    named = [estimator.update(replace(one, payload="box")) for one, _ in run.between(5, 5.3)][-1]
    assert named.label == "free" and named.sensitivity_n > plain.sensitivity_n + 0.9 * 5.0 * 9.81


def test_without_newtons_no_requirement_is_met_and_no_force_ignored():
    estimator, run = trained({"contact.require_n": 500, "contact.ignore_below_n": 500}), stretch(5)
    run.push(3.5, 5.0)
    steps = [(estimator.update(sample).label, estimator.insensitive) for sample, _ in run]
    assert steps[125] == ("free", True) and steps[425][0] == "contact"
