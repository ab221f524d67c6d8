"""`sensor_msgs/JointState` from its bytes."""

import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..compiled import compiled
from ..estimator.sample import JointSample

NANOSECONDS = 10**9
PREFIX_BYTES = 4
LITTLE_ENDIAN = b"\x00\x01"

_ORDERS = {b"\x00\x00": ">", LITTLE_ENDIAN: "<"}


class JointMessage(NamedTuple):
    sec: int
    nanosec: int
    frame_id: str = ""
    names: tuple[str, ...] = ()
    position: Sequence[float] = ()
    velocity: Sequence[float] = ()
    effort: Sequence[float] = ()


@compiled
def sample_with(*fields: Any) -> JointSample:
    """From every field in order. The kernel is quicker than a frozen dataclass's `__init__`."""
    return JointSample(*fields)


@compiled
def sample_of(
    message: JointMessage, receipt_time: float, payload: str | None, expect_contact: bool | None
) -> JointSample:
    """The stamp is rounded once, so that it is the float that its decimals would give."""
    time = (message.sec * NANOSECONDS + message.nanosec) / NANOSECONDS
    columns = message.effort, message.position or None, message.velocity or None
    return JointSample(time, message.names, *columns, receipt_time, payload, expect_contact)


@compiled
class JointStateReader:
    """The type is the same in every distribution."""

    def __init__(self, is_ros1: bool = False) -> None:
        self._is_ros1 = is_ros1

    def read(self, data: bytes) -> JointMessage | None:
        """`None` for bytes that are no joint state."""
        self._data, self._at = data, PREFIX_BYTES
        try:
            self._order = "<" if self._is_ros1 else _ORDERS[data[:2]]
            stamp, frame_id = self._take("iI", 4), self._string()
            names = tuple(self._string() for _ in range(self._length()))
            columns = self._doubles(), self._doubles(), self._doubles()
        except (KeyError, struct.error):
            return None
        return JointMessage(stamp[0], stamp[1], frame_id, names, *columns)

    def _length(self) -> int:
        return self._take("I", 4)[0]

    def _string(self) -> str:
        (text,) = self._take(f"{self._length()}s", 1)
        return text.partition(b"\0")[0].decode(errors="replace")

    def _doubles(self) -> list[float]:
        count = self._length()
        return list(self._take(f"{count}d", 8)) if count else []

    def _take(self, codes: str, alignment: int) -> tuple[Any, ...]:
        start = self._at + (0 if self._is_ros1 else (PREFIX_BYTES - self._at) % alignment)
        self._at = start + struct.calcsize(self._order + codes)
        return struct.unpack_from(self._order + codes, self._data, start)
