"""The simulated arm's action server, the estimator and the guard, together over DDS."""

import numpy as np
import pytest
from support.needs_ros import require_ros

require_ros()
pytest.importorskip("mujoco")
pytest.importorskip("sim_arm_msgs", reason="`make test` builds the simulated arm's action")

from tools.closed_loop.arm import Arm, Move
from tools.closed_loop.loop import closed_loop
from tools.closed_loop.program import CRATE, PALLET, START, solve, trained_model

pytestmark = pytest.mark.slow

# Moves are slow and limits wide, so that no outcome hangs on how busy this machine is.
SETTINGS = {
    "contact.threshold": 30,
    "collision.threshold": 1000,
    "stale_after_s": 2,
    "input.max_wait_s": 60,
    "input.queue_size": 2000,
    "estimator_timeout_s": 2,
    "slow_scale": 0.5,
    "ramp_s": 0.1,
}
OVER_THE_CRATE = solve(PALLET + np.array([0.0, 0.0, 0.11, 0.0]))
INTO_THE_CRATE = Move(solve(PALLET - np.array([0.0, 0.0, 0.2, 0.0])), 0.15, 1.5)
LONG_WAY_BACK = Move(START, 0.1, 1.5)


@pytest.fixture(scope="module")
def loop(ros, tmp_path_factory):
    folder = tmp_path_factory.mktemp("closed_loop")
    trained_model().save(folder / "model.npz")
    arm, settings = Arm(OVER_THE_CRATE, CRATE), {"model_path": folder / "model.npz", **SETTINGS}
    with (
        open(folder / "log", "w") as log,
        closed_loop(arm, settings, scalable=True, real_time=False, stdout=log, stderr=log) as loop,
    ):
        loop.log = (folder / "log").read_text
        yield loop


def stops_in_mid_move(loop, cause, fault):
    loop.resume_when_clear()
    logged, result = len(loop.log()), loop.send(LONG_WAY_BACK)
    loop.until(lambda: loop.arm.speed > 0.04)
    fault()
    assert not loop.completes(result)
    loop.until(lambda: loop.scale == 0.0 and loop.arm.speed < 0.001)
    loop.until(lambda: f"stopped: {cause}" in loop.log()[logged:])
    assert cause in loop.resume().message


def test_the_arm_stops_in_a_crate_and_only_an_override_backs_it_out(loop):
    force_n = loop.arm.trace.force_n
    loop.resume_when_clear()
    assert not loop.completes(loop.send(INTO_THE_CRATE))
    loop.until(lambda: "stopped: contact" in loop.log())
    assert force_n[-1] > 10

    back = Move(OVER_THE_CRATE, 0.4, 1.5)
    assert not loop.completes(loop.send(back)), "a new goal is cancelled"
    assert not loop.resume().success
    loop.overriding = True
    loop.until(lambda: loop.scale == 0.5)
    assert loop.completes(loop.send(back))
    assert "override ended" not in loop.log()
    loop.overriding = False
    assert force_n[-1] == 0.0
    loop.resume_when_clear()


def test_the_arm_stops_when_its_joint_states_do(loop):
    stops_in_mid_move(loop, "no_data", lambda: setattr(loop.driver, "publishing", False))
    loop.driver.publishing = True


def test_the_arm_stops_when_the_estimator_is_killed(loop):
    stops_in_mid_move(loop, "estimator_silent", loop.processes["node"].kill)
