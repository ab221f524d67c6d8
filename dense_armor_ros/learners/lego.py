"""LEGO: a Mahalanobis distance learned from target distances."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .base import Array, Label, Sample, read_rows, require
from .metric import MetricLearner
from .metric_steps import lego_step
from .quantile import quantile

# Rounding can make A indefinite if one step shrinks a direction by more than this.
_MIN_RATIO = 1e-8


class LEGO(MetricLearner):
    """Moves the squared distance of a pair towards a target `y`, keeping `A` positive definite.

    Args:
        eta: Learning rate.

    >>> metric = LEGO()
    >>> metric.learn_pair([1, 0], [0, 0], 0.5)
    >>> metric.A.diagonal().round(4)
    array([0.9564, 1.    ])

    Jain, Kulis, Dhillon and Grauman (2008), Online metric learning and fast similarity search.
    """

    def __init__(self, eta: float = 0.1) -> None:
        require(eta > 0, "eta must be positive")
        super().__init__()
        self.eta = eta
        self.A = np.eye(0)

    @property
    def M(self) -> Array:
        return self.A

    def learn_pair(self, x: Sample, x2: Sample, y: float) -> None:
        require(0 <= y < math.inf, "a target squared distance must be finite and not negative")
        first, second = self._read_together(x, x2, learn=True)
        lego_step(self.A, first - second, y, self.eta, _MIN_RATIO)

    @staticmethod
    def percentile_targets(
        X: ArrayLike, y: Sequence[Label], low: float = 5.0, high: float = 95.0
    ) -> tuple[float, float]:
        """Target squared distances `(near, far)` for pairs of one class and of two.

        They are percentiles of the squared Euclidean distances of all such pairs in `X`.
        """
        rows = read_rows(X)
        require(len(rows) == len(y), "X and y must have the same length")
        require(0 <= low <= 100 and 0 <= high <= 100, "percentiles must be between 0 and 100")
        index: dict[Label, int] = {}
        codes = np.array([index.setdefault(label, len(index)) for label in y])
        require(1 < len(index) < len(rows), "there must be two classes, one with two samples")
        squared = np.zeros((len(rows), len(rows)))
        for column in rows.T:
            gaps = column[:, None] - column
            gaps *= gaps
            squared += gaps
        once = np.tri(len(rows), k=-1, dtype=bool)
        same = codes[:, None] == codes
        near, far = squared[once & same], squared[once & ~same]
        return quantile(near, low / 100), quantile(far, high / 100)

    def _allocate(self) -> None:
        self.A = np.eye(self.n_features)
