"""The geared arm is stopped as soon as it meets a crate, and stays pressed against it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

pytest.importorskip("mujoco")

from dense_armor_ros.estimator import StateEstimator
from tools.closed_loop.arm import Arm, Crate, Move
from tools.closed_loop.program import CRATE, PALLET, solve, trained_model
from tools.simulation.cell.arm import COULOMB, NM_PER_AMPERE, VISCOUS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def snapshot():
    return trained_model().snapshot()


def labels_of(estimator, arm, samples):
    return [estimator.update(arm.step()).label for _ in range(samples)]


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
    labels = partial(labels_of, estimator, arm)

    labels(50)
    drive(arm, -0.2, 0.15)
    while labels(1) == ["free"]:
        assert arm.trace.force_n[-1] < 40.0
    arm.cancel()
    assert "free" not in labels(900)
    assert 15.0 < arm.trace.force_n[-1] < 40.0
    drive(arm, 0.11, 0.3)
    assert set(labels(300)[200:]) == {"free"}


@pytest.mark.parametrize("newtons_per_m", [600.0, 5000.0])
def test_an_arm_that_backs_out_part_of_the_way_is_still_clamped(snapshot, newtons_per_m):
    estimator = StateEstimator.from_snapshot(snapshot)
    crate = Crate(CRATE.top, newtons_per_m=newtons_per_m)
    arm = Arm(solve(PALLET + np.array([0.0, 0.0, 0.11, 0.0])), crate)
    labels = partial(labels_of, estimator, arm)

    labels(50)
    drive(arm, -0.3, 0.15)
    while arm.trace.force_n[-1] < 60.0:
        labels(1)
    arm.cancel()
    seen = labels(200)
    drive(arm, 0.11, 0.1)
    while arm.trace.force_n[-1] > 20.0:
        seen += labels(1)
    arm.cancel()
    assert "free" not in seen + labels(400)
    assert 10.0 < arm.trace.force_n[-1] < 30.0
    drive(arm, 0.11, 0.3)
    assert set(labels(400)[300:]) == {"free"}


@pytest.mark.parametrize(("frictions", "label"), [(1.0, "free"), (1.4, "contact")])
def test_a_clamp_is_found_although_the_robot_stopped_before_the_residual_rose(
    snapshot, frictions, label
):
    """At rest the joints hold this multiple of their sliding friction, inside the band."""
    estimator = StateEstimator.from_snapshot(snapshot)
    arm = Arm(solve(PALLET + np.array([0.0, 0.0, 0.21, 0.0])))
    labels_of(estimator, arm, 50)
    drive(arm, -0.2, 0.3)
    moving = [arm.step() for _ in range(50)]
    assert {estimator.update(sample).label for sample in moving} == {"free"}
    arm.cancel()
    stopped = [arm.step() for _ in range(200)]

    velocity = moving[-1].velocity
    excess = (frictions - 1.0) * COULOMB * np.sign(velocity) * (np.abs(velocity) > 0.02)
    held = np.mean([sample.effort for sample in moving[-10:]], axis=0)
    held += (excess - VISCOUS * velocity) / NM_PER_AMPERE
    change = held - np.mean([sample.effort for sample in stopped[50:]], axis=0)
    seen = [
        estimator.update(replace(sample, effort=sample.effort + change * min(i / 10, 1.0))).label
        for i, sample in enumerate(stopped)
    ]
    assert set(seen[30:]) == {label}
