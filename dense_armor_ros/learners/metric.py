"""The base of the metric learners."""

import math

import numpy as np

from .base import Array, Learner, Sample


class MetricLearner(Learner):
    """Learns a matrix `M`, under which the squared length of a difference `z` is `z @ M @ z`.

    `M` is the identity at the first sample, and empty before it.
    """

    @property
    def M(self) -> Array:
        """The learned matrix, symmetric and positive semi-definite."""
        raise NotImplementedError

    def learn_triplet(self, x: Sample, x_pos: Sample, x_neg: Sample) -> None:
        """Learn that `x` is more like `x_pos` than like `x_neg`."""
        raise NotImplementedError(f"{type(self).__name__} learns from pairs: use learn_pair")

    def learn_pair(self, x: Sample, x2: Sample, y: float) -> None:
        """Learn how alike two samples are. Each learner says what `y` means."""
        raise NotImplementedError(f"{type(self).__name__} learns from triplets: use learn_triplet")

    def distance(self, x: Sample, x2: Sample) -> float:
        """The distance between two samples under the current metric."""
        first, second = self._read_together(x, x2)
        return math.sqrt(max(0.0, self.squared_lengths((first - second)[:, None]).item()))

    def squared_lengths(self, differences: Array) -> Array:
        """`z @ M @ z` for each column `z`."""
        mapped = self.M.dot(differences) if self.n_features else differences
        return np.einsum("ij,ij->j", mapped, differences)

    def _read_together(self, x: Sample, *others: Sample, learn: bool = False) -> list[Array]:
        """All samples in the order of features that `x` would fix. A bad one changes nothing."""
        if self.feature_names or (self.n_features and type(x) is np.ndarray):
            return [self._read(x), *map(self._read, others)]
        trial = Learner()
        trial.n_features = self.n_features
        vectors = [trial._read_to_learn(x), *map(trial._read, others)]
        if learn:
            self._read_to_learn(x)
        return vectors
