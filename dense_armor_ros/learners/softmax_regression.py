"""Multinomial logistic regression by stochastic gradient descent."""

import numpy as np

from ..compiled import compiled
from .base import Array, Classifier, Label, Probabilities, Sample, require, softmax


class OnlineSoftmaxRegression(Classifier):
    """One linear score per class, turned into probabilities by the softmax.

    `weights` has a row for each of `classes`, with the bias last.

    Args:
        eta: Learning rate.
        l2: Weight decay, on the bias too.
        adaptive: Give each weight its own falling rate (AdaGrad).
        eps: Keeps AdaGrad's divisor above zero.

    >>> model = OnlineSoftmaxRegression()
    >>> for _ in range(50):
    ...     model.learn_one({"residual": 0.1}, "free")
    ...     model.learn_one({"residual": 3.0}, "contact")
    >>> model.predict_one({"residual": 2.5})
    'contact'

    Duchi, Hazan and Singer (2011), Adaptive subgradient methods for online learning and
    stochastic optimization.
    """

    def __init__(
        self, eta: float = 0.1, l2: float = 0.0, adaptive: bool = True, eps: float = 1e-8
    ) -> None:
        require(min(eta, l2, eps) >= 0, "eta, l2 and eps must not be negative")
        super().__init__()
        self.eta = eta
        self.l2 = l2
        self.adaptive = adaptive
        self.eps = eps
        self.weights = np.zeros((0, 0))
        self._squared_gradients = np.ones((0, 0))

    def learn_one(self, x: Sample, y: Label) -> None:
        row = self._class_index.get(y)
        vector = self._read_to_learn(x)
        if row is None:
            row = self._add_class(y)
        squares = self._squared_gradients if self.adaptive else None
        descend(self.weights, squares, vector, row, self.eta, self.l2, self.eps)

    def predict_proba_one(self, x: Sample) -> Probabilities:
        vector = self._read(x)
        return predict(self._class_index, self.weights, vector) if self._class_index else {}

    def _allocate(self) -> None:
        self.weights = np.zeros((0, self.n_features + 1))
        self._squared_gradients = np.ones_like(self.weights)

    def _add_class(self, y: Label) -> int:
        row = self._class_index[y] = len(self.weights)
        width = self.n_features + 1
        self.weights = np.vstack([self.weights, np.zeros(width)])
        self._squared_gradients = np.vstack([self._squared_gradients, np.ones(width)])
        return row


@compiled
def predict(labels: dict[Label, int], weights: Array, x: Array) -> Probabilities:
    """The probability of each label, whose row of `weights` ends in a bias."""
    return dict(zip(labels, softmax(weights.dot(np.append(x, 1.0)).tolist()), strict=True))


@compiled
def descend(
    weights: Array, squares: Array | None, x: Array, target: int, eta: float, l2: float, eps: float
) -> None:
    """One step on the log loss of row `target`. It is AdaGrad's if `squares` are given."""
    z = np.append(x, 1.0)
    errors = np.array(softmax(weights.dot(z).tolist()))
    errors[target] -= 1.0
    gradient = errors[:, None] * z + l2 * weights
    if squares is not None:
        squares += gradient * gradient
        gradient /= np.sqrt(squares) + eps
    weights -= eta * gradient
