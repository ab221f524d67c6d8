"""An `Estimate` as messages."""

from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64MultiArray, String

from ..estimator.sample import Estimate
from ..wire.reading import JointMessage
from ..wire.writing import probabilities_bytes, state_bytes
from .messages import OURS, QUEUE, header_of, serialized

_ASK_EVERY_S = 0.005
_KEPT = QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Outputs:
    def __init__(self, node: Node) -> None:
        self._label = _for_bytes(node, String, "~/label")
        self._probabilities = _for_bytes(node, Float64MultiArray, "~/probabilities")
        self._status = _for_bytes(node, String, "~/status")
        self._drift = node.create_publisher(String, "~/drift", _KEPT)
        self._status_heard = self._probabilities_heard = self._state_heard = False
        self._next_asking = 0.0
        if OURS:
            self._state = _for_bytes(node, OURS.StateEstimate, "~/state")
            self._drift_alarm = node.create_publisher(OURS.DriftAlarm, "~/drift_alarm", _KEPT)

    def publish(
        self, estimate: Estimate, answered: JointMessage, joints: tuple[str, ...], now: float
    ) -> None:
        self._label.publish_raw(serialized(String, estimate.label))
        if now >= self._next_asking:
            # Asking is far cheaper than sending a message that nobody hears.
            self._next_asking = now + _ASK_EVERY_S
            self._status_heard = bool(self._status.get_subscription_count())
            self._probabilities_heard = bool(self._probabilities.get_subscription_count())
            self._state_heard = bool(OURS and self._state.get_subscription_count())
        if self._status_heard:
            self._status.publish_raw(serialized(String, estimate.status))
        if self._probabilities_heard:
            self._probabilities.publish_raw(probabilities_bytes(estimate.probabilities))
        if estimate.drift:
            self._drift.publish(String(data=estimate.drift))
        if self._state_heard:
            self._state.publish_raw(state_bytes(estimate, answered, joints))
        for event in estimate.events if OURS else ():
            alarm = OURS.DriftAlarm(
                cause=event.cause, joints=list(event.joints), swapped=event.swapped
            )
            alarm.header = header_of(answered)
            self._drift_alarm.publish(alarm)


def _for_bytes(node: Node, kind: type, topic: str) -> Any:
    """A publisher's handle. Its wrapper guards against other threads, which never publish."""
    return node.create_publisher(kind, topic, QUEUE).handle
