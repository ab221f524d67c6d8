"""The speed scale, on topics that an operator may also write to."""

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64

from .graph import interface, last_part

OWN_TOPIC = "~/speed_scale"
_USUAL_TYPE = "control_msgs/msg/SpeedScalingFactor"
_DEPTH = 100
_GREETING_S = 2.0
"""A new subscriber may find us later than we find it, and if it is best effort gets no history."""


class ScaleTopic:
    """Publishes the scale, and takes any other publisher's latest value as its `ceiling`."""

    def __init__(
        self, node: Node, kind: Any, topic: str, own: bool, on_ceiling: Callable[[], None]
    ) -> None:
        self.ceiling = 1.0
        self.taken = False
        """Whether a controller subscribes. A recorder or a watchdog is none."""
        self._node, self._kind, self._own, self._on_ceiling = node, kind, own, on_ceiling
        (self._field,) = kind.get_fields_and_field_types()
        # rclpy does not say who sent a message, so ours are known by their values.
        self._unheard: deque[float] = deque(maxlen=_DEPTH)
        self._sent: float | None = None
        self._subscribers: set[bytes] = set()
        self._greet_until = 0.0
        # joint_trajectory_controller subscribes transient local, so it hears no volatile one.
        durability = DurabilityPolicy.VOLATILE if own else DurabilityPolicy.TRANSIENT_LOCAL
        node.create_subscription(
            kind, topic, self._on_message, QoSProfile(depth=_DEPTH, durability=durability)
        )
        self._publisher = node.create_publisher(
            kind, topic, QoSProfile(depth=1, durability=durability)
        )
        self.name = self._publisher.topic_name

    def look(self, now: float) -> None:
        found = self._node.get_subscriptions_info_by_topic(self.name)
        subscribers = {bytes(one.endpoint_gid) for one in found}
        if subscribers - self._subscribers:
            self._greet_until = now + _GREETING_S
        self._subscribers = subscribers
        # A controller's topic lies under its own name. On ours, the user's word has to do.
        names = {f"{one.node_namespace.rstrip('/')}/{one.node_name}/" for one in found}
        self.taken = len(found) > 1 if self._own else self.name.startswith(tuple(names))

    def publish(self, scale: float, now: float, beat: bool) -> None:
        """Send each change at once: a ramp in coarser steps jolts the arm enough to alarm."""
        # Repeating anything but 0 for good could undo an operator's message that we did not hear.
        repeat = self._own or scale == 0.0 or now < self._greet_until
        if scale != self._sent or (beat and repeat):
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


class Scales:
    """`~/speed_scale`, repeated as the guard's sign of life, and the controller's topic."""

    def __init__(self, node: Node, topic: str, on_ceiling: Callable[[], None]) -> None:
        self._node, self._on_ceiling = node, on_ceiling
        self.own = ScaleTopic(node, Float64, OWN_TOPIC, True, on_ceiling)
        self.topic = topic and node.resolve_topic_name(topic)
        self.controller = self.own if self.topic == self.own.name else None
        self.value = 0.0
        """As published, which is at most an operator's."""
        self._in_use = False
        if self.topic and not self.controller:
            self._connect(_USUAL_TYPE)

    @property
    def taken(self) -> bool:
        return self.controller is not None and self.controller.taken

    @property
    def topics(self) -> list[ScaleTopic]:
        """A guard that has always been in shadow leaves the controller's alone."""
        separate = self._in_use and self.controller is not self.own
        return [self.own, self.controller] if self.controller and separate else [self.own]

    def look(self, now: float) -> None:
        if self.controller:
            self.controller.look(now)
        elif self.topic:
            for one in self._node.get_subscriptions_info_by_topic(self.topic):
                if last_part(one.topic_type) == last_part(_USUAL_TYPE) and not self.controller:
                    self._connect(one.topic_type)

    def publish(self, scale: float, retreat: bool, shadow: bool, now: float, beat: bool) -> None:
        """A retreat has its own timing. Only its controller is let go, not a waiting program."""
        self._in_use |= not shadow
        ceiling = min(topic.ceiling for topic in self.topics)
        self.value = min(scale, ceiling)
        for topic in self.topics:
            topic.publish(
                ceiling if retreat and topic is self.controller else self.value, now, beat
            )

    def _connect(self, type_name: str) -> None:
        """The type is optional, and newer than Humble's controllers."""
        if kind := interface(type_name):
            self.controller = ScaleTopic(self._node, kind, self.topic, False, self._on_ceiling)
