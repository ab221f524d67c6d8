"""Neural gas: a codebook of prototypes, joined into a graph that follows the data's shape."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .base import Array, Learner, Sample, read_rows, require
from .codebook_search import nearest_rows
from .neural_gas_steps import NO_EDGE, adapt, nearest_prototype
from .quantile import quantile

_FIT_STEPS_PER_PROTOTYPE = 200
_RESTART_AT = 0.6
_THRESHOLD_EVERY = 25


class NeuralGas(Learner):
    """Moves every prototype towards each sample, the more the nearer it ranks.

    The two nearest are joined by an edge, and edges that are not renewed expire. The rate and the
    reach decay, which suits a finite data set. On an endless stream set both floors (0.05 and 2
    work well), or the codebook freezes.

    Args:
        n_prototypes: Size of the codebook. Fixed once learning has begun.
        max_age: Wins of one end that an edge survives without being renewed.
        seed: Of the start and the shuffling in `fit`.
        decay_steps: Samples over which a stream's rate and reach decay. `fit` takes at least as
            many steps.
        rate_start, rate_end: Share of the way to a sample that the winner moves.
        reach_start, reach_end: Ranks over which that share falls by a factor of e.
            A `reach_start` of 0 stands for half of `n_prototypes`.
        rate_floor, reach_floor: The decay stops at these.
        threshold_quantile: Share of the recent errors that lie below `threshold`.
        threshold_window: Number of those errors. Fixed once learning has begun.

    >>> rng = np.random.default_rng(0)
    >>> blobs = np.vstack([rng.normal(0, 0.1, (200, 2)), rng.normal(5, 0.1, (200, 2))])
    >>> gas = NeuralGas(n_prototypes=8).fit(blobs)
    >>> len(set(gas.clusters())), gas.encode(blobs).dtype, gas.is_anomaly([2.5, 2.5])
    (2, dtype('uint8'), True)

    Martinetz and Schulten (1991), A "neural-gas" network learns topologies.
    """

    def __init__(
        self,
        n_prototypes: int = 32,
        max_age: int = 50,
        seed: int = 42,
        decay_steps: int = 10000,
        rate_start: float = 0.5,
        rate_end: float = 0.01,
        reach_start: float = 0.0,
        reach_end: float = 0.01,
        rate_floor: float = 0.0,
        reach_floor: float = 0.0,
        threshold_quantile: float = 0.99,
        threshold_window: int = 1000,
    ) -> None:
        require(
            min(n_prototypes, decay_steps, threshold_window) >= 1,
            "n_prototypes, decay_steps and threshold_window must be at least 1",
        )
        require(max_age >= 0, "max_age must not be negative")
        require(0 < rate_start <= 1 and 0 < rate_end <= 1, "rates must be above 0 and at most 1")
        require(0 <= rate_floor <= 1, "rate_floor must be between 0 and 1")
        require(min(reach_start, reach_floor) >= 0 < reach_end, "reaches must be positive")
        require(0 <= threshold_quantile <= 1, "threshold_quantile must be between 0 and 1")
        super().__init__()
        self.n_prototypes = n_prototypes
        self.max_age = max_age
        self.seed = seed
        self.decay_steps = decay_steps
        self.rate_start = rate_start
        self.rate_end = rate_end
        self.reach_start = reach_start
        self.reach_end = reach_end
        self.rate_floor = rate_floor
        self.reach_floor = reach_floor
        self.threshold_quantile = threshold_quantile
        self.threshold_window = threshold_window
        self._allocate()

    def _allocate(self) -> None:
        self.prototypes = np.zeros((0, self.n_features))
        self.edge_ages = np.full((self.n_prototypes,) * 2, NO_EDGE, dtype=np.int32)
        self.threshold = math.inf
        self._errors = np.zeros(self.threshold_window)
        self._errors_seen = 0
        self._steps = 0

    @property
    def edges(self) -> list[tuple[int, int]]:
        """Each edge once, as two rows of `prototypes`. `edge_ages` is -1 where there is none."""
        return [(i, j) for i, j in np.argwhere(np.triu(self.edge_ages >= 0)).tolist()]

    def learn_one(self, x: Sample) -> None:
        """Learn from a stream, whose first distinct samples become the prototypes."""
        vector = self._read_to_learn(x)
        if len(self.prototypes) == len(self.edge_ages):
            self._adapt(vector, min(self._steps / self.decay_steps, 1.0))
            return
        index, distance = self.nearest(vector)
        if index >= 0:
            self._note_error(distance)
        if distance > 0.0:
            self.prototypes = np.vstack([self.prototypes, vector])

    def fit(self, X: ArrayLike) -> "NeuralGas":
        """Start afresh, and run the whole schedule over the rows of `X` in random order.

        The wide early reach strands some prototypes between clusters, where they would waste
        codes and hide anomalies. Part-way, those nearest to no row restart at random rows.
        """
        rows = read_rows(X, len(self.feature_names or ()))
        require(len(rows) > 0, "there must be at least one sample")
        self.n_features = rows.shape[1]
        self._allocate()
        random = np.random.default_rng(self.seed)
        starts: dict[bytes, int] = {}
        for row in random.permutation(len(rows)):
            starts.setdefault(rows[row].tobytes(), row)
            if len(starts) == self.n_prototypes:
                break
        self.prototypes = rows[list(starts.values())]
        steps = max(self.decay_steps, _FIT_STEPS_PER_PROTOTYPE * len(starts))
        order = np.concatenate([random.permutation(len(rows)) for _ in range(0, steps, len(rows))])
        for step, row in enumerate(order):
            if step == int(_RESTART_AT * len(order)):
                self._restart_unused(rows, order[::-1])
            self._adapt(rows[row], step / len(order))
        return self

    def nearest(self, x: Sample) -> tuple[int, float]:
        """The nearest prototype's index and distance; `(-1, inf)` before any sample."""
        vector = self._read(x)
        return (
            nearest_prototype(self.prototypes, vector) if len(self.prototypes) else (-1, math.inf)
        )

    def score_one(self, x: Sample) -> float:
        """The quantisation error: the distance to the nearest prototype."""
        return self.nearest(x)[1]

    def is_anomaly(self, x: Sample) -> bool:
        """Whether `score_one` is above the learned `threshold`."""
        return self.score_one(x) > self.threshold

    def encode(self, X: ArrayLike) -> NDArray[np.unsignedinteger]:
        """The index of each row's nearest prototype, in the smallest integer type."""
        require(len(self.prototypes) > 0, "the codebook has not learned anything yet")
        indices = nearest_rows(read_rows(X, self.n_features), self.prototypes)
        return indices.astype(np.min_scalar_type(len(self.edge_ages) - 1))

    def decode(self, indices: ArrayLike) -> Array:
        """The prototypes that `indices` stand for."""
        return self.prototypes.take(np.asarray(indices, dtype=np.intp), axis=0)

    def clusters(self) -> NDArray[np.intp]:
        """For each prototype, the number of its connected component in the edge graph."""
        numbers = np.full(len(self.prototypes), -1, dtype=np.intp)
        linked = self.edge_ages[: len(numbers), : len(numbers)] >= 0
        while (numbers < 0).any():
            number, frontier = numbers.max() + 1, np.flatnonzero(numbers < 0)[:1]
            while len(frontier):
                numbers[frontier] = number
                frontier = np.flatnonzero(linked[frontier].any(axis=0) & (numbers < 0))
        return numbers

    def _restart_unused(self, rows: Array, shuffled: NDArray[np.intp]) -> None:
        unused = np.ones(len(self.prototypes), dtype=bool)
        unused[nearest_rows(rows, self.prototypes)] = False
        for index, row in zip(np.flatnonzero(unused), shuffled, strict=False):
            self.prototypes[index] = rows[row]
            self.edge_ages[index] = self.edge_ages[:, index] = NO_EDGE

    def _adapt(self, vector: Array, progress: float) -> None:
        reach_start = self.reach_start or self.n_prototypes / 2
        rate = max(self.rate_start * (self.rate_end / self.rate_start) ** progress, self.rate_floor)
        reach = max(reach_start * (self.reach_end / reach_start) ** progress, self.reach_floor)
        self._note_error(adapt(self.prototypes, self.edge_ages, vector, rate, reach, self.max_age))
        self._steps += 1

    def _note_error(self, distance: float) -> None:
        self._errors[self._errors_seen % len(self._errors)] = distance
        self._errors_seen += 1
        if self._errors_seen % _THRESHOLD_EVERY == 0:
            self.threshold = quantile(self._errors[: self._errors_seen], self.threshold_quantile)
