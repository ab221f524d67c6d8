"""Gaussian naive Bayes with forgetting."""

import math

import numpy as np

from .base import Array, Classifier, Label, Probabilities, Sample, require, softmax


class OnlineGaussianNB(Classifier):
    """Models each class as independent Gaussians, whose moments it keeps up to date.

    Only the class that was observed forgets, so a rare class is kept however long it is absent.
    With `alpha=0` the moments are those of a batch fit.

    Args:
        alpha: Share of a class's past that is forgotten at each of its samples.
        var_smoothing: Added to every variance.
        eps: Smallest variance.

    >>> model = OnlineGaussianNB()
    >>> for effort in (2.0, 4.0, 6.0):
    ...     model.learn_one({"effort": effort}, "free")
    >>> model.means, model.squared_deviations
    (array([[4.]]), array([[8.]]))

    Welford (1962), Note on a method for calculating corrected sums of squares and products.
    """

    def __init__(self, alpha: float = 0.0, var_smoothing: float = 0.0, eps: float = 1e-12) -> None:
        require(0 <= alpha <= 1, "alpha must be between 0 and 1")
        require(var_smoothing >= 0, "var_smoothing must not be negative")
        require(eps > 0, "eps must be positive")
        super().__init__()
        self.alpha = alpha
        self.var_smoothing = var_smoothing
        self.eps = eps
        self.counts: list[float] = []
        self.means = np.zeros((0, 0))
        self.squared_deviations = np.zeros((0, 0))
        self._spreads = np.zeros((0, 0))

    @property
    def variances(self) -> Array:
        """One row for each of `classes`."""
        spreads = self._spreads + self.var_smoothing if self.var_smoothing else self._spreads
        return np.maximum(spreads, self.eps)

    def learn_one(self, x: Sample, y: Label) -> None:
        row = self._class_index.get(y)
        vector = self._read_to_learn(x)
        if row is None:
            row = self._add_class(y)
        mean, squares = self.means[row], self.squared_deviations[row]
        if self.alpha:
            squares *= 1.0 - self.alpha
        count = self.counts[row] = self.counts[row] * (1.0 - self.alpha) + 1.0
        delta = vector - mean
        mean += delta / count
        delta *= vector - mean
        squares += delta
        self._spreads[row] = squares / count

    def predict_proba_one(self, x: Sample) -> Probabilities:
        vector = self._read(x)
        if not self.counts:
            return {}
        variances = self.variances
        costs = self.means - vector
        costs *= costs
        costs /= variances
        costs += np.log(variances)
        scores = [
            math.log(count) - 0.5 * sum(cost)
            for count, cost in zip(self.counts, costs.tolist(), strict=True)
        ]
        return dict(zip(self._class_index, softmax(scores), strict=True))

    def _add_class(self, y: Label) -> int:
        row = self._class_index[y] = len(self.counts)
        self.counts.append(0.0)
        self.means, self.squared_deviations, self._spreads = (
            np.vstack([table.reshape(row, self.n_features), np.zeros(self.n_features)])
            for table in (self.means, self.squared_deviations, self._spreads)
        )
        return row
