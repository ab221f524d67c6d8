"""The arm's node and its program in this process, the estimator and the guard each in their own."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sim_arm_msgs.action import FollowJointTrajectory
from std_msgs.msg import Bool, Float64, String
from std_srvs.srv import Trigger

from .arm import PERIOD_S, Arm, Move
from .arm_node import ArmNode
from .controllers import ACTION, SCALE_TOPIC, planned
from .servo import Servo

NAMESPACE = "/closed_loop"
PATIENCE_S = 60.0


class Stuck(RuntimeError):
    """A node has failed, or what was waited for has not happened in `PATIENCE_S`."""


class Loop:
    """What a robot's program and its operator can do. The arm runs while any of it waits."""

    def __init__(self, driver: ArmNode) -> None:
        self.driver, self.arm = driver, driver.arm
        self.processes: dict[str, subprocess.Popen] = {}
        self.scale, self.conditions = 0.0, "no_data"
        self.overriding = False
        node = self.node = Node("program", namespace=driver.get_namespace())
        self._client = ActionClient(node, FollowJointTrajectory, ACTION)
        self._services = {
            name: node.create_client(Trigger, f"guard/{name}")
            for name in ("resume", "retreat", "allow_warm_up")
        }
        self.servo = Servo(node, self.arm)
        self.state: dict = {}
        """The guard's `~/state`."""
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(String, "guard/state", self._on_state, kept)
        self._override = node.create_publisher(Bool, "guard/override", 1)
        node.create_timer(0.1, lambda: self._override.publish(Bool(data=self.overriding)))
        node.create_subscription(Float64, "guard/speed_scale", self._on_scale, 1)
        node.create_subscription(String, "state_estimator/conditions", self._on_conditions, 1)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(driver)
        self.executor.add_node(node)

    def until(self, condition):
        """Run the arm until `condition()` is true, and return that."""
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            failed = any((one.poll() or 0) > 0 for one in self.processes.values())
            if failed or time.monotonic() > deadline:
                raise Stuck(f"the loop is stuck at scale {self.scale}: {self.state}")
            # Always the same timeout, or rclpy starts its round anew and runs only the open goal.
            self.executor.spin_once(PERIOD_S)
        return result

    def wait(self, seconds: float) -> None:
        end = self.arm.time + seconds
        self.until(lambda: self.arm.time >= end)

    def connect(self) -> None:
        self.until(self._client.server_is_ready)
        self.until(lambda: self.state and not self.state["errors"])
        self.until(lambda: "no_data" not in self.conditions)

    def call(self, service: str) -> Trigger.Response:
        """One of the guard's."""
        self.until(self._services[service].service_is_ready)
        return self.answer(self._services[service].call_async(Trigger.Request()))

    def start_retreat(self) -> None:
        """Once the arm stands."""
        self._call_until_accepted("retreat")
        self.until(lambda: self.state["state"] == "retreating")

    def retreat_ending(self) -> str:
        return self.until(lambda: self.state["retreat"])

    def resume_when_clear(self) -> None:
        self._call_until_accepted("resume")
        self.until(lambda: self.scale > 0.0 and not self.state["causes"])

    def send(self, move: Move):
        """Start a move. Returns the future of its result."""
        goal = FollowJointTrajectory.Goal(trajectory=planned(move, self.arm.target))
        return self.answer(self._client.send_goal_async(goal)).get_result_async()

    def completes(self, result) -> bool:
        """Wait for the end of a move. False if it was cancelled."""
        return self.answer(result).status == GoalStatus.STATUS_SUCCEEDED

    def close(self) -> None:
        self.executor.shutdown()
        self._client.destroy()
        self.driver.trajectory_controller.server.destroy()
        self.node.destroy_node()
        self.driver.destroy_node()

    def answer(self, future):
        self.until(future.done)
        return future.result()

    def _call_until_accepted(self, service: str) -> None:
        deadline = self.arm.time + PATIENCE_S
        while not (answer := self.call(service)).success:
            if self.arm.time > deadline:
                raise Stuck(f"the guard refuses to {service}: {answer.message}")
            self.wait(0.1)

    def _on_state(self, message: String) -> None:
        self.state = json.loads(message.data)

    def _on_scale(self, message: Float64) -> None:
        self.scale = message.data

    def _on_conditions(self, message: String) -> None:
        self.conditions = message.data


@contextmanager
def closed_loop(
    arm: Arm, settings: dict, scalable: bool = False, real_time: bool = True, **output
) -> Iterator[Loop]:
    """Both nodes get all `settings`. Only a cancel stops an arm that is not `scalable`."""
    settings = {"save.automatic": False, **settings}
    if scalable:
        settings["speed_scaling_topic"] = SCALE_TOPIC
    ros_args = ["--ros-args", "-r", f"__ns:={NAMESPACE}"]
    ros_args += [word for name, value in settings.items() for word in ("-p", f"{name}:={value}")]
    with ExitStack() as stack:
        loop = Loop(ArmNode(arm, NAMESPACE, real_time))
        stack.callback(loop.close)
        for name in ("node", "guard"):
            command = [sys.executable, "-m", "dense_armor_ros", name, *ros_args]
            loop.processes[name] = stack.enter_context(subprocess.Popen(command, **output))
            stack.callback(loop.processes[name].terminate)
        loop.connect()
        yield loop
        # The guard stops the arm as it ends, and waits for the answers.
        loop.processes["guard"].terminate()
        loop.until(lambda: loop.processes["guard"].poll() is not None)
