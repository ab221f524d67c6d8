"""Streams positions to the forward controller, as MoveIt Servo or a learned policy does."""

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool

from dense_armor_ros.estimator.sample import Array

from .arm import PERIOD_S, Arm
from .controllers import FORWARD

PAUSE = "servo_node/pause_servo"


class Servo:
    """A policy has no pause, so one that is `deaf` stands in for it."""

    def __init__(self, node: Node, arm: Arm) -> None:
        self.paused = self.deaf = False
        self._arm = arm
        self._velocity: Array | None = None
        self._commands = node.create_publisher(Float64MultiArray, f"{FORWARD}/commands", 1)
        node.create_service(SetBool, PAUSE, self._on_pause)
        node.create_timer(PERIOD_S, self._publish)

    def make_for(self, position: Array, speed: float) -> None:
        """Go on in that direction until `let_go`."""
        step = position - self._arm.target
        self._velocity = speed * step / np.abs(step).max()
        self._restart()

    def let_go(self) -> None:
        self._velocity = None

    def _restart(self) -> None:
        self._origin, self._began = self._arm.target, self._arm.time

    def _publish(self) -> None:
        if self._velocity is not None and (self.deaf or not self.paused):
            position = self._origin + self._velocity * (self._arm.time - self._began)
            self._commands.publish(Float64MultiArray(data=position.tolist()))

    def _on_pause(self, request: SetBool.Request, _: object) -> SetBool.Response:
        if self.paused and not request.data:
            self._restart()
        self.paused = request.data
        return SetBool.Response(success=True)
