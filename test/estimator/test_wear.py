import pytest
from support.worn import FRICTION_TIMES, model, worn

from dense_armor_ros.estimator import StateEstimator
from tools.analytic_arm import stretch

pytestmark = pytest.mark.slow


def played(run):
    """The estimator after the run, and its drift alarms."""
    estimator = StateEstimator.load(model())
    events = [event for sample, _ in run for event in estimator.update(sample).events]
    return estimator, [event for event in events if not event.swapped]


def test_a_worn_joint_is_named_with_its_friction_and_the_others_are_not():
    estimator, (alarm,) = played(worn())
    assert (alarm.cause, alarm.joints) == ("dynamics", ("joint2",))
    assert alarm.wear[1].dry_friction > 1.3
    assert [one.worn for one in estimator.wear] == [False, True, False]
    dry = [one.dry_friction for one in estimator.wear]
    assert dry == pytest.approx([1.0, FRICTION_TIMES, 1.0], abs=0.12)


def test_an_unchanged_arm_is_not_called_worn():
    estimator, alarms = played(worn(times=1.0))
    assert not alarms and not any(one.worn for one in estimator.wear)


def test_most_of_a_sensors_creep_shows_as_that_joints_offset():
    run = worn(90.0, times=1.0)
    run.effort[:, 1] += 0.002 * run.time.clip(max=60.0)
    offsets = [one.offset for one in played(run)[0].wear]
    assert 0.06 < offsets[1] < 0.14 and abs(offsets[0]) < 0.03


def test_no_friction_is_given_for_an_arm_that_has_only_stood():
    estimator, _ = played(stretch(10.0, joints=3, stops_at=0.0))
    assert [(one.dry_friction, one.viscous_friction) for one in estimator.wear] == [(None,) * 2] * 3
    assert estimator.wear[0].in_words.startswith("offset ")
