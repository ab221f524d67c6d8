"""Calls a Trigger service named stop when the guard dies. Not a safety function."""

import contextlib
import time

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

FRESH_S = 0.25


class WatchGuard(Node):
    def __init__(self):
        super().__init__("watch_guard")
        self.heard_at = None
        self.stop = self.create_client(Trigger, "stop")
        self.create_subscription(Float64, "guard/speed_scale", self.on_scale, 1)
        self.create_timer(0.02, self.check, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def on_scale(self, _):
        if self.heard_at is None:
            self.get_logger().info("watching the guard")
        self.heard_at = time.monotonic()

    def check(self):
        silent = self.heard_at is not None and time.monotonic() - self.heard_at > FRESH_S
        if silent and self.stop.service_is_ready():
            self.heard_at = None
            self.stop.call_async(Trigger.Request())
            self.get_logger().error("the guard is silent; stopping the robot")


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(WatchGuard())
