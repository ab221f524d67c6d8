"""An `Estimate` as messages."""

from array import array

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64MultiArray, MultiArrayDimension, String

from ..estimator.sample import Estimate
from ..wire.reading import JointMessage
from .messages import OURS, QUEUE, doubles, header_of

_ASK_EVERY_S = 0.005
_KEPT = QoSProfile(depth=QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Outputs:
    """The messages of every sample are filled in anew, which is much cheaper than making them."""

    def __init__(self, node: Node) -> None:
        self._label = node.create_publisher(String, "~/label", QUEUE)
        self._probabilities = node.create_publisher(Float64MultiArray, "~/probabilities", QUEUE)
        self._status = node.create_publisher(String, "~/status", QUEUE)
        self._drift = node.create_publisher(String, "~/drift", _KEPT)
        self._word, self._array = String(), Float64MultiArray()
        self._array.layout.dim = [MultiArrayDimension()]
        self._status_heard = self._probabilities_heard = self._state_heard = False
        self._next_asking = 0.0
        if OURS:
            self._state = node.create_publisher(OURS.StateEstimate, "~/state", QUEUE)
            self._drift_alarm = node.create_publisher(OURS.DriftAlarm, "~/drift_alarm", _KEPT)
            self._estimate = OURS.StateEstimate()

    def publish(
        self, estimate: Estimate, answered: JointMessage, joints: tuple[str, ...], now: float
    ) -> None:
        self._word.data = estimate.label
        self._label.publish(self._word)
        if now >= self._next_asking:
            # Asking is far cheaper than sending a message that nobody hears.
            self._next_asking = now + _ASK_EVERY_S
            self._status_heard = bool(self._status.get_subscription_count())
            self._probabilities_heard = bool(self._probabilities.get_subscription_count())
            self._state_heard = bool(OURS and self._state.get_subscription_count())
        if self._status_heard:
            self._word.data = estimate.status
            self._status.publish(self._word)
        if self._probabilities_heard:
            self._publish_probabilities(estimate.probabilities)
        if estimate.drift:
            self._drift.publish(String(data=estimate.drift))
        if self._state_heard:
            self._publish_state(estimate, answered, joints)
        for event in estimate.events if OURS else ():
            alarm = OURS.DriftAlarm(
                cause=event.cause, joints=list(event.joints), swapped=event.swapped
            )
            alarm.header = header_of(answered)
            self._drift_alarm.publish(alarm)

    def _publish_probabilities(self, probabilities: dict[str, float]) -> None:
        (classes,) = self._array.layout.dim
        classes.label = ",".join(probabilities)
        classes.size = classes.stride = len(probabilities)
        self._array.data = array("d", probabilities.values())
        self._probabilities.publish(self._array)

    def _publish_state(
        self, estimate: Estimate, answered: JointMessage, joints: tuple[str, ...]
    ) -> None:
        state, header = self._estimate, self._estimate.header
        header.stamp.sec, header.stamp.nanosec = answered.sec, answered.nanosec
        header.frame_id = answered.frame_id
        state.label, state.status, state.reason = estimate.label, estimate.status, estimate.reason
        state.classes, state.joints = list(estimate.probabilities), list(joints)
        state.probabilities = array("d", estimate.probabilities.values())
        state.novelty = float(estimate.novelty)
        state.residual = doubles(estimate.residual)
        state.alarm_level = doubles(estimate.alarm_level)
        self._state.publish(state)
