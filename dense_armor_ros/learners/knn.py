"""Nearest neighbours in a sliding window, under a metric that is learned on the way."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .base import Array, Classifier, Label, Probabilities, Sample, require
from .lego import LEGO
from .metric import MetricLearner

Slots = NDArray[np.intp]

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
        # One sample a column: NumPy is quickest along the long axis.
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
        slots, _ = self._nearest(vector, self.n_neighbors)
        votes = self._codes[slots].tolist()
        return {y: votes.count(code) / len(votes) for y, code in self._class_index.items()}

    def neighbors(self, x: Sample, k: int | None = None) -> list[Neighbor]:
        """The `k` past samples most like `x`, nearest first; by default those that vote."""
        require(k is None or k >= 1, "k must be at least 1")
        vector = self._read(x)
        if not self._seen:
            return []
        slots, squared = self._nearest(vector, k or self.n_neighbors)
        labels, names = self.classes, self.feature_names
        found = []
        for slot in sorted(slots, key=lambda slot: (squared[slot], self._codes[slot])):
            values = self._window[:, slot].copy()
            features = dict(zip(names, values.tolist(), strict=True)) if names else values
            distance = max(0.0, squared.item(slot)) ** 0.5
            found.append(Neighbor(features, labels[self._codes[slot]], distance))
        return found

    def _nearest(self, vector: Array, k: int) -> tuple[Slots, Array]:
        """The `k` nearest slots in any order, and the squared distance of every slot."""
        differences = self._window[:, : self._seen] - vector[:, None]
        if self.metric_learner is None:
            squared = np.einsum("ij,ij->j", differences, differences)
        else:
            squared = self.metric_learner.squared_lengths(differences)
        k = min(k, len(squared))
        ranked = squared.copy()
        ranked.partition(k - 1)
        (slots,) = (squared <= ranked[k - 1]).nonzero()
        if len(slots) > k:
            slots = slots[np.lexsort((self._codes[slots], squared[slots]))[:k]]
        return slots, squared

    def _split(self, code: int) -> tuple[Slots, Slots]:
        """The slots of one class, and those of all others."""
        matches = self._codes[: self._seen] == code
        return matches.nonzero()[0], (~matches).nonzero()[0]

    def _teach(self, metric: MetricLearner, vector: Array, code: int) -> None:
        same, other = self._split(code)
        if not (len(same) and len(other)):
            return
        similar = self._window[:, same.item(int(self._random.random() * len(same)))]
        different = self._window[:, other.item(int(self._random.random() * len(other)))]
        if not isinstance(metric, LEGO):
            metric.learn_triplet(vector, similar, different)
        elif self.targets:
            metric.learn_pair(vector, similar, self.targets[0])
            metric.learn_pair(vector, different, self.targets[1])

    def _measure_targets(self, code: int) -> tuple[float, float] | None:
        """LEGO's targets from evenly spread samples, or `None` until both kinds of pair exist."""
        same, other = self._split(code)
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
