"""In place of the guard: moves only while clear_to_move is true and fresh. Not safety-rated."""

import contextlib
import time

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Bool

FRESH_S = 0.25


class StopOnContact(Node):
    def __init__(self):
        super().__init__("stop_on_contact")
        self.clear_until = 0.0
        self.moving = None
        self.create_subscription(Bool, "state_estimator/clear_to_move", self.on_heartbeat, 1)
        # A dead estimator sends no "false", so a timer has to notice its silence.
        self.create_timer(0.02, self.decide)

    def on_heartbeat(self, message):
        self.clear_until = time.monotonic() + FRESH_S if message.data else 0.0
        self.decide()

    def decide(self):
        moving = time.monotonic() < self.clear_until
        if moving != self.moving:
            self.moving = moving
            # Here, cancel the trajectory or set the speed scaling of your controller.
            self.get_logger().info("go" if moving else "stop")


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(StopOnContact())
