"""What all learners share: how a sample is read, and the roles that one can play."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..compiled import compiled
from .state import Stateful

Array = NDArray[np.float64]
Sample = Mapping[Any, float] | Sequence[float] | Array
Label = Any
Probabilities = dict[Any, float]

# Squares of larger values, once summed or divided by a small variance, would overflow.
MAX_MAGNITUDE = 1e100
_FLOAT = np.dtype(np.float64)


class Learner(Stateful):
    """Reads a dict of features, or a 1-D array, as a vector.

    The first dict that is learned fixes the order, by sorted key. After it a missing key is 0
    and a new key is ignored.
    """

    def __init__(self) -> None:
        self.feature_names: list[Hashable] | None = None
        self.n_features = 0

    def _read(self, x: Any) -> Array:
        """`x` as a checked vector, which may be the caller's own array. Changes nothing."""
        if is_vector(x, self.n_features, MAX_MAGNITUDE):
            return x
        if isinstance(x, (dict, Mapping)):
            vector = gather(x, self.feature_names or _sorted_keys(x))
        else:
            vector = np.array(x, dtype=_FLOAT)
        size = self.n_features or vector.size or 1
        if is_vector(vector, size, MAX_MAGNITUDE):
            return vector
        if vector.shape != (size,):
            expected = f"{self.n_features or 'one or more'} features in a row"
            raise ValueError(f"a sample must be {expected}, not shape {vector.shape}")
        raise ValueError(f"features must be finite and below {MAX_MAGNITUDE:g}, not {vector}")

    def _read_to_learn(self, x: Any) -> Array:
        """Like `_read`, and the first sample fixes the number and order of the features."""
        vector = self._read(x)
        if self.feature_names is None and vector is not x and isinstance(x, Mapping):
            self.feature_names = _sorted_keys(x)
        if not self.n_features:
            self.n_features = len(vector)
            self._allocate()
        return vector

    def _allocate(self) -> None:
        """Shape the state, now that `n_features` is known."""


class Classifier(Learner):
    """Learns from one labelled sample at a time. Classes may appear at any time."""

    def __init__(self) -> None:
        super().__init__()
        self._class_index: dict[Label, int] = {}

    @property
    def classes(self) -> tuple[Label, ...]:
        """The labels it knows, in the order first seen."""
        return tuple(self._class_index)

    def learn_one(self, x: Sample, y: Label) -> None:
        """Learn that `x` belongs to class `y`."""
        raise NotImplementedError

    def predict_proba_one(self, x: Sample) -> Probabilities:
        """The probability of each known class; empty before any label."""
        raise NotImplementedError

    def predict_one(self, x: Sample) -> Label:
        """The most probable class; `None` before any label. Ties go to the class seen first."""
        return most_probable(self.predict_proba_one(x))


class AnyClassifier(Protocol):
    """What a wrapper needs of a classifier, ours or not."""

    def learn_one(self, x: Any, y: Any) -> Any: ...

    def predict_proba_one(self, x: Any) -> Probabilities: ...


class DriftDetector(Protocol):
    """What a wrapper needs of a drift detector, ours or not."""

    @property
    def drift_detected(self) -> bool: ...

    def update(self, x: float) -> Any: ...


@compiled
def is_vector(x: Any, size: int, limit: float) -> bool:
    """Whether `x` is an array of `size` floats side by side, each of a magnitude below `limit`."""
    if type(x) is not np.ndarray or x.dtype != _FLOAT or not size or x.shape != (size,):
        return False
    return x.flags.c_contiguous and bool(np.abs(x).max() < limit)


@compiled
def gather(x: Mapping[Any, float], names: list[Hashable]) -> Array:
    """The named features in order, with 0 for a missing one."""
    return np.fromiter((x.get(name, 0.0) for name in names), _FLOAT, len(names))


def most_probable(probabilities: Probabilities) -> Label:
    """The first label with the highest probability, or `None` when there are no labels."""
    return max(probabilities, key=probabilities.__getitem__) if probabilities else None


def softmax(scores: list[float]) -> list[float]:
    """Probabilities from log scores. For a few classes, floats are quicker than arrays."""
    top = max(scores)
    weights = [math.exp(score - top) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]


def read_rows(X: ArrayLike, n_features: int = 0) -> Array:
    """`X` as a checked matrix with one sample a row."""
    rows = np.asarray(X, dtype=_FLOAT, order="C")
    if rows.ndim != 2 or not rows.shape[1] or n_features not in (0, rows.shape[1]):
        expected = n_features or "features"
        raise ValueError(f"samples must have shape (samples, {expected}), not {rows.shape}")
    if not (np.abs(rows) < MAX_MAGNITUDE).all():
        raise ValueError(f"features must be finite and below {MAX_MAGNITUDE:g}")
    return rows


def require(condition: bool, message: str) -> None:
    """Refuse a bad argument."""
    if not condition:
        raise ValueError(message)


def _sorted_keys(x: Mapping[Any, float]) -> list[Hashable]:
    return sorted(x, key=lambda name: (isinstance(name, str), name))
