"""Print the published figures of the learners beside ours, then the figures that go further.

    python -m tools.published_tables [TABLE...]

The tables on real data need river, which bundles the data sets.
"""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from dense_armor_ros.estimator.classifiers import build_classifier
from dense_armor_ros.estimator.parameters import resolve_parameters
from dense_armor_ros.learners import (
    LEGO,
    OASIS,
    POLA,
    Classifier,
    CodebookIndex,
    CUSUMDriftDetector,
    DriftAdaptiveClassifier,
    LVQClassifier,
    MarkovFilter,
    MetricKNNClassifier,
    NeuralGas,
    OnlineGaussianNB,
    OnlineSoftmaxRegression,
    OnlineTemperatureScaling,
)
from dense_armor_ros.offline.tables import Table
from tools import published_streams as streams

Rows = Iterator[Sequence[object]]


def wrapped(classifier: Classifier) -> DriftAdaptiveClassifier:
    """The wrapper as published."""
    detector = CUSUMDriftDetector(reference="fixed", radius=20, ref_mult=5, two_sided=False)
    return DriftAdaptiveClassifier(classifier, detector)


DRIFT_CLASSIFIERS: dict[str, Callable[[], Classifier]] = {
    "NB, alpha=0": OnlineGaussianNB,
    "NB, alpha=0.01": lambda: OnlineGaussianNB(alpha=0.01),
    "NB, alpha=0.1": lambda: OnlineGaussianNB(alpha=0.1),
    "Softmax": lambda: OnlineSoftmaxRegression(l2=1e-4),
    "Wrapped NB": lambda: wrapped(OnlineGaussianNB()),
    "Wrapped softmax": lambda: wrapped(OnlineSoftmaxRegression(l2=1e-4)),
}
PUBLISHED_DRIFT = {
    "NB, alpha=0": (0.952, 0.480, 0.879, 617),
    "NB, alpha=0.01": (0.952, 0.790, 0.941, 59),
    "NB, alpha=0.1": (0.950, 0.925, 0.913, 0),
    "Softmax": (0.934, 0.565, 0.919, 213),
    "Wrapped NB": (0.952, 0.480, 0.931, 145),
    "Wrapped softmax": (0.912, 0.775, 0.904, 38),
}
METRICS = {"Euclidean": lambda: None, "OASIS": OASIS, "LEGO": LEGO, "POLA": POLA}
PUBLISHED_METRICS = {
    "Phishing": (0.8823, 0.8911, 0.8815, 0.8871),
    "ImageSegments": (0.8705, 0.9082, 0.9112, 0.9138),
    "Three states": (0.50, 0.89, 0.92, 0.74),
}


def metric_accuracy(data: str, metric: str) -> float:
    """Mean accuracy of k-NN over five seeds of its draws, and of the synthetic stream."""
    real = None if data == "Three states" else streams.river_stream(data)
    make: Callable = partial(OASIS, C=0.1) if metric == "OASIS" and not real else METRICS[metric]
    return float(
        np.mean(
            [
                streams.accuracy(
                    MetricKNNClassifier(make(), seed=seed), real or streams.three_state_stream(seed)
                )
                for seed in range(5)
            ]
        )
    )


def drift() -> Rows:
    """The drift stream, seed 42: ours (published)"""
    yield "Classifier", "[500, 3000)", "[3000, 3200)", "[5000, 5900)", "Recovery"
    for name, make in DRIFT_CLASSIFIERS.items():
        *ours, recovery = streams.drift_scores(streams.hits(make(), streams.drift_stream()))
        *theirs, published_recovery = PUBLISHED_DRIFT[name]
        cells = [f"{a:.3f} ({b:.3f})" for a, b in zip(ours, theirs, strict=True)]
        yield name, *cells, f"{recovery} ({published_recovery})"


def metrics() -> Rows:
    """k-NN, mean of five seeds: ours (published). The three-state stream is our reconstruction"""
    yield "Stream", *METRICS
    for data, published in PUBLISHED_METRICS.items():
        pairs = zip(METRICS, published, strict=True)
        yield data, *(f"{metric_accuracy(data, name):.4f} ({value:.4f})" for name, value in pairs)
    stream = streams.two_feature_stream()
    plain, learned = (
        streams.hits(MetricKNNClassifier(metric, n_neighbors=1), stream).mean()
        for metric in (None, OASIS(C=0.1))
    )
    yield "Two features, 1-NN", f"{plain:.4f}", f"{learned:.4f} (0.9375)", "", ""


def lvq() -> Rows:
    """LVQ with its defaults"""
    kinds = ("euclidean", "global", "local")
    yield "Stream", *kinds
    for data in ("Phishing", "ImageSegments"):
        stream = streams.river_stream(data)
        yield data, *(f"{streams.accuracy(LVQClassifier(metric=m), stream):.4f}" for m in kinds)


