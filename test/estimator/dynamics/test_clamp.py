"""The geared arm is stopped as soon as it meets a crate, and stays pressed against it."""

import numpy as np
import pytest

pytest.importorskip("mujoco")

from dense_armor_ros.estimator import StateEstimator
from tools.closed_loop.arm import Arm, Move
from tools.closed_loop.program import CRATE, PALLET, solve, trained_model


@pytest.fixture(scope="module")
def snapshot():
    return trained_model().snapshot()


def drive(arm, height_m, speed):
    arm.start(Move(solve(PALLET + np.array([0.0, 0.0, height_m, 0.0])), speed, 1.5))


@pytest.mark.parametrize("threshold", [8.5, 30.0])
def test_a_clamp_that_static_friction_takes_over_lasts_until_the_arm_backs_away(
    snapshot, threshold
):
    estimator = StateEstimator.from_snapshot(
        snapshot, {"contact.threshold": threshold, "collision.threshold": 1000}
    )
    arm = Arm(solve(PALLET + np.array([0.0, 0.0, 0.11, 0.0])), CRATE)

    def labels(samples):
        return [estimator.update(arm.step()).label for _ in range(samples)]

    labels(50)
    drive(arm, -0.2, 0.15)
    while labels(1) == ["free"]:
        assert arm.trace.force_n[-1] < 40.0
    arm.cancel()
    assert "free" not in labels(900)
    assert 15.0 < arm.trace.force_n[-1] < 40.0
    drive(arm, 0.11, 0.3)
    assert set(labels(300)[200:]) == {"free"}
