"""The node's input topics, taken out of DDS in the order and with the time of their arrival."""

import time
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from .messages import NANOSECONDS, QUEUE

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
        self._next_emptying = 0.0
        self._others: list[tuple[Any, Handler]] = []
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=_DDS_QUEUE, reliability=policy)
        callback = partial(self._deliver, on_sample)
        subscribe = partial(node.create_subscription, JointState, topic, callback, qos, raw=True)
        events = SubscriptionEventCallbacks(
            message_lost=lambda event: on_lost(event.total_count_change)
        )
        try:
            self._samples = subscribe(event_callbacks=events)
        except UnsupportedEventTypeError:
            node.get_logger().warning("this middleware does not report lost messages")
            self._samples = subscribe()

    def add(self, kind: type, topic: str, handler: Handler) -> None:
        """A topic whose messages hold for the samples that arrive after them."""
        callback = partial(self._deliver, handler)
        self._others.append((self._node.create_subscription(kind, topic, callback, QUEUE), handler))

    def _deliver(self, handler: Handler, message: Any) -> None:
        now, backlog = time.monotonic(), None
        if now >= self._next_emptying:
            self._next_emptying = now + _EMPTY_EVERY_S
            backlog = _take_all(self._samples, self._on_sample)
        if not backlog:
            handler(message, now)
            return
        for other in self._others:
            backlog += _take_all(*other)
        backlog.sort(key=itemgetter(0))
        handler(message, backlog[0][0])
        for received_at, its_handler, later in backlog:
            its_handler(later, received_at)


def _take_all(subscription: Any, handler: Handler) -> list[_Taken]:
    found: list[_Taken] = []
    handle, kind, raw = subscription.handle, subscription.msg_type, subscription.raw
    with handle:
        while len(found) < _DDS_QUEUE and (taken := handle.take_message(kind, raw)):
            # The time is the system's, and 0 from a middleware that keeps none.
            received = taken[1]["received_timestamp"] / NANOSECONDS
            at = time.monotonic() - (max(time.time() - received, 0.0) if received else 0.0)
            # A step of the system's clock must not change a topic's own order.
            found.append((max(at, found[-1][0]) if found else at, handler, taken[0]))
    return found
