"""Nearest neighbours in a sliding window, under a metric that is learned on the way."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import compiled
from .base import Array, Classifier, Label, Probabilities, Sample, require
from .lego import LEGO
from .metric import MetricLearner

Codes = NDArray[np.int32]

# All pairs of a full window would take far longer than a control period.
_MOST_TARGET_SAMPLES = 32


class Neighbor(NamedTuple):
    """A past sample. Its features are a dict if dicts were learned, else an array."""

    features: Any
    label: Label
    distance: float


class MetricKNNClassifier(Classifier):
    """An exact majority vote among the latest samples. Probabilities are vote shares.

    The metric learns from each new sample and two partners drawn from the window, one of the same
    class and one of another.

    Args:
        metric_learner: `OASIS`, `LEGO` or `POLA`, trained in place; `None` is Euclidean.
        n_neighbors: Samples that vote.
        window_size: Samples kept. Fixed once learning has begun.
        learn_metric: False leaves the metric as it is.
        seed: Of the draws.
        update_every: Train the metric on one sample in this many.
        target_samples: LEGO takes its targets once a class, and the rest together, have this many
            samples. Targets from the first three can put `far` below `near` for good.

    >>> model = MetricKNNClassifier(None, n_neighbors=1)
    >>> model.learn_one({"elbow": 0.0, "wrist": 0.0}, "free")
    >>> model.learn_one({"elbow": 3.0, "wrist": 4.0}, "contact")
    >>> model.neighbors({"elbow": 3.0, "wrist": 3.0}, 1)
    [Neighbor(features={'elbow': 3.0, 'wrist': 4.0}, label='contact', distance=1.0)]

    Cover and Hart (1967), Nearest neighbor pattern classification.
    """

    def __init__(
        self,
        metric_learner: MetricLearner | None,
        n_neighbors: int = 5,
        window_size: int = 1000,
        learn_metric: bool = True,
        seed: int = 42,
        update_every: int = 1,
        *,
        target_samples: int = 1,
    ) -> None:
        require(
            min(n_neighbors, window_size, update_every, target_samples) >= 1,
            "n_neighbors, window_size, update_every and target_samples must be at least 1",
        )
        super().__init__()
        self.metric_learner = metric_learner
        self.n_neighbors = n_neighbors
        self.window_size = window_size
        self.learn_metric = learn_metric
        self.seed = seed
        self.update_every = update_every
        self.target_samples = target_samples
        self.targets: tuple[float, float] | None = None
        self._random = np.random.default_rng(seed)
        self._seen = 0
        # One sample a column: a search runs fastest along the long axis.
        self._window = np.zeros((0, 0))
        self._codes = np.zeros(0, dtype=np.int32)

    def learn_one(self, x: Sample, y: Label) -> None:
        code = self._class_index.get(y, len(self._class_index))
        vector = self._read_to_learn(x)
        self._class_index[y] = code
        metric = self.metric_learner if self.learn_metric else None
        if metric is not None and (self._seen + 1) % self.update_every == 0:
            self._teach(metric, vector, code)
        slot = self._seen % len(self._codes)
        self._window[:, slot] = vector
        self._codes[slot] = code
        self._seen += 1
        if self.targets is None and isinstance(metric, LEGO):
            self.targets = self._measure_targets(code)

    def predict_proba_one(self, x: Sample) -> Probabilities:
        vector = self._read(x)
        if not self._seen:
            return {}
        votes = self._codes.take(self._nearest(vector, self.n_neighbors)[0]).tolist()
        return {y: votes.count(code) / len(votes) for y, code in self._class_index.items()}

    def neighbors(self, x: Sample, k: int | None = None) -> list[Neighbor]:
        """The `k` past samples most like `x`, nearest first; by default those that vote."""
        require(k is None or k >= 1, "k must be at least 1")
        vector = self._read(x)
        if not self._seen:
            return []
        labels, names = self.classes, self.feature_names
        found = []
        for slot, squared in zip(*self._nearest(vector, k or self.n_neighbors), strict=True):
            values = self._window[:, slot].copy()
            features = dict(zip(names, values.tolist(), strict=True)) if names else values
            found.append(Neighbor(features, labels[self._codes[slot]], max(0.0, squared) ** 0.5))
        return found

    @property
    def _count(self) -> int:
        return min(self._seen, len(self._codes))

    def _nearest(self, vector: Array, k: int) -> tuple[list[int], list[float]]:
        learner, count = self.metric_learner, self._count
        metric = np.ascontiguousarray(learner.M, float) if learner and learner.n_features else None
        return nearest_slots(self._window, self._codes, metric, vector, count, min(k, count))

    def _teach(self, metric: MetricLearner, vector: Array, code: int) -> None:
        slots = draw_partners(self._codes, self._count, code, self._random.random)
        if slots is None:
            return
        similar, different = (self._window[:, slot].copy() for slot in slots)
        if not isinstance(metric, LEGO):
            metric.learn_triplet(vector, similar, different)
        elif self.targets:
            metric.learn_pair(vector, similar, self.targets[0])
            metric.learn_pair(vector, different, self.targets[1])

    def _measure_targets(self, code: int) -> tuple[float, float] | None:
        """LEGO's targets from evenly spread samples, or `None` until both kinds of pair exist."""
        same, other = _split(self._codes[: self._count], code)
        # A small window could never hold as many as were asked for.
        if min(len(same), len(other)) < min(self.target_samples, 1 + len(self._codes) // 4):
            return None
        slots = np.concatenate(
            [part[:: 1 + len(part) // _MOST_TARGET_SAMPLES] for part in (same, other)]
        )
        codes = self._codes[slots].tolist()
        if len(set(codes)) == len(codes):
            return None
        return LEGO.percentile_targets(self._window[:, slots].T, codes)

    def _allocate(self) -> None:
        self._window = np.zeros((self.n_features, self.window_size))
        self._codes = np.zeros(self.window_size, dtype=np.int32)


@compiled
def nearest_slots(
    window: Array, codes: Codes, metric: Array | None, x: Array, count: int, k: int
) -> tuple[list[int], list[float]]:
    """The `k` nearest of the first `count` columns, in order, and their squared distances.

    `metric` is symmetric, or `None` for the Euclidean distance. A tie goes to the lower code.
    """
    gaps = window[:, :count] - x[:, None]
    squared = np.einsum("ij,ij->j", gaps if metric is None else metric.dot(gaps), gaps)
    (slots,) = (squared <= np.partition(squared, k - 1)[k - 1]).nonzero()
    slots = slots[np.lexsort((codes[slots], squared[slots]))[:k]]
    return slots.tolist(), squared[slots].tolist()


@compiled
def draw_partners(
    codes: Codes, count: int, code: int, random: Callable[[], float]
) -> tuple[int, int] | None:
    """Among the first `count` slots, one of this class and one of another, if both exist."""
    same, other = _split(codes[:count], code)
    if not (len(same) and len(other)):
        return None
    return same.item(int(random() * len(same))), other.item(int(random() * len(other)))


def _split(codes: Codes, code: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The slots of one class, and those of all others."""
    return np.flatnonzero(codes == code), np.flatnonzero(codes != code)
