"""Declared fields: what a section of the model file holds, and where that lives in memory.

A field's name belongs to the format and never changes. Its `attribute` follows the code.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

Values = dict[str, Any]
"""One section's content by field name: arrays, numbers, text and lists of text."""

F8, F4, I8, I4, I1, U8 = "float64", "float32", "int64", "int32", "int8", "uint64"
BOOL, TEXT = "bool", "text"

_SCALARS = {F8: (float, int), I8: (int,), BOOL: (bool,), TEXT: (str,)}
_LARGEST_COUNT = 2**62


class Malformed(Exception):
    """Stored content breaks its declaration. Nothing else is ever reported as a damaged file."""


class Form(NamedTuple):
    """Converts an attribute that is no plain array or number, to the file and back."""

    store: Callable[[Any], Any]
    restore: Callable[[Any], Any]


def _store_generator(generator: np.random.Generator) -> list[int]:
    state = generator.bit_generator.state
    words = [word for key in ("state", "inc") for word in divmod(state["state"][key], 2**64)]
    return [*words, state["has_uint32"], state["uinteger"]]


def _restore_generator(stored: np.ndarray) -> np.random.Generator:
    a, b, c, d, has_half, half = stored.tolist()
    generator = np.random.default_rng(0)
    generator.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": a << 64 | b, "inc": c << 64 | d},
        "has_uint32": has_half % 2,
        "uinteger": half % 2**32,
    }
    return generator


AS_IS = Form(lambda value: value, lambda value: value)
LIST = Form(list, lambda stored: stored.tolist())
ARRAYS = Form(list, lambda stored: [array.copy() for array in stored])
TUPLE = Form(list, lambda stored: tuple(stored.tolist()))
INDEX = Form(list, lambda names: {name: row for row, name in enumerate(names)})
GENERATOR = Form(_store_generator, _restore_generator)


@dataclass(frozen=True)
class Field:
    """A name in `shape` or a bound is a dimension: given, an earlier field, or set by first use."""

    name: str
    type: str
    shape: tuple[int | str, ...] = ()
    unit: str = ""
    attribute: str = ""
    low: float | str = -inf
    high: float | str = inf
    below: float | str = inf
    optional: bool = False
    """It may be absent, which stands for `None`."""
    form: Form = AS_IS

    def read(self, owner: object) -> Any:
        """A copy of the value, or `None`."""
        value = attrgetter(self.attribute or self.name)(owner)
        value = None if value is None else self.form.store(value)
        if value is None:
            return None
        if not self.shape:
            return _SCALARS[self.type][0](value)
        return list(map(str, value)) if self.type == TEXT else np.array(value, self.type)

    def write(self, owner: object, stored: Any) -> None:
        """An array that fits is filled in place, so that views of it stay valid."""
        path, _, name = (self.attribute or self.name).rpartition(".")
        owner = attrgetter(path)(owner) if path else owner
        value, present = self.form.restore(stored), getattr(owner, name)
        if isinstance(present, np.ndarray) and present.shape == np.shape(value):
            present[...] = value
        else:
            setattr(owner, name, value.copy() if isinstance(value, np.ndarray | list) else value)

    def check(self, value: Any, sizes: dict[str, int]) -> None:
        """Raise `Malformed` unless `value` is as declared. New dimensions go into `sizes`."""
        if not self.shape:
            fits = type(value) in _SCALARS[self.type]
            fits = fits and not (type(value) is int and abs(value) > _LARGEST_COUNT)
        elif self.type == TEXT:
            fits = type(value) is list and all(type(one) is str for one in value)
            fits = fits and len(set(value)) == len(value)
        else:
            fits = isinstance(value, np.ndarray) and value.dtype.name == self.type
        if not fits:
            raise Malformed(f"{self.name} is not of type {self.type}")
        shape = np.shape(value)
        wanted = [
            sizes.setdefault(size, found) if isinstance(size, str) else size
            for size, found in zip(self.shape, shape, strict=False)
        ]
        if len(shape) != len(self.shape) or list(shape) != wanted:
            raise Malformed(f"{self.name} has the shape {shape}, not {self.shape}")
        if self.type not in (TEXT, BOOL):
            self._check_range(np.asarray(value), sizes)
        if self.type == I8 and not self.shape:
            sizes[self.name] = value

    def _check_range(self, numbers: np.ndarray, sizes: Mapping[str, int]) -> None:
        if not np.isfinite(numbers).all():
            raise Malformed(f"{self.name} holds values that are not finite")
        bounds = self.low, self.high, self.below
        low, high, below = (sizes[one] if isinstance(one, str) else one for one in bounds)
        if numbers.size and not (low <= numbers.min() and high >= numbers.max() < below):
            raise Malformed(f"{self.name} holds values out of range")


@dataclass(frozen=True)
class Section:
    """The fields of one object. `problem` says what is wrong between them, or gives ""."""

    kind: str
    version: int
    meaning: str
    fields: tuple[Field, ...]
    problem: Callable[[Values], str] = lambda values: ""

    def read(self, owner: object) -> Values:
        values = ((field.name, field.read(owner)) for field in self.fields)
        return {name: value for name, value in values if value is not None}

    def check(self, values: Values, sizes: Mapping[str, int]) -> None:
        """Raise `Malformed` unless these values are as declared, with these dimensions."""
        known = dict(sizes)
        for field in self.fields:
            if field.name in values:
                field.check(values[field.name], known)
            elif not field.optional:
                raise Malformed(f"{field.name} is missing")
        if problem := self.problem(values):
            raise Malformed(problem)

    def write(self, owner: object, values: Values) -> None:
        for field in self.fields:
            if field.name in values:
                field.write(owner, values[field.name])
