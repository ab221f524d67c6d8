"""From a message's bytes to its fields."""

from functools import cache
from struct import Struct, calcsize
from typing import Any

from rosbags.typesys import Stores, get_typestore

from .stream import ZSTD_MAGIC, zstd

JOINT_STATE = "sensor_msgs/msg/JointState"

JointState = tuple[float, tuple[str, ...], list[float], list[float], list[float]]
"""The stamp in seconds, names, efforts, positions and velocities."""

_MAX_LAYOUTS = 64
_LITTLE_ENDIAN_CDR = b"\0\1"

# Building a store costs more than opening a small bag.
_typestore = cache(get_typestore)


class Decoder:
    """These types are the same in every distribution, so the bag's definitions are not needed."""

    def __init__(self, is_ros1: bool) -> None:
        self._is_ros1 = is_ros1
        store = _typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
        self._deserialize = store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
        self._layouts: dict[int, _Layout] = {}

    def message(self, data: bytes, kind: str) -> Any:
        """`None` if it cannot be decoded."""
        try:
            return self._deserialize(self._inflated(data), kind)
        except Exception:  # The generated decoders fail in whatever way the bytes lead to.
            return None

    def joint_state(self, data: bytes) -> JointState | None:
        """A publisher's messages differ only in their numbers, so `rosbags` need see just one."""
        try:
            data = self._inflated(data)
        except zstd.ZstdError:
            return None
        layout = self._layouts.get(len(data))
        if layout and (known := layout.read(data)):
            return known
        message = self.message(data, JOINT_STATE)
        if message is None:
            return None
        has_room = len(self._layouts) < _MAX_LAYOUTS
        if not layout and has_room and (self._is_ros1 or data.startswith(_LITTLE_ENDIAN_CDR)):
            self._layouts[len(data)] = _Layout(message, data, self._is_ros1)
        return (
            _seconds(message.header.stamp.sec, message.header.stamp.nanosec),
            tuple(message.name),
            message.effort.tolist(),
            message.position.tolist(),
            message.velocity.tolist(),
        )

    def _inflated(self, data: bytes) -> bytes:
        """Undo compression per message. No CDR message starts as a zstd frame does."""
        return zstd.decompress(data) if data[:4] == ZSTD_MAGIC and not self._is_ros1 else data


class _Layout:
    """Where the numbers are in each `JointState` that has the texts and lengths of this one."""

    def __init__(self, message: Any, data: bytes, is_ros1: bool) -> None:
        self._names = tuple(message.name)
        self._velocity_at = 2 + len(message.position)
        self._effort_at = self._velocity_at + len(message.velocity)
        # Both begin with four bytes: a counter in ROS 1, and the encoding in CDR.
        frame, numbers, offset = "<12x" if is_ros1 else "<2s10x", "<4xiI", 8

        def add(code: str, alignment: int, varies: bool = False) -> None:
            """CDR's padding may hold anything, so it is in neither."""
            nonlocal frame, numbers, offset
            padding, size = 0 if is_ros1 else -offset % alignment, calcsize(f"<{code}")
            frame += f"{padding}x" + (f"{size}x" if varies else code)
            numbers += f"{padding}x" + (code if varies else f"{size}x")
            offset += padding + size

        def add_text(text: str) -> None:
            add(f"{4 + len(text.encode()) + (not is_ros1)}s", 4)

        add_text(message.header.frame_id)
        add("I", 4)
        for name in self._names:
            add_text(name)
        for values in (message.position, message.velocity, message.effort):
            add("I", 4)
            add(f"{len(values)}d", 8 if len(values) else 1, varies=True)
        self._frame, self._numbers = Struct(frame).unpack_from, Struct(numbers).unpack_from
        self._expected = self._frame(data)

    def read(self, data: bytes) -> JointState | None:
        """`None` for another message of the same size."""
        if self._frame(data) != self._expected:
            return None
        numbers = list(self._numbers(data))
        return (
            _seconds(numbers[0], numbers[1]),
            self._names,
            numbers[self._effort_at :],
            numbers[2 : self._velocity_at],
            numbers[self._velocity_at : self._effort_at],
        )


def _seconds(seconds: int, nanoseconds: int) -> float:
    return (seconds * 10**9 + nanoseconds) / 10**9
