"""One parameter's declaration, and the reading of values as people type them."""

import math
import os
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ..errors import InputError

_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Parameter:
    """A name, its default and its allowed values. A list's default is `()` and `item` its type."""

    name: str
    default: Any
    description: str
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    item: type | None = None
    read_only: bool = False
    """Changing it would discard what was learned, or needs a restart."""

    def check(self, value: Any) -> Any:
        """Return `value` in this parameter's type, or raise `InputError` with the reason."""
        if self.item is None:
            return self._check_one(value, type(self.default))
        if value is None or isinstance(value, str | Real):
            value = [] if value in (None, "") else [value]
        return tuple(self._check_one(one, self.item) for one in value if one != "")

    def _check_one(self, value: Any, kind: type) -> Any:
        wanted = f"one of {', '.join(self.choices)}" if self.choices else _KIND_NAMES[kind]
        try:
            result = _convert(value, kind)
        except (TypeError, ValueError, KeyError, OverflowError):
            raise InputError(f"{self.name} must be {wanted}, not {value!r}") from None
        if self.choices and result not in self.choices:
            raise InputError(f"{self.name} must be {wanted}, not {value!r}")
        if self.minimum is not None and result < self.minimum:
            raise InputError(f"{self.name} must be at least {self.minimum:g}, not {value!r}")
        if self.maximum is not None and result > self.maximum:
            raise InputError(f"{self.name} must be at most {self.maximum:g}, not {value!r}")
        return result


def _convert(value: Any, kind: type) -> Any:
    if kind is bool:
        return {"true": True, "false": False}[str(value).lower()]
    if isinstance(value, bool):
        raise TypeError
    if kind is str:
        return os.fspath(value)
    # YAML 1.1 reads 5e-06 as text, and people type 2 for 2.0.
    number = float(value)
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError
    return kind(number)
