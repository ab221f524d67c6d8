from dataclasses import replace
from math import tau

import numpy as np
import pytest
from support.arms import Answers
from support.drivers import messages, taken_in

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.intake import Reading
from dense_armor_ros.estimator.signals.units import AngleUnit
from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch

MOVING = stretch(9, joints=6, seed=1, rate_hz=50)
PARKED = stretch(9, joints=6, seed=1, rate_hz=50, stops_at=0)
PARKED.position += np.random.default_rng(0).normal(0, 2e-5, PARKED.position.shape)


def unit_of(run, **changes):
    intake, answers = taken_in(messages(run, velocity=None, **changes))
    unit = AngleUnit("auto", intake.joints)
    changes = sum(unit.changes_at(one) for one in answers if isinstance(one, Reading))
    return unit, changes


@pytest.mark.parametrize("run", [MOVING, PARKED], ids=["moving", "parked"])
@pytest.mark.parametrize("turns", [[2, 0, 0, 2, 0, 2], [-3, 2, 5, 2, 40, 2]])
def test_no_offset_makes_radians_degrees(run, turns):
    unit, changes = unit_of(replace(run, position=run.position + tau * np.array(turns)))
    assert (unit.name, changes) == ("radians", 0)
    assert "taken to be in radians" in unit.note


@pytest.mark.parametrize(("run", "pace"), [(MOVING, 1), (MOVING, 0.1), (PARKED, 1)])
def test_degrees_are_told_by_speed_range_or_flicker(run, pace):
    unit, _ = unit_of(replace(run, position=np.degrees(run.position), time=run.time / pace))
    assert unit.name == "degrees" and "taken to be in degrees" in unit.note


@pytest.mark.parametrize("wheel", ["wheel", "drive"])
def test_fast_wheels_do_not_outvote_the_arm(wheel):
    position = np.column_stack([MOVING.position[:, :4], np.outer(MOVING.time, [12, 12]) + 50])
    position[:, 0] += 2 * tau
    names = ("a", "b", "c", "d", f"left_{wheel}", f"right_{wheel}")
    assert unit_of(replace(MOVING, position=position), names=names)[0].name == "radians"


def test_an_arm_that_has_only_stood_may_still_turn_out_to_be_in_degrees():
    estimator = StateEstimator()
    for run in (stretch(17, joints=3, rate_hz=50, stops_at=0), stretch(2, joints=3, rate_hz=50)):
        assert not estimator.in_degrees
        Answers(
            estimator, replace(run, position=np.degrees(run.position), velocity=run.velocity * 57.3)
        )
    assert estimator.in_degrees


def on_a_lift(seconds, seed):
    """The first joint is a vertical axis in metres and newtons, which carries 30 kg."""
    run = stretch(seconds, joints=4, seed=seed, rate_hz=50)
    run.position[:, 0] *= 0.2
    run.velocity[:, 0] *= 0.2
    run.effort[:, 0] = 294.0 + 25.0 * run.effort[:, 0]
    return run


@pytest.mark.slow
def test_a_prismatic_joint_feels_a_push_and_hides_none():
    estimator, run = train([list(on_a_lift(90, 100))], use_labels=False), on_a_lift(12, 1)
    run.effort[run.during(4, 5), 0] += 80.0
    run.effort[run.during(7, 8), 2] += 3.0
    answers = Answers(estimator, run)
    assert not estimator.in_degrees and not estimator.intake.warnings
    assert "free" not in answers.labels(4.3, 5) | answers.labels(7.3, 8)
    assert answers.labels(1, 4) | answers.labels(6.5, 7) | answers.labels(8.6) == {"free"}
