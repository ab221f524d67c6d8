"""The bytes of `~/probabilities` and `~/state`."""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache

from ..estimator.sample import Estimate
from .reading import LITTLE_ENDIAN, PREFIX_BYTES, JointMessage


def probabilities_bytes(probabilities: dict[str, float]) -> bytes:
    """A `std_msgs/Float64MultiArray` whose one dimension is labelled with the classes."""
    pack, (layout, _) = _probabilities_template(tuple(probabilities))
    return pack(layout, *probabilities.values(), b"")


def state_bytes(estimate: Estimate, answered: JointMessage, joints: tuple[str, ...]) -> bytes:
    """A `dense_armor_ros/StateEstimate`, with the header of the message that it answers."""
    residual = () if estimate.residual is None else estimate.residual.tolist()
    level = () if estimate.alarm_level is None else estimate.alarm_level.tolist()
    words = answered.frame_id, estimate.label, estimate.status, estimate.reason
    shares = estimate.probabilities
    pack, fixed = _state_template(words, tuple(shares), joints, len(residual), len(level))
    stamp, novelty = (answered.sec, answered.nanosec), estimate.novelty
    return pack(
        *(fixed[0], *stamp, fixed[1], *shares.values(), fixed[2], novelty),
        *(fixed[3], *residual, fixed[4], *level, fixed[5]),
    )


_Template = tuple[Callable[..., bytes], list[bytes]]
"""Packs a message from its runs of numbers, with one of these fixed parts around each run."""


@lru_cache(maxsize=16)
def _probabilities_template(classes: tuple[str, ...]) -> _Template:
    draft = _Draft()
    draft.integers(1)
    draft.string(",".join(classes))
    draft.integers(len(classes), len(classes), 0)  # The size, the stride and the data's offset.
    draft.doubles(len(classes))
    return draft.template()


@lru_cache(maxsize=64)
def _state_template(
    words: tuple[str, ...], classes: tuple[str, ...], joints: tuple[str, ...], *lengths: int
) -> _Template:
    draft = _Draft()
    draft.numbers("iI", 4)
    for word in words:
        draft.string(word)
    draft.strings(classes)
    draft.doubles(len(classes))
    draft.numbers("d", 8)
    draft.strings(joints)
    for length in lengths:
        draft.doubles(length)
    return draft.template()


class _Draft:
    """A message written field by field, with room left for its numbers."""

    def __init__(self) -> None:
        self._format, self._fixed = "<", [LITTLE_ENDIAN + b"\0\0"]

    def integers(self, *values: int) -> None:
        self._align(4)
        self._fixed[-1] += struct.pack(f"<{len(values)}I", *values)

    def string(self, text: str) -> None:
        data = text.encode().partition(b"\0")[0] + b"\0"
        self.integers(len(data))
        self._fixed[-1] += data

    def strings(self, texts: Sequence[str]) -> None:
        self.integers(len(texts))
        for text in texts:
            self.string(text)

    def doubles(self, count: int) -> None:
        self.integers(count)
        self.numbers(f"{count}d", 8 if count else 1)

    def numbers(self, codes: str, alignment: int) -> None:
        self._align(alignment)
        self._format += f"{len(self._fixed[-1])}s{codes}"
        self._fixed.append(b"")

    def template(self) -> _Template:
        return struct.Struct(f"{self._format}{len(self._fixed[-1])}s").pack, self._fixed

    def _align(self, size: int) -> None:
        at = struct.calcsize(self._format) + len(self._fixed[-1])
        self._fixed[-1] += bytes((PREFIX_BYTES - at) % size)
