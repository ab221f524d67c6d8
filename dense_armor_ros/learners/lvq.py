"""Learning vector quantisation, with an optional learned metric."""

import math

import numpy as np

from .base import Array, Classifier, Label, Probabilities, Sample, require
from .lvq_steps import class_shares, move_prototypes

_METRICS = ("euclidean", "global", "local")


class LVQClassifier(Classifier):
    """Keeps a few prototypes of each class, and the nearest gives the label.

    "euclidean" is LVQ1: the winner moves towards a sample of its class and away from any other.
    "global" and "local" also learn a matrix, shared or one per prototype, by descending
    `(right - wrong) / (right + wrong)`, the squared distances to the nearest prototypes of the
    right and of a wrong class. `relevances` then says which features matter.

    Args:
        prototypes_per_class: They start at the first samples of each class.
        metric: "euclidean", "global" or "local". Fixed once learning has begun.
        learning_rate: Of the prototypes.
        metric_rate: Of the matrices.
        cooperation: Above 0, every prototype of the right class is drawn to the sample, by
            `exp(-rank / cooperation)`. This rescues prototypes that started badly.
        sharpness: A class's probability falls with this power of its squared distance.

    >>> model = LVQClassifier(prototypes_per_class=1, metric="global")
    >>> for step, noise in enumerate(np.random.default_rng(0).normal(size=500)):
    ...     model.learn_one({"a_signal": step % 2, "b_noise": noise}, step % 2)
    >>> model.relevances.round(1)
    array([1., 0.])

    Kohonen (1990), The self-organizing map. Schneider, Biehl and Hammer (2009), Adaptive
    relevance matrices in learning vector quantization.
    """

    def __init__(
        self,
        prototypes_per_class: int = 4,
        metric: str = "euclidean",
        learning_rate: float = 0.05,
        metric_rate: float = 0.01,
        cooperation: float = 0.0,
        sharpness: float = 3.0,
    ) -> None:
        require(prototypes_per_class >= 1, "prototypes_per_class must be at least 1")
        require(metric in _METRICS, f"metric must be one of {', '.join(_METRICS)}")
        require(0 <= learning_rate <= 1, "learning_rate must be between 0 and 1")
        require(0 <= metric_rate <= 0.5, "metric_rate must be between 0 and 0.5")
        require(cooperation >= 0, "cooperation must not be negative")
        require(sharpness > 0, "sharpness must be positive")
        super().__init__()
        self.prototypes_per_class = prototypes_per_class
        self.metric = metric
        self.learning_rate = learning_rate
        self.metric_rate = metric_rate
        self.cooperation = cooperation
        self.sharpness = sharpness
        self.prototypes = np.zeros((0, 0))
        self._members: list[list[int]] = []
        # The factor of each metric, Lambda = Omega.T @ Omega, with a Frobenius norm of 1.
        self._omegas = np.zeros((0, 0, 0))

    @property
    def prototype_labels(self) -> list[Label]:
        """The class of each row of `prototypes`."""
        owner = {row: y for y, code in self._class_index.items() for row in self._members[code]}
        return [owner[row] for row in range(len(owner))]

    @property
    def relevances(self) -> Array:
        """Each feature's share of the metric; for "local", one row for each prototype."""
        shares = (self._omegas**2).sum(axis=1)
        return shares if self.metric == "local" else shares.reshape(-1)

    def predict_proba_one(self, x: Sample) -> Probabilities:
        vector = self._read(x)
        if not self._members:
            return {}
        omegas = None if self.metric == "euclidean" else self._omegas
        return class_shares(
            self._class_index, self._members, self.prototypes, omegas, vector, self.sharpness
        )

    def learn_one(self, x: Sample, y: Label) -> None:
        code = self._class_index.get(y, len(self._members))
        vector = self._read_to_learn(x)
        if code == len(self._members):
            self._class_index[y] = code
            self._members.append([])
        own = self._members[code]
        if len(own) < self.prototypes_per_class:
            self._add_prototype(vector, own)
            return
        omegas = None if self.metric == "euclidean" else self._omegas
        rates = self.learning_rate, self.metric_rate, self.cooperation
        move_prototypes(self._members, self.prototypes, omegas, vector, code, *rates)

    def _add_prototype(self, vector: Array, own: list[int]) -> None:
        own.append(len(self.prototypes))
        self.prototypes = np.vstack([self.prototypes, vector])
        if self.metric == "local" or not len(self._omegas):
            identity = np.eye(self.n_features) / math.sqrt(self.n_features)
            self._omegas = np.concatenate([self._omegas, identity[None]])

    def _allocate(self) -> None:
        self.prototypes = np.zeros((0, self.n_features))
        self._omegas = np.zeros((0, self.n_features, self.n_features))
