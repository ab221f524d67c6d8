"""Efforts that have lost their sign. Only ratios within one joint's values count."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from .choice import is_gripper
from .notices import Notices
from .values import listing

# Read as unsigned, a small negative integer is nearly the largest one.
_ENDS = 0.25  # share of the largest value; nothing lies between these two ends of the range
_WRAP = 500.0  # ordinary steps
_NEAR_ZERO = 20.0  # ordinary steps
_FEWEST_WRAPS, _FEWEST_WRAPPED = 2, 5  # steps, samples
# A signed value that comes within its own noise of zero this often also crosses it.
_FEWEST_BOUNCES = 30
_WIDE = 10.0  # ordinary steps
_CLEAR_TRAVEL = 0.2  # rad, each way


class _Positive:
    """An effort that has not yet been negative."""

    def __init__(self) -> None:
        self._wraps = self._wrapped = self._bounces = 0
        self._last: float | None = None
        self._top = self._below_top = self._step = 0.0
        self._travel = [0.0, 0.0]

    @property
    def wrapped(self) -> bool:
        often = self._wraps >= _FEWEST_WRAPS and self._wrapped >= _FEWEST_WRAPPED
        return often and self._below_top < _ENDS * self._top

    @property
    def rectified(self) -> bool:
        return self._bounces >= _FEWEST_BOUNCES and min(self._travel) > _CLEAR_TRAVEL

    def observe(self, values: Sequence[float], travel: float) -> None:
        if self._last is not None:
            values = (self._last, *values)
        self._travel[int(travel < 0.0)] += abs(travel)
        old_top, top, least = self._top, max(self._top, *values), min(values)
        self._last, self._top, high = values[-1], top, (1.0 - _ENDS) * top
        if least < high:
            lower = (value for value in (old_top, *values) if value < high)
            self._below_top = max(self._below_top, *lower)
        if least > _ENDS * top:
            return
        steps = [(abs(b - a), min(a, b)) for a, b in pairwise(values) if a != b]
        ordinary = [step for step, _ in steps if step < _ENDS * top]
        if ordinary:
            self._step = median(ordinary)
            if top > _WIDE * self._step:
                self._bounces += any(0.0 < value < self._step for value in values)
        if top > _WRAP * self._step:
            self._wraps += sum(step > high and end < _NEAR_ZERO * self._step for step, end in steps)
            self._wrapped += sum(value > high for value in values[1:])


class UnsignedEfforts:
    """Finds efforts that wrap around at zero, and tells of those that are only magnitudes."""

    def __init__(self, joints: tuple[str, ...], notices: Notices) -> None:
        self._notices = notices
        self._joints = joints
        self._positive = {i: _Positive() for i, name in enumerate(joints) if not is_gripper(name)}

    def observe(self, columns: list[Sequence[float]], travels: list[float]) -> str:
        """Take in a window: each joint's efforts, and how far it went, with its sign.

        Returns which efforts wrap around, or "".
        """
        wrapped, rectified = [], []
        for i, effort in list(self._positive.items()):
            if min(columns[i]) < 0.0:
                del self._positive[i]
                continue
            effort.observe(columns[i], travels[i])
            if effort.wrapped:
                wrapped.append(self._joints[i])
            elif effort.rectified:
                rectified.append(self._joints[i])
        if wrapped:
            return (
                f"the effort of {listing(wrapped)} is unsigned: below zero it wraps around to "
                "a huge value; make the driver read it as a signed integer"
            )
        if rectified:
            self._notices.give(
                "unsigned",
                f"the effort of {listing(rectified)} looks unsigned: it often reaches zero and "
                "is never negative. Touches may be missed; make the driver publish its sign",
            )
        return ""
