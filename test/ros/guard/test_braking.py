"""The guard's own stop brakes the simulated arm. No ROS."""

import numpy as np
import pytest

pytest.importorskip("mujoco")

from support.once import made_once

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import is_alarm
from tools.closed_loop.arm import Arm, Move
from tools.closed_loop.program import CYCLE, START, trained_model
from tools.simulation.cell.program import SLOW

pytestmark = pytest.mark.slow

CANCEL_S = 1.2


def trained():
    return StateEstimator.load(made_once("loop.npz", lambda path: trained_model().save(path)))


def alarms_after_a_cancel(scale, hit_n=0.0):
    """Seconds from the cancel to each sample that alarms. The hit is upwards, for 50 ms."""
    estimator, arm, alarms = trained(), Arm(START, seed=3), []
    arm.scale = scale
    arm.start(Move(CYCLE[0].position, *SLOW, wait_s=0.6 * scale))
    while arm.time < CANCEL_S + 0.5:
        since_s = arm.time - CANCEL_S
        if since_s >= 0.0:
            arm.cancel()
        if is_alarm(estimator.update(arm.step(hit_n * (0.005 < since_s < 0.055))).label):
            alarms.append(since_s)
    return alarms


@pytest.mark.parametrize("scale", [0.25, 0.5, 1.0])
def test_braking_at_a_cancel_is_no_touch_but_a_hit_during_it_is(scale):
    assert alarms_after_a_cancel(scale) == []
    for hit_n in (-80.0, 80.0):
        assert 0.0 < alarms_after_a_cancel(scale, hit_n)[0] < 0.055


@pytest.mark.parametrize(
    ("force_n", "rise_s", "worst"),
    [(40, 0.3, "contact"), (-40, 0.3, "contact"), (140, 0.04, "collision")],
)
def test_the_stop_at_an_alarm_neither_ends_it_nor_changes_its_kind(force_n, rise_s, worst):
    estimator, arm, episodes = trained(), Arm(START, seed=3), []
    arm.start(Move(CYCLE[0].position, *SLOW, wait_s=0.3))
    while arm.time < 1.4:
        push_n = np.interp(arm.time, (0.8, 0.8 + rise_s), (0, force_n))
        if episode := estimator.update(arm.step(push_n)).episode:
            arm.cancel()
            episodes.append(episode)
    assert all(episode.end is None for episode in episodes)
    assert episodes[-1].label == worst
