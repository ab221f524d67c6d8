"""An `Estimate` as messages. Each message object is made once and refilled."""

from array import array

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool, Float64MultiArray, Header, MultiArrayDimension, String

from ..estimator.sample import Array, Estimate
from .messages import OURS

QUEUE = 10
_KEPT = QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Outputs:
    def __init__(self, node: Node) -> None:
        self._label = node.create_publisher(String, "~/label", QUEUE)
        self._probabilities = node.create_publisher(Float64MultiArray, "~/probabilities", QUEUE)
        self._clear = node.create_publisher(Bool, "~/clear_to_move", QUEUE)
        self._drift = node.create_publisher(String, "~/drift", _KEPT)
        self._label_message = String()
        self._probabilities_message = Float64MultiArray()
        self._classes: list[str] = []
        self.clear = False
        """What `~/clear_to_move` last said."""
        if OURS:
            self._state = node.create_publisher(OURS.StateEstimate, "~/state", QUEUE)
            self._drift_alarm = node.create_publisher(OURS.DriftAlarm, "~/drift_alarm", _KEPT)
            self._state_message = OURS.StateEstimate()

    def heartbeat(self, clear: bool) -> None:
        self.clear = clear
        self._clear.publish(Bool(data=clear))

    def publish(self, estimate: Estimate, header: Header, joints: tuple[str, ...]) -> None:
        self._label_message.data = estimate.label
        self._label.publish(self._label_message)
        # Asking is far cheaper than converting a message that nobody hears.
        if self._probabilities.get_subscription_count():
            self._publish_probabilities(estimate.probabilities)
        if estimate.drift:
            self._drift.publish(String(data=estimate.drift))
        if not OURS:
            return
        if self._state.get_subscription_count():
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
        message.residual = _doubles(estimate.residual)
        message.alarm_level = _doubles(estimate.alarm_level)
        self._state.publish(message)


def _doubles(values: Array | None) -> "array[float]":
    return array("d", () if values is None else values.tolist())
