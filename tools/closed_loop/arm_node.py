"""The simulated arm as a robot's driver: joint states, an action server and a speed scale."""

import time
from dataclasses import replace

import numpy as np
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import JointState
from sim_arm_msgs.action import MoveJoints
from std_msgs.msg import Float64

from dense_armor_ros.ros.player import joint_state

from .arm import PERIOD_S, Arm, Move

ACTION = "arm/move_joints"


class ArmNode(Node):
    """In `real_time` any delay in the loop shows as travel. Otherwise a busy machine slows it."""

    def __init__(self, arm: Arm, namespace: str, scalable: bool, real_time: bool) -> None:
        super().__init__("arm", namespace=namespace)
        self.arm = arm
        self.publishing = True
        self._real_time = real_time
        self._finished = Future()
        self._began, self._epoch = time.monotonic(), time.time()
        self.create_timer(PERIOD_S, self._catch_up)
        self._joints = self.create_publisher(JointState, "joint_states", 100)
        if scalable:
            self.create_subscription(Float64, "guard/speed_scale", self._on_scale, 1)
        self.server = ActionServer(
            self,
            MoveJoints,
            ACTION,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.REJECT if arm.busy else GoalResponse.ACCEPT,
            cancel_callback=self._on_cancel,
        )

    def _catch_up(self) -> None:
        now = time.monotonic()
        if not self._real_time:
            self._began = max(self._began, now - self.arm.time - 1.9 * PERIOD_S)
        while self._began + self.arm.time + PERIOD_S <= now:
            sample = self.arm.step()
            if self.publishing:
                self._joints.publish(joint_state(replace(sample, time=self._epoch + sample.time)))
        if not self.arm.busy and not self._finished.done():
            self._finished.set_result(None)

    def _on_scale(self, message: Float64) -> None:
        self._catch_up()  # An order must not act on time that has already passed.
        self.arm.scale = message.data

    def _on_cancel(self, _: object) -> CancelResponse:
        self._catch_up()
        self.arm.cancel()
        return CancelResponse.ACCEPT

    async def _execute(self, handle):
        goal = handle.request
        if not handle.is_cancel_requested:
            self._catch_up()
            limits = goal.speed, goal.acceleration
            self.arm.start(Move(np.array(goal.position), *limits, goal.wait_s))
            self._finished = Future(executor=self.executor)
            await self._finished
        if handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.succeed()
        return MoveJoints.Result()
