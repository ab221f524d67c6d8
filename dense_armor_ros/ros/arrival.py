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
    # Cyclone DDS gives the time of the take, or on Humble 0. Only the time of sending is left.
    is_kept = 0 < infos[0]["received_timestamp"] < asked_ns
    key = "received_timestamp" if is_kept else "source_timestamp"
    found = [(asked_ns - info[key]) / NANOSECONDS for info in infos]
    if not is_kept and (min(found) < 0.0 or max(found) > unread_s + _LONGEST_TRANSIT_S):
        # The sender's clock is not ours, but it still tells how far each is behind the newest.
        found = [age - found[-1] for age in found]
    # A step of either clock must not change a topic's own order.
    return list(accumulate((min(max(age, 0.0), unread_s) for age in found), min))
