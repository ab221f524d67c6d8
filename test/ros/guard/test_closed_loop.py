"""The simulated arm's controllers, the estimator and the guard, together over DDS."""

import numpy as np
import pytest
from support.needs_ros import require_ros

require_ros()
pytest.importorskip("mujoco")
pytest.importorskip("sim_arm_msgs", reason="`make test` builds the simulated arm's interfaces")

from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from tools.closed_loop.arm import Arm, Move
from tools.closed_loop.controllers import FORWARD, TRAJECTORY, planned
from tools.closed_loop.loop import closed_loop
from tools.closed_loop.program import CRATE, PALLET, START, solve, trained_model
from tools.closed_loop.servo import PAUSE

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
    "trigger_services": PAUSE,
    "stop_controllers": f"[{TRAJECTORY},{FORWARD}]",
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
    assert cause in loop.call("resume").message


def test_the_arm_stops_in_a_crate_and_an_override_backs_it_out(loop):
    force_n = loop.arm.trace.force_n
    loop.resume_when_clear()
    assert not loop.completes(loop.send(INTO_THE_CRATE))
    loop.until(lambda: "stopped: contact" in loop.log())
    assert force_n[-1] > 10

    back = Move(OVER_THE_CRATE, 0.4, 1.5)
    assert not loop.completes(loop.send(back)), "a new goal is cancelled"
    assert not loop.call("resume").success
    loop.overriding = True
    loop.until(lambda: loop.scale == 0.5)
    assert loop.completes(loop.send(back))
    assert "override ended" not in loop.log()
    loop.overriding = False
    assert force_n[-1] == 0.0
    loop.resume_when_clear()


def presses_on_the_crate(loop):
    loop.until(lambda: loop.state["state"] == "stopped" and loop.arm.speed < 0.005)
    return loop.arm.trace.force_n[-1] > 10


def retreats(loop):
    loop.start_retreat()
    assert loop.retreat_ending().startswith("the force has gone")
    assert loop.arm.trace.force_n[-1] == 0.0
    assert (loop.state["state"], loop.scale) == ("stopped", 0.0)


def test_a_retreat_waits_to_be_asked_ends_at_a_new_force_and_then_frees_the_arm(loop):
    loop.resume_when_clear()
    assert "not stopped" in loop.call("retreat").message
    assert not loop.completes(loop.send(INTO_THE_CRATE))
    loop.wait(2.0)
    assert presses_on_the_crate(loop)
    loop.start_retreat()
    loop.driver.push_n = 100.0
    assert "grew" in loop.retreat_ending()
    loop.driver.push_n = 0.0
    loop.wait(1.0)
    retreats(loop)


def test_a_trajectory_from_the_topic_does_not_go_on_at_the_resume(loop):
    topic = loop.node.create_publisher(JointTrajectory, f"{TRAJECTORY}/joint_trajectory", 1)
    loop.until(topic.get_subscription_count)
    loop.driver.publishing = False
    loop.until(lambda: loop.arm.scale == 0.0 and not loop.arm.busy)
    loop.driver.publishing = True
    topic.publish(planned(INTO_THE_CRATE, stood := loop.arm.target))
    loop.until(lambda: loop.arm.busy)
    loop.resume_when_clear()
    loop.wait(1.0)
    assert loop.arm.scale > 0.0 and np.abs(loop.arm.target - stood).max() < 1e-3


def test_a_servo_is_paused_in_the_crate_and_the_other_controller_backs_it_out(loop):
    loop.resume_when_clear()
    loop.driver.manager.use(FORWARD)
    loop.servo.make_for(INTO_THE_CRATE.position, 0.1)
    assert presses_on_the_crate(loop) and loop.servo.paused
    assert loop.driver.manager.active == {FORWARD} and "did_not_stop" not in loop.state["causes"]
    loop.servo.let_go()
    loop.driver.manager.interfaces[FORWARD] = "velocity"
    loop.wait(3.0)
    assert "could jump" in loop.call("retreat").message
    loop.driver.manager.interfaces[FORWARD] = "position"
    retreats(loop)
    loop.resume_when_clear()
    loop.until(lambda: not loop.servo.paused)
    assert loop.driver.manager.active == {FORWARD}


def test_a_policy_that_nothing_pauses_loses_its_controller_until_the_resume(loop):
    loop.resume_when_clear()
    loop.driver.manager.use(FORWARD)
    loop.servo.deaf = True
    loop.servo.make_for(INTO_THE_CRATE.position, 0.05)
    loop.until(lambda: not loop.driver.manager.active)
    assert presses_on_the_crate(loop)
    loop.until(lambda: "did_not_stop" in loop.state["causes"] and loop.state["errors"])
    loop.servo.let_go()
    retreats(loop)
    loop.resume_when_clear()
    assert loop.driver.manager.active == {FORWARD}
    loop.driver.manager.use(TRAJECTORY)


def test_a_goal_sent_at_the_answer_to_a_resume_is_not_cancelled(loop):
    for goal in (OVER_THE_CRATE, OVER_THE_CRATE - 0.01, OVER_THE_CRATE):
        loop.driver.publishing = False
        loop.until(lambda: loop.state["causes"])
        loop.driver.publishing = True
        loop.until(lambda: loop.call("resume").success)
        assert loop.completes(loop.send(Move(goal, 0.4, 1.5)))


def test_a_named_tool_lets_the_arm_go_on_slowly_without_an_override(loop):
    name = loop.node.create_publisher(String, "state_estimator/payload", 1)
    loop.until(name.get_subscription_count)
    loop.resume_when_clear()
    loop.wait(1.0)
    loop.driver.push_n = -80
    loop.until(lambda: "contact" in loop.state["active"])
    loop.wait(2.0)
    assert not loop.call("resume").success
    name.publish(String(data="heavy_tool"))
    loop.resume_when_clear()
    assert loop.completes(loop.send(Move(OVER_THE_CRATE - 0.05, 0.4, 1.5)))
    assert (loop.state["slow_for"], loop.scale) == (["warming_up"], 0.5)


def test_the_arm_stops_when_its_joint_states_do(loop):
    stops_in_mid_move(loop, "no_data", lambda: setattr(loop.driver, "publishing", False))
    loop.driver.publishing = True


def test_the_arm_stops_when_the_estimator_is_killed(loop):
    stops_in_mid_move(loop, "estimator_silent", loop.processes["node"].kill)
