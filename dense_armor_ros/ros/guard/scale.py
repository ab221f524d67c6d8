"""The speed scale, on topics that an operator may also write to."""

import importlib
from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64

from ..messages import check_topic

_DEPTH = 100


class ScaleTopic:
    """Publishes the scale, and takes any other publisher's latest value as its `ceiling`."""

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        durability: DurabilityPolicy,
        heartbeat: bool,
        on_ceiling: Callable[[], None],
    ) -> None:
        self.ceiling = 1.0
        self._kind, self._heartbeat, self._on_ceiling = kind, heartbeat, on_ceiling
        (self._field,) = kind.get_fields_and_field_types()
        # rclpy does not say who sent a message, so ours are known by their values.
        self._unheard: deque[float] = deque(maxlen=_DEPTH)
        self._sent: float | None = None
        node.create_subscription(
            kind, topic, self._on_message, QoSProfile(depth=_DEPTH, durability=durability)
        )
        self._publisher = node.create_publisher(
            kind, topic, QoSProfile(depth=1, durability=durability)
        )
        self.name = self._publisher.topic_name

    @property
    def heard(self) -> bool:
        """Whether anything but the guard itself listens."""
        return self._publisher.get_subscription_count() > 1

    def publish(self, scale: float, beat: bool) -> None:
        """Send each change at once: a ramp in coarser steps jolts the arm enough to alarm."""
        # Repeating anything but 0 could undo an operator's message that we did not hear.
        if scale != self._sent or (beat and (scale == 0.0 or self._heartbeat)):
            self._sent = scale
            self._unheard.append(scale)
            self._publisher.publish(self._kind(**{self._field: scale}))

    def _on_message(self, message: Any) -> None:
        value = getattr(message, self._field)
        if value in self._unheard:
            while self._unheard.popleft() != value:
                pass
            return
        if value >= 0.0:  # As in the controller, which ignores a negative one.
            self.ceiling = min(value, 1.0)
        # The controller now holds that value, which may be above ours.
        self._sent = None
        self._on_ceiling()


def own_topic(node: Node, on_ceiling: Callable[[], None]) -> ScaleTopic:
    """`~/speed_scale`, which is repeated at every beat as the guard's sign of life."""
    return ScaleTopic(node, Float64, "~/speed_scale", DurabilityPolicy.VOLATILE, True, on_ceiling)


def controller_topic(node: Node, topic: str, on_ceiling: Callable[[], None]) -> ScaleTopic | None:
    """`None` without the message type, which is optional and newer than Humble's controllers."""
    check_topic(topic)
    try:
        kind = importlib.import_module("control_msgs.msg").SpeedScalingFactor
    except (ImportError, AttributeError):
        return None
    # joint_trajectory_controller subscribes transient local, and so hears no volatile publisher.
    durability = DurabilityPolicy.TRANSIENT_LOCAL
    return ScaleTopic(node, kind, topic, durability, False, on_ceiling)
