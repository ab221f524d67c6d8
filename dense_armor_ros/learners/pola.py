"""POLA: a pseudo-metric and a threshold learned from similar and dissimilar pairs."""

import numpy as np

from .base import Array, Sample, require
from .metric import MetricLearner
from .metric_steps import pola_step


class POLA(MetricLearner):
    """Learns `A` and `b` so that a pair is similar when its squared distance is at most `b`.

    `y` is +1 for a similar pair and -1 for a dissimilar one. `A` stays positive semi-definite,
    so it can ignore a direction altogether.

    Args:
        b_init: The threshold at the start.

    >>> metric = POLA()
    >>> metric.learn_pair([1, 1], [0, 0], +1)
    >>> metric.A, metric.b
    (array([[ 0.6, -0.4],
           [-0.4,  0.6]]), 1.4)

    Shalev-Shwartz, Singer and Ng (2004), Online and batch learning of pseudo-metrics.
    """

    def __init__(self, b_init: float = 1.0) -> None:
        require(b_init >= 0, "b_init must not be negative")
        super().__init__()
        self.b_init = b_init
        self.b = float(b_init)
        self.A = np.eye(0)

    @property
    def M(self) -> Array:
        return self.A

    def is_similar(self, x: Sample, x2: Sample) -> bool:
        """Whether two samples are within the learned threshold."""
        return self.distance(x, x2) <= self.b**0.5

    def learn_triplet(self, x: Sample, x_pos: Sample, x_neg: Sample) -> None:
        anchor, positive, negative = self._read_together(x, x_pos, x_neg, learn=True)
        self.b = pola_step(self.A, self.b, anchor - positive, 1.0)
        self.b = pola_step(self.A, self.b, anchor - negative, -1.0)

    def learn_pair(self, x: Sample, x2: Sample, y: float) -> None:
        require(y in (1, -1), "y must be +1 (similar) or -1 (dissimilar)")
        first, second = self._read_together(x, x2, learn=True)
        self.b = pola_step(self.A, self.b, first - second, float(y))

    def _allocate(self) -> None:
        self.A = np.eye(self.n_features)
