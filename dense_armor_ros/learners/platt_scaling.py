"""Platt scaling of a two-class classifier, learned online."""

import math

import numpy as np

from .base import AnyClassifier, Array, Classifier, Label, Probabilities, Sample, require, softmax


class OnlinePlattScaling(Classifier):
    """Calibrates a classifier by `sigmoid(theta[0] * logit(p) + theta[1])`, with Newton steps.

    `p` is the probability of `True` or 1 where that is a label, else of the second class seen.
    For more than two classes use `OnlineTemperatureScaling`.

    Args:
        classifier: Any classifier, trained in place.
        gamma: Inverse of the step size.
        rho: Curvature assumed at the start.
        radius: Largest norm of `theta`.
        clip: `p` is kept this far from 0 and 1.

    >>> from dense_armor_ros.learners import OnlineGaussianNB
    >>> rng = np.random.default_rng(0)
    >>> model = OnlinePlattScaling(OnlineGaussianNB())
    >>> for y in rng.integers(0, 2, 2000).tolist():
    ...     model.learn_one([y + rng.normal()] * 3, y)  # naive Bayes counts the evidence thrice
    >>> bool(model.theta[0] < 0.5)
    True

    Gupta and Ramdas (2023), Online Platt scaling with calibeating.
    """

    def __init__(
        self,
        classifier: AnyClassifier,
        gamma: float = 0.1,
        rho: float = 100.0,
        radius: float = 100.0,
        clip: float = 0.01,
    ) -> None:
        require(min(gamma, rho, radius) > 0, "gamma, rho and radius must be positive")
        require(0 < clip < 0.5, "clip must be between 0 and 0.5")
        super().__init__()
        self.classifier = classifier
        self.gamma = gamma
        self.rho = rho
        self.radius = radius
        self.clip = clip
        self.theta = np.array([1.0, 0.0])
        self.A = rho * np.eye(2)

    def predict_proba_one(self, x: Sample) -> Probabilities:
        self._read(x)
        raw = self.classifier.predict_proba_one(x)
        labels = self._labels(raw)
        if not raw or len(labels) < 2:
            return raw
        positive = _positive(labels)
        q = self._calibrated(self._inputs(raw.get(positive, 0.0)))
        return {label: q if label == positive else 1.0 - q for label in labels}

    def learn_one(self, x: Sample, y: Label) -> None:
        self._read(x)
        raw = self.classifier.predict_proba_one(x)
        labels = self._labels({**raw, y: 0.0})
        self.classifier.learn_one(x, y)
        self._read_to_learn(x)
        self._class_index = {label: index for index, label in enumerate(labels)}
        # A classifier that has not met this class yet has no probability to calibrate.
        if len(labels) < 2 or y not in raw:
            return
        positive = _positive(labels)
        u = self._inputs(raw.get(positive, 0.0))
        gradient = (self._calibrated(u) - float(y == positive)) * u
        self.A += gradient[:, None] * gradient
        self.theta -= np.linalg.solve(self.A, gradient) / self.gamma
        if math.hypot(*self.theta) > self.radius:
            self.theta = _project(self.theta, self.A, self.radius)

    def _labels(self, raw: Probabilities) -> list[Label]:
        labels = list({**self._class_index, **raw})
        if len(labels) > 2:
            raise ValueError(
                f"Platt scaling takes two classes, not {labels}: use OnlineTemperatureScaling"
            )
        return labels

    def _inputs(self, p: float) -> Array:
        p = min(max(p, self.clip), 1.0 - self.clip)
        return np.array([math.log(p / (1.0 - p)), 1.0])

    def _calibrated(self, u: Array) -> float:
        return softmax([float(self.theta.dot(u)), 0.0])[0]


def _positive(labels: list[Label]) -> Label:
    return labels[0] if labels[0] == 1 else labels[1]


def _project(theta: Array, A: Array, radius: float) -> Array:
    """The point of the ball nearest to `theta` in the norm of `A`.

    It is `inv(A + m I) @ A @ theta` for the multiplier `m` that puts it on the sphere.
    """
    values, vectors = np.linalg.eigh(A)
    pulled = values * theta.dot(vectors)
    (a, b), (first, second) = values.tolist(), pulled.tolist()
    low, high = 0.0, math.hypot(first, second) / radius
    for _ in range(60):
        middle = (low + high) / 2
        if math.hypot(first / (a + middle), second / (b + middle)) > radius:
            low = middle
        else:
            high = middle
    return vectors.dot(pulled / (values + high))
