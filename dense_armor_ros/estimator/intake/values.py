"""Checks on the names and numbers of one message."""

from collections.abc import Sequence
from math import dist, hypot, isnan
from typing import Any

import numpy as np

from ...compiled import compiled
from ..sample import Array, JointSample
from .reading import Unusable

# Wide enough for milliamperes, degrees and wheels that keep turning; uninitialised memory is
# nearly always beyond them.
MAX_EFFORT = 1e8
MAX_MOTION = 1e6
MIN_EFFORT = 1e-30
"""Anything smaller is uninitialised memory or an underflow, and is read as zero."""

Columns = tuple[list[float], list[float], list[float]]
"""Effort, position and velocity, per joint. The last two may be empty."""

_NEEDS_EFFORT = "make the driver publish torque or current, or use the topic that has it"


@compiled
def listed(values: Any) -> list[float]:
    """A list of its own, which beats an array at this size. Empty for `None`."""
    if values is None:
        return []
    return list(values.tolist() if hasattr(values, "tolist") else values)


@compiled
def array_of(values: list[float]) -> Array:
    """The way back."""
    return np.array(values, dtype=float)


@compiled
def has_nan(values: list[float]) -> bool:
    return any(map(isnan, values))


@compiled
def distance(first: list[float], second: list[float]) -> float:
    return dist(first, second)


def some_number(values: list[float]) -> bool:
    """Whether any is neither zero nor NaN."""
    return any(value for value in values if not isnan(value))


@compiled
def is_sound(columns: Columns, count: int) -> bool:
    """Whether these are plainly `count` joints' values, so that no check below can refuse them."""
    effort, position, velocity = columns
    return (
        len(effort) == count
        and {len(position), len(velocity)} <= {0, count}
        and all(isinstance(v, float) and abs(v) <= MAX_MOTION for v in position + velocity)
        and all(
            isinstance(v, float) and (not v or MIN_EFFORT <= abs(v) <= MAX_EFFORT) for v in effort
        )
        and any(effort)
    )


def columns_of(sample: JointSample, count: int) -> Columns:
    """The values of a sample that names `count` joints."""
    columns = listed(sample.effort), listed(sample.position), listed(sample.velocity)
    if is_sound(columns, count):
        return columns
    if not columns[0]:
        raise Unusable("no_effort", f"the effort array is empty; {_NEEDS_EFFORT}")
    for values in columns:
        if values and len(values) != count:
            field = ("effort", "position", "velocity")[columns.index(values)]
            raise Unusable(
                "length",
                f"a message names {count} joints but has {len(values)} {field} values; "
                "fix the publisher",
            )
    return _without_tiny(columns[0]), columns[1], columns[2]


def _without_tiny(effort: list[float]) -> list[float]:
    cleaned = [0.0 if abs(value) < MIN_EFFORT else value for value in effort]
    if any(effort) and not any(cleaned):
        raise Unusable(
            "tiny",
            f"no effort exceeds {max(map(abs, effort)):.3g}, below the limit of {MIN_EFFORT:.0e}; "
            "check the driver for uninitialised values",
        )
    return cleaned


def check_names(names: Sequence[str]) -> None:
    """Refuse names that cannot identify joints."""
    if not names or not all(isinstance(name, str) and name for name in names):
        raise Unusable("names", "a message has missing or empty joint names; fix the publisher")
    if len(set(names)) < len(names):
        twice = next(name for i, name in enumerate(names) if name in names[:i])
        raise Unusable("names", f"a message names joint {twice!r} twice; fix the publisher")


def check_range(names: Sequence[str], columns: Columns) -> None:
    """Refuse values that no robot gives. NaN passes: it is how drivers say "not measured"."""
    fields = ("effort", MAX_EFFORT), ("position", MAX_MOTION), ("velocity", MAX_MOTION)
    for (field, limit), values in zip(fields, columns, strict=True):
        if hypot(*values) <= limit:
            continue
        for name, value in zip(names, values, strict=True):
            if abs(value) > limit:
                raise Unusable(
                    "absurd",
                    f"the {field} of {name} is {value:.3g}, beyond the limit of {limit:.0e}; "
                    "check the driver for uninitialised values",
                )


def check_some_effort(effort: list[float]) -> None:
    """Refuse efforts of which none is a measurement."""
    if all(map(isnan, effort)):
        raise Unusable("nan_effort", f"every effort is NaN; {_NEEDS_EFFORT}")
    if not some_number(effort):
        raise Unusable(
            "zero_effort", f"every effort is exactly zero; switch the servos on, or {_NEEDS_EFFORT}"
        )


def check_numbers(names: Sequence[str], field: str, values: Sequence[float]) -> None:
    """Refuse NaN."""
    for name, value in zip(names, values, strict=True):
        if isnan(value):
            raise Unusable(
                "nan",
                f"the {field} of {name} is NaN; if that lasts, leave it out with the "
                "joints parameter",
            )


def listing(names: Sequence[str], most: int = 8) -> str:
    """Names for a message, shortened when there are many."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more
