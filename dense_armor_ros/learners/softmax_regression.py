"""Multinomial logistic regression by stochastic gradient descent."""

import numpy as np

from .base import Array, Classifier, Label, Probabilities, Sample, require, softmax

_ONE = np.ones(1)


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
        z = np.concatenate((self._read_to_learn(x), _ONE))
        if row is None:
            row = self._add_class(y)
        weights = self.weights
        errors = softmax(weights.dot(z).tolist())
        errors[row] -= 1.0
        gradient: Array = np.array(errors)[:, None].dot(z[None])
        if self.l2:
            gradient += self.l2 * weights
        if self.adaptive:
            squares = self._squared_gradients
            squares += gradient * gradient
            gradient /= np.sqrt(squares) + self.eps
        gradient *= self.eta
        weights -= gradient

    def predict_proba_one(self, x: Sample) -> Probabilities:
        vector = self._read(x)
        if not self._class_index:
            return {}
        scores = self.weights.dot(np.concatenate((vector, _ONE))).tolist()
        return dict(zip(self._class_index, softmax(scores), strict=True))

    def _allocate(self) -> None:
        self.weights = np.zeros((0, self.n_features + 1))
        self._squared_gradients = np.ones_like(self.weights)

    def _add_class(self, y: Label) -> int:
        row = self._class_index[y] = len(self.weights)
        width = self.n_features + 1
        self.weights = np.vstack([self.weights, np.zeros(width)])
        self._squared_gradients = np.vstack([self._squared_gradients, np.ones(width)])
        return row
