"""A learner's attributes as plain data, and back, without pickle.

The data is a tree of dicts with text keys, lists, JSON scalars and numeric arrays. Any other
container becomes a dict whose one key names its type.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

State = dict[str, Any]

_SCALARS = {type(None), bool, int, float, str}
_COLLECTIONS = {"tuple": tuple, "frozenset": frozenset, "bytes": bytes}


class Stateful:
    """An object whose attributes are its whole state."""

    def get_state(self) -> State:
        """A copy of the arguments and of all that was learned, for `learners.restore`."""
        attributes = {name: _encode(value) for name, value in vars(self).items()}
        return {"class": type(self).__name__, "attributes": attributes}


def _encode(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, np.generic):
        return _encode(value.item())
    if isinstance(value, list):
        return value.copy() if set(map(type, value)) <= _SCALARS else list(map(_encode, value))
    if isinstance(value, dict):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    if isinstance(value, Stateful):
        return value.get_state()
    if isinstance(value, np.random.Generator):
        return {"generator": value.bit_generator.state}
    if type(value) in _COLLECTIONS.values():
        return {type(value).__name__: list(map(_encode, value))}
    raise TypeError(f"a {type(value).__name__} cannot be saved without pickle")


def decode(tree: Any, classes: Mapping[str, type]) -> Any:
    """The value that `tree` describes, sharing no memory with it."""
    if isinstance(tree, np.ndarray):
        return tree.copy()
    if isinstance(tree, list):
        return [decode(item, classes) for item in tree]
    if not isinstance(tree, dict):
        return tree
    if "class" in tree:
        instance: Any = object.__new__(classes[tree["class"]])
        for name, value in tree["attributes"].items():
            setattr(instance, name, decode(value, classes))
        return instance
    ((kind, content),) = tree.items()
    if kind == "generator":
        generator = np.random.default_rng(0)
        generator.bit_generator.state = content
        return generator
    return {"dict": dict, **_COLLECTIONS}[kind](decode(content, classes))