def markov_accuracy(filtered: bool) -> list[float]:
    """Naive Bayes with `alpha=0.1` before the drift, just after and late; mean of seeds 0 to 19."""
    runs = (
        streams.hits(
            OnlineGaussianNB(alpha=0.1),
            streams.drift_stream(seed),
            MarkovFilter() if filtered else None,
        )
        for seed in range(20)
    )
    return np.mean([streams.drift_scores(run)[:3] for run in runs], axis=0).tolist()


def markov() -> Rows:
    """The drift stream, mean of seeds 0 to 19"""
    yield "NB, alpha=0.1", "[500, 3000)", "[3000, 3200)", "[5000, 5900)"
    for name, filtered in (("alone", False), ("with the Markov filter", True)):
        yield name, *(f"{score:.3f}" for score in markov_accuracy(filtered))


def loss_alarms(kind: str, stream: streams.Stream) -> list[int]:
    """The samples at which the node's wrapper around a `classifier.type` alarms."""
    model = build_classifier(resolve_parameters({"classifier.type": kind, "drift.wrapper": True}))
    assert isinstance(model, DriftAdaptiveClassifier)
    found = []
    for step, (x, y) in enumerate(zip(*stream, strict=True)):
        model.learn_one(x, y)
        if model.drift_detected:
            found.append(step)
    return found


def alarms() -> Rows:
    """The node's wrapper on the drift stream: runs by their alarms, and the delay in samples"""
    yield "Classifier", "Seeds", "One, after the drift", "None", "Other", "Median delay", "No drift"
    for kind, seeds in product(("naive_bayes", "softmax"), (range(20), range(20, 50))):
        runs = [loss_alarms(kind, streams.drift_stream(seed)) for seed in seeds]
        calm = sum(len(loss_alarms(kind, streams.drift_stream(seed, False))) for seed in seeds)
        once = [run[0] for run in runs if len(run) == 1 and run[0] >= streams.DRIFT_AT]
        counts = len(once), runs.count([]), len(runs) - len(once) - runs.count([])
        delay = np.median(once) - streams.DRIFT_AT
        yield kind, f"{seeds[0]} to {seeds[-1]}", *counts, f"{delay:.0f}", calm


def calibration() -> Rows:
    """Log loss on ImageSegments, with probabilities floored at 1e-6"""
    yield "Classifier", "Alone", "With temperature scaling"
    stream = streams.river_stream("ImageSegments")
    for model in (OnlineGaussianNB(), OnlineSoftmaxRegression(), MetricKNNClassifier(None)):
        calibrator, losses = OnlineTemperatureScaling(), []
        for x, y in zip(*stream, strict=True):
            raw = model.predict_proba_one(x)
            if y in raw:
                losses.append(
                    [-math.log(max(p[y], 1e-6)) for p in (raw, calibrator.calibrate(raw))]
                )
            calibrator.learn(raw, y)
            model.learn_one(x, y)
        yield type(model).__name__, *(f"{loss:.3f}" for loss in np.mean(losses, axis=0))


def codebook() -> Rows:
    """256 prototypes on 100,000 vectors of 16 dimensions; 200 fresh queries"""
    from scipy.cluster.vq import kmeans2, vq

    vectors, queries = streams.clustered_vectors(100_000, 200)
    gas = NeuralGas(n_prototypes=256).fit(vectors)
    index = CodebookIndex(gas)
    index.add(vectors)
    exact = [set(((vectors - x) ** 2).sum(axis=1).argpartition(10)[:10]) for x in queries]
    yield "Figure", "Value"
    for cells in (10, 20, 24):
        found = [
            best & set(index.search(x, 10, cells)[0])
            for x, best in zip(queries, exact, strict=True)
        ]
        share = np.mean([index.compared(x, cells) for x in queries]) / len(vectors)
        yield f"Recall@10, {cells} cells", f"{np.mean([len(f) for f in found]) / 10:.3f}"
        yield "  share of vectors compared", f"{share:.3f}"
    centres, _ = kmeans2(vectors, vectors[:256], iter=50, minit="matrix")
    for name, prototypes in (("neural gas", gas.prototypes), ("k-means, 50 rounds", centres)):
        yield f"Mean squared error, {name}", f"{np.mean(vq(vectors, prototypes)[1] ** 2):.3f}"


def main() -> None:
    tables = {t.__name__: t for t in (drift, metrics, lvq, markov, alarms, calibration, codebook)}
    parser = argparse.ArgumentParser(description="Published figures of the learners beside ours.")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(tables))
    chosen = parser.parse_args().tables or list(tables)
    if unknown := set(chosen) - set(tables):
        parser.error(f"no table {unknown.pop()!r}: choose from {', '.join(tables)}")
    for name in chosen:
        header, *rows = ([str(cell) for cell in row] for row in tables[name]())
        print(f"{tables[name].__doc__}\n{Table(header, rows)}\n", flush=True)


if __name__ == "__main__":
    main()
