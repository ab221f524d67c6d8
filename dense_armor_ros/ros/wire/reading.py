"""`sensor_msgs/JointState` from its bytes."""

import struct
from typing import NamedTuple

from ...estimator.errors import InputError

PREFIX_BYTES = 4
LITTLE_ENDIAN = b"\x00\x01"

_ORDERS = {b"\x00\x00": ">", LITTLE_ENDIAN: "<"}
_MOST_LAYOUTS = 64


class JointMessage(NamedTuple):
    sec: int
    nanosec: int
    frame_id: str = ""
    names: tuple[str, ...] = ()
    position: tuple[float, ...] = ()
    velocity: tuple[float, ...] = ()
    effort: tuple[float, ...] = ()


class JointStateReader:
    """A driver's messages differ only in their numbers, so where those lie is found once."""

    def __init__(self) -> None:
        self._layouts: dict[int, _Layout] = {}

    def read(self, data: bytes) -> JointMessage:
        """Raises `InputError` for bytes that are no joint state."""
        layout = self._layouts.get(len(data))
        if layout is None or layout.read_shape(data) != layout.shape:
            try:
                layout = _Layout(data)
            except (KeyError, struct.error):
                raise InputError(f"{len(data)} bytes are no sensor_msgs/JointState") from None
            if len(self._layouts) >= _MOST_LAYOUTS:
                self._layouts.clear()
            self._layouts[len(data)] = layout
        numbers, (position, velocity, effort) = layout.read_numbers(data), layout.columns
        return JointMessage(
            numbers[0],
            numbers[1],
            layout.frame_id,
            layout.names,
            numbers[position],
            numbers[velocity],
            numbers[effort],
        )


class _Layout:
    """A message's `shape` is all but its numbers and its padding, which may hold anything."""

    def __init__(self, data: bytes) -> None:
        self._data, self._order = data, _ORDERS[data[:2]]
        self._shape, self._numbers = ["2s10x"], ["4xiI"]
        self._at = PREFIX_BYTES + 8
        self.frame_id = self._string()
        self.names = tuple(self._string() for _ in range(self._length()))
        self.columns, start = [], 2
        for _ in ("position", "velocity", "effort"):
            if count := self._length():
                self._align(8)
                self._pass(8 * count, shape=f"{8 * count}x", numbers=f"{count}d")
            self.columns.append(slice(start, start + count))
            start += count
        self.read_shape = struct.Struct(self._order + "".join(self._shape)).unpack_from
        self.read_numbers = struct.Struct(self._order + "".join(self._numbers)).unpack_from
        self.shape = self.read_shape(data)

    def _length(self) -> int:
        self._align(4)
        (length,) = struct.unpack_from(f"{self._order}I", self._data, self._at)
        self._pass(4, shape="I", numbers="4x")
        return length

    def _string(self) -> str:
        size = self._length()
        (text,) = struct.unpack_from(f"{size}s", self._data, self._at)
        self._pass(size, shape=f"{size}s", numbers=f"{size}x")
        return text.partition(b"\0")[0].decode(errors="replace")

    def _align(self, size: int) -> None:
        padding = (PREFIX_BYTES - self._at) % size
        self._pass(padding, shape=f"{padding}x", numbers=f"{padding}x")

    def _pass(self, size: int, shape: str, numbers: str) -> None:
        """Move on by `size` bytes, which the two `struct` formats each describe."""
        self._at += size
        self._shape.append(shape)
        self._numbers.append(numbers)
