"""Whether the robot may move: `~/conditions`, and `~/clear_to_move`, which sums them up."""

from collections.abc import Sequence

from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Float64MultiArray, String

from ..estimator.labels import COLLISION, NO_DATA
from ..estimator.sample import Array, Estimate
from .conditions import PAST_COLLISION, is_clear
from .messages import QUEUE, doubles

LONGEST_PERIOD_S = 0.05
"""Of `~/conditions`, whatever `heartbeat_hz` is, since the guard stops on its silence."""


class Heartbeat:
    def __init__(self, node: Node) -> None:
        self._words = node.create_publisher(String, "~/conditions", 100)
        self._clear = node.create_publisher(Bool, "~/clear_to_move", QUEUE)
        self._speed = node.create_publisher(Float64, "~/joint_speed", QUEUE)
        self._residual = node.create_publisher(JointState, "~/residual", QUEUE)
        self._level = node.create_publisher(Float64MultiArray, "~/alarm_level", QUEUE)
        self.conditions = frozenset({NO_DATA})

    def update(self, conditions: frozenset[str], caught_up: bool = True) -> None:
        """Publish a change. A condition begins at once, and ends only when no sample is waiting."""
        before = self.conditions
        now = conditions if caught_up else before | conditions
        if COLLISION in now or PAST_COLLISION in before:
            now |= {PAST_COLLISION}
        if now != before:
            self.conditions = now
            self._publish_words()
            if is_clear(now) != is_clear(before):
                self.repeat_clear()

    def repeat_conditions(self, joint_speed: float | None) -> None:
        self._publish_words()
        if joint_speed is not None:
            self._speed.publish(Float64(data=joint_speed))

    def repeat_residual(
        self, joints: Sequence[str], position: Array | None, estimate: Estimate
    ) -> None:
        """What the guard needs to back out of a contact. What is not known is empty."""
        self._level.publish(Float64MultiArray(data=doubles(estimate.alarm_level)))
        effort = doubles(estimate.residual)
        self._residual.publish(
            JointState(name=list(joints), position=doubles(position), effort=effort)
        )

    def repeat_clear(self) -> None:
        self._clear.publish(Bool(data=is_clear(self.conditions)))

    def _publish_words(self) -> None:
        self._words.publish(String(data=",".join(sorted(self.conditions))))
