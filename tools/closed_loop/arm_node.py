"""The simulated arm as a robot's driver: joint states, and controllers with their manager."""

import time
from dataclasses import replace

from rclpy.node import Node
from sensor_msgs.msg import JointState

from dense_armor_ros.ros.player import joint_state

from .arm import PERIOD_S, Arm
from .controllers import FORWARD, TRAJECTORY, ForwardController, Manager, TrajectoryController


class ArmNode(Node):
    """In `real_time` any delay in the loop shows as travel. Otherwise a busy machine slows it."""

    def __init__(self, arm: Arm, namespace: str, real_time: bool) -> None:
        super().__init__(TRAJECTORY, namespace=namespace)
        self.arm = arm
        self.publishing = True
        self.push_n = 0.0
        """Upwards on the tool."""
        self._real_time = real_time
        self._began, self._epoch = time.monotonic(), time.time()
        self.create_timer(PERIOD_S, self._catch_up)
        self._joints = self.create_publisher(JointState, "joint_states", 100)
        self.trajectory_controller = TrajectoryController(self, arm, self._catch_up)
        both = {TRAJECTORY: self.trajectory_controller, FORWARD: ForwardController(self, arm)}
        self.manager = Manager(self, arm, both)

    def _catch_up(self) -> None:
        now = time.monotonic()
        if not self._real_time:
            self._began = max(self._began, now - self.arm.time - 1.9 * PERIOD_S)
        while self._began + self.arm.time + PERIOD_S <= now:
            sample = self.arm.step(self.push_n)
            if self.publishing:
                self._joints.publish(joint_state(replace(sample, time=self._epoch + sample.time)))
        self.trajectory_controller.update()
