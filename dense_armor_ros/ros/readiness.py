"""What the estimator can feel, and how far its warm-up has come."""

from rclpy.node import Node
from std_msgs.msg import Float64

from ..estimator import StateEstimator
from .messages import QUEUE

_PERIOD_S = 0.1


class Readiness:
    def __init__(self, node: Node) -> None:
        self._sensitivity = node.create_publisher(Float64, "~/sensitivity", QUEUE)
        self._warm_up = node.create_publisher(Float64, "~/warm_up", QUEUE)
        self._due = 0.0

    def poll(self, estimator: StateEstimator, now: float) -> None:
        if now < self._due:
            return
        self._due = max(self._due + _PERIOD_S, now + _PERIOD_S / 2)
        self._warm_up.publish(Float64(data=estimator.warm_up))
        if (newtons := estimator.latest.sensitivity_n) is not None:
            self._sensitivity.publish(Float64(data=newtons))
