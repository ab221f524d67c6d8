"""Gaussian naive Bayes with forgetting."""

import numpy as np

from ..compiled import compiled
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
        return np.maximum(self._spreads + self.var_smoothing, self.eps)

    def learn_one(self, x: Sample, y: Label) -> None:
        row = self._class_index.get(y)
        vector = self._read_to_learn(x)
        if row is None:
            row = self._add_class(y)
        kept = 1.0 - self.alpha
        count = self.counts[row] = kept * self.counts[row] + 1.0
        update_moments(self.means, self.squared_deviations, self._spreads, vector, row, count, kept)

    def predict_proba_one(self, x: Sample) -> Probabilities:
        vector = self._read(x)
        if not self.counts:
            return {}
        moments = self.counts, self.means, self._spreads
        return posterior(self._class_index, *moments, vector, self.var_smoothing, self.eps)

    def _add_class(self, y: Label) -> int:
        row = self._class_index[y] = len(self.counts)
        self.counts.append(0.0)
        self.means, self.squared_deviations, self._spreads = (
            np.vstack([table.reshape(row, self.n_features), np.zeros(self.n_features)])
            for table in (self.means, self.squared_deviations, self._spreads)
        )
        return row


@compiled
def posterior(
    labels: dict[Label, int],
    counts: list[float],
    means: Array,
    spreads: Array,
    x: Array,
    smoothing: float,
    floor: float,
) -> Probabilities:
    """Each class's probability given `x`, with priors in proportion to `counts`."""
    variances = np.maximum(spreads + smoothing, floor)
    costs = (means - x) ** 2 / variances + np.log(variances)
    scores = np.log(counts) - 0.5 * costs.sum(axis=1)
    return dict(zip(labels, softmax(scores.tolist()), strict=True))


@compiled
def update_moments(
    means: Array, squares: Array, spreads: Array, x: Array, row: int, count: float, kept: float
) -> None:
    """Welford's step on one row. `count` includes `x`, and `kept` is the share of the past."""
    delta = x - means[row]
    means[row] += delta / count
    squares[row] = kept * squares[row] + delta * (x - means[row])
    spreads[row] = squares[row] / count
