"""OASIS: a bilinear similarity learned from triplets."""

import numpy as np

from .base import Array, Sample, require
from .metric import MetricLearner
from .metric_steps import oasis_step


class OASIS(MetricLearner):
    """Learns the similarity `a @ W @ b` by the smallest steps that rank each triplet rightly.

    It is the cheapest of the metric learners. Distances use `M = W.T @ W`.

    Args:
        C: Largest step.

    >>> metric = OASIS(C=0.1)
    >>> metric.learn_triplet([1, 0], [1, 0.2], [0.8, 0])
    >>> metric.W
    array([[1.02, 0.02],
           [0.  , 1.  ]])

    Chechik, Sharma, Shalit and Bengio (2009), An online algorithm for large scale image
    similarity learning.
    """

    def __init__(self, C: float = 0.01) -> None:
        require(C >= 0, "C must not be negative")
        super().__init__()
        self.C = C
        self.W = np.eye(0)

    @property
    def M(self) -> Array:
        return self.W.T.dot(self.W)

    def learn_triplet(self, x: Sample, x_pos: Sample, x_neg: Sample) -> None:
        anchor, positive, negative = self._read_together(x, x_pos, x_neg, learn=True)
        oasis_step(self.W, anchor, positive, negative, self.C)

    def _allocate(self) -> None:
        self.W = np.eye(self.n_features)
