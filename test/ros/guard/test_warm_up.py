"""The guard, a cold estimator and the simulated arm, without ROS."""

from statistics import mean

import pytest

pytest.importorskip("mujoco")

from tools.closed_loop.cold_start import cold_start

pytestmark = pytest.mark.slow


def test_an_arm_that_stood_first_warms_up_slowly_and_reaches_full_speed_by_itself():
    orders = list(cold_start(seconds=110, stand_s=18))
    assert orders[-1].triggers == 0, "it was never stopped"
    assert {order.scale for order in orders[2500:6000]} == {0.25}
    assert mean(order.scale for order in orders[-900:]) > 0.85
    assert max(order.scale for order in orders[-900:]) == 1.0


def test_a_warm_up_that_is_allowed_after_a_long_wait_outlasts_the_first_move():
    orders = list(cold_start(seconds=24, stand_s=18, scalable=False))
    assert {order.state for order in orders[1810:]} == {"slowed"}
