"""The node's input topics, taken out of DDS in the order and with the time of their arrival."""

import time
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import JointState

from .arrival import ages
from .messages import QUEUE

try:
    from rclpy.event_handler import SubscriptionEventCallbacks, UnsupportedEventTypeError
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks, UnsupportedEventTypeError

# Deeper than the inbox can be, so that samples are dropped where they are counted.
_DDS_QUEUE = 5000
_EMPTY_EVERY_S = 0.005
"""So a message is taken to have arrived at most this much later than it did."""

Handler = Callable[[Any, float], None]
"""Takes a message, and the time on the steady clock at which DDS received it."""

_Taken = tuple[float, Handler, Any]


class Feed:
    """A callback empties the queues of DDS every so often, so that no backlog can hide there.

    An executor hands over one message at a time, among callbacks of every other kind, and not on
    every distribution with its receive time. Samples come as their bytes.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        reliable: bool,
        on_sample: Handler,
        on_lost: Callable[[int], None],
    ) -> None:
        self._node = node
        self._on_sample = on_sample
        self._emptied_at = time.monotonic()
        self._others: list[tuple[Any, Handler]] = []
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=_DDS_QUEUE, reliability=policy)
        callback = partial(self._deliver, on_sample)
        subscribe = partial(node.create_subscription, JointState, topic, callback, qos, raw=True)
        events = SubscriptionEventCallbacks(
            message_lost=lambda event: on_lost(event.total_count_change)
        )
        # Cyclone DDS takes the callback, but never calls it (ros2/demos#642).
        reports_losses = "cyclonedds" not in get_rmw_implementation_identifier()
        try:
            self._samples = subscribe(event_callbacks=events)
        except UnsupportedEventTypeError:
            self._samples, reports_losses = subscribe(), False
        if not (reports_losses or reliable):
            node.get_logger().warning(
                "this middleware does not report lost messages, so only gaps past "
                "input.max_wait_s are noticed; set input.reliable if the driver's topic is reliable"
            )

    def add(self, kind: type, topic: str, handler: Handler) -> None:
        """A topic whose messages hold for the samples that arrive after them."""
        callback = partial(self._deliver, handler)
        self._others.append((self._node.create_subscription(kind, topic, callback, QUEUE), handler))

    def _deliver(self, handler: Handler, message: Any) -> None:
        now, backlog, since = time.monotonic(), None, self._emptied_at
        if now >= since + _EMPTY_EVERY_S:
            self._emptied_at = now
            backlog = _take_all(self._samples, self._on_sample, since)
        if not backlog:
            handler(message, now)
            return
        for other in self._others:
            backlog += _take_all(*other, since)
        backlog.sort(key=itemgetter(0))
        handler(message, backlog[0][0])
        for received_at, its_handler, later in backlog:
            its_handler(later, received_at)


def _take_all(subscription: Any, handler: Handler, since: float) -> list[_Taken]:
    """All that has arrived `since` that time on the steady clock."""
    taken: list[tuple[Any, dict[str, int]]] = []
    now, asked_ns = time.monotonic(), time.time_ns()
    # rclpy has no public way to take a message outside an executor.
    handle, kind, raw = subscription.handle, subscription.msg_type, subscription.raw
    with handle:
        while len(taken) < _DDS_QUEUE and (one := handle.take_message(kind, raw)):
            taken.append(one)
    if not taken:
        return []
    messages, infos = zip(*taken, strict=True)
    waited = ages(infos, asked_ns, now - since)
    return [(now - age, handler, message) for age, message in zip(waited, messages, strict=True)]
