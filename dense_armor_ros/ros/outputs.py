"""An `Estimate` as messages. Each message object is made once and refilled."""

import time
from array import array

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64MultiArray, Header, MultiArrayDimension, String

from ..estimator.sample import Estimate
from .messages import OURS, QUEUE, doubles, serialized

_ASK_EVERY_S = 0.005
_KEPT = QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Outputs:
    def __init__(self, node: Node) -> None:
        self._label = node.create_publisher(String, "~/label", QUEUE)
        self._probabilities = node.create_publisher(Float64MultiArray, "~/probabilities", QUEUE)
        self._status = node.create_publisher(String, "~/status", QUEUE)
        self._drift = node.create_publisher(String, "~/drift", _KEPT)
        self._probabilities_message = Float64MultiArray()
        self._classes: list[str] = []
        self._status_heard = self._probabilities_heard = self._state_heard = False
        self._next_asking = 0.0
        if OURS:
            self._state = node.create_publisher(OURS.StateEstimate, "~/state", QUEUE)
            self._drift_alarm = node.create_publisher(OURS.DriftAlarm, "~/drift_alarm", _KEPT)
            self._state_message = OURS.StateEstimate()

    def publish(self, estimate: Estimate, header: Header, joints: tuple[str, ...]) -> None:
        self._label.publish(serialized(String, estimate.label))
        if (now := time.monotonic()) >= self._next_asking:
            # Asking is far cheaper than converting a message that nobody hears.
            self._next_asking = now + _ASK_EVERY_S
            self._status_heard = bool(self._status.get_subscription_count())
            self._probabilities_heard = bool(self._probabilities.get_subscription_count())
            self._state_heard = bool(OURS and self._state.get_subscription_count())
        if self._status_heard:
            self._status.publish(serialized(String, estimate.status))
        if self._probabilities_heard:
            self._publish_probabilities(estimate.probabilities)
        if estimate.drift:
            self._drift.publish(String(data=estimate.drift))
        if not OURS:
            return
        if self._state_heard:
            self._publish_state(estimate, header, joints)
        for event in estimate.events:
            alarm = OURS.DriftAlarm(
                header=header, cause=event.cause, joints=list(event.joints), swapped=event.swapped
            )
            self._drift_alarm.publish(alarm)

    def _publish_probabilities(self, probabilities: dict[str, float]) -> None:
        message, classes = self._probabilities_message, list(probabilities)
        if classes != self._classes:
            self._classes, size = classes, len(classes)
            dimension = MultiArrayDimension(label=",".join(classes), size=size, stride=size)
            message.layout.dim = [dimension]
        message.data = array("d", probabilities.values())
        self._probabilities.publish(message)

    def _publish_state(self, estimate: Estimate, header: Header, joints: tuple[str, ...]) -> None:
        message = self._state_message
        message.header = header
        message.label, message.status = estimate.label, estimate.status
        message.reason = estimate.reason
        message.classes = list(estimate.probabilities)
        message.probabilities = array("d", estimate.probabilities.values())
        message.novelty = float(estimate.novelty)
        message.joints = joints
        message.residual = doubles(estimate.residual)
        message.alarm_level = doubles(estimate.alarm_level)
        self._state.publish(message)
