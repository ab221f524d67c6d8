"""When the messages of a backlog arrived, from what the middleware tells of them."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from ..wire.reading import NANOSECONDS

_LONGEST_TRANSIT_S = 0.02


def ages(infos: Sequence[Mapping[str, int]], asked_ns: int, unread_s: float) -> list[float]:
    """The seconds that each of a topic's messages had waited when it was asked for.

    `infos` are rclpy's, oldest first. `asked_ns` is on the system's clock, and the queue was empty
    `unread_s` before it.
    """
    sent = [(asked_ns - info["source_timestamp"]) / NANOSECONDS for info in infos]
    if min(sent) < 0.0 or max(sent) > unread_s + _LONGEST_TRANSIT_S:
        # The sender's clock is not ours, but it still tells how far each is behind the newest.
        sent = [age - sent[-1] for age in sent]
    # The receive time alone would not do. Cyclone DDS gives that of the take, or on Humble 0, and
    # no middleware receives while the whole process is held up.
    received = [
        (asked_ns - (info["received_timestamp"] or asked_ns)) / NANOSECONDS for info in infos
    ]
    found = (min(max(*both, 0.0), unread_s) for both in zip(sent, received, strict=True))
    # A step of either clock must not change a topic's own order.
    return list(accumulate(found, min))
