"""The synthetic streams on which the learners' figures are measured, and how they are scored."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dense_armor_ros.learners import Classifier, MarkovFilter
from dense_armor_ros.learners.base import Array, most_probable

Stream = tuple[Array, list[Any]]

DRIFT_AT = 3000
STATES = ("free", "contact", "collision")


def drift_stream(seed: int = 42, drifts: bool = True) -> Stream:
    """6,000 samples of three lasting states. Half-way, contact moves to the other two features."""
    random = np.random.default_rng(seed)
    states = [0]
    for _ in range(5999):
        stays = random.random() < 0.95
        states.append(states[-1] if stays else (states[-1] + int(random.integers(1, 3))) % 3)
    means = np.array([[0.0, 0, 0, 0], [2, 2, 0, 0], [4, 4, 4, 4]])[states]
    if drifts:
        means[(np.array(states) == 1) & (np.arange(6000) >= DRIFT_AT)] = (0, 0, 2, 2)
    return means + random.standard_normal((6000, 4)), [STATES[state] for state in states]


def three_state_stream(seed: int) -> Stream:
    """600 samples of three states, with two useful features and three of loud noise."""
    random = np.random.default_rng(seed)
    states = random.integers(0, 3, 600)
    useful = np.array([[0.0, 0], [1, 0], [0, 1]])[states] + random.normal(0, 0.2, (600, 2))
    return np.hstack([useful, random.normal(0, 3, (600, 3))]), states.tolist()


def two_feature_stream() -> Stream:
    """400 samples of two classes, with one useful feature and one of noise."""
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 400)
    useful = labels + 0.3 * random.standard_normal(400)
    return np.column_stack([useful, random.standard_normal(400)]), labels.tolist()


def river_stream(name: str) -> Stream:
    """One of river's bundled data sets, standardised by running means and deviations."""
    from river import datasets, preprocessing

    scaler, rows, labels = preprocessing.StandardScaler(), [], []
    for x, y in getattr(datasets, name)():
        scaler.learn_one(x)
        scaled = scaler.transform_one(x)
        rows.append([scaled[key] for key in sorted(scaled)])
        labels.append(y)
    return np.array(rows), labels


def clustered_vectors(count: int, queries: int) -> tuple[Array, Array]:
    """16-dimensional vectors and fresh queries: 50 standard-normal centres plus unit noise."""
    random = np.random.default_rng(0)
    centres = random.standard_normal((50, 16))
    vectors = centres[random.integers(0, 50, count + queries)]
    vectors += random.standard_normal(vectors.shape)
    return vectors[:count], vectors[count:]


def hits(
    classifier: Classifier, stream: Stream, markov: MarkovFilter | None = None
) -> NDArray[np.bool_]:
    """Whether each sample was predicted rightly before it was learned."""
    right = []
    for x, y in zip(*stream, strict=True):
        probabilities = classifier.predict_proba_one(x)
        right.append(most_probable(markov.step(probabilities) if markov else probabilities) == y)
        classifier.learn_one(x, y)
    return np.array(right)


def accuracy(classifier: Classifier, stream: Stream) -> float:
    """The share of hits, without the first sample, for which there is no prediction."""
    return float(hits(classifier, stream)[1:].mean())


def drift_scores(right: Iterable[bool]) -> tuple[float, float, float, int | None]:
    """Accuracy before the drift, just after it and late, and the samples until recovery."""
    scores = np.fromiter(right, dtype=float)
    before = float(scores[500:DRIFT_AT].mean())
    windows = np.convolve(scores[DRIFT_AT:], np.ones(200), "valid") / 200
    recovered = np.flatnonzero(windows >= before - 0.05)
    recovery = int(recovered[0]) if len(recovered) else None
    return before, float(windows[0]), float(scores[5000:5900].mean()), recovery
