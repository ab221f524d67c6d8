"""Microseconds of CPU time for predict plus learn, ours on arrays against river's on dicts.

    python -m tools.bench.learners [--features N]

Each pair runs in alternating blocks, so that both meet the same machine load.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from dense_armor_ros import learners
from dense_armor_ros.estimator.classifiers import METRICS, build_classifier, build_codebook
from dense_armor_ros.estimator.parameters import resolve_parameters
from dense_armor_ros.offline.tables import Table
from tools.published_tables import wrapped

from ._targets import judge

WARM_UP, BLOCK, BLOCKS = 1000, 100, 30
REPEATS = 3
WIDE = 30


def make_stream(n_features: int) -> list[tuple[Any, int]]:
    """Three overlapping classes in runs of 20; from half-way on, two of them trade places."""
    random = np.random.default_rng(0)
    count = WARM_UP + BLOCK * BLOCKS
    labels = random.integers(0, 3, count // 20).repeat(20)
    places = np.where(np.arange(count) < count // 2, labels, -labels % 3)
    rows = random.normal(0, 0.8, (3, n_features))[places] + random.normal(size=(count, n_features))
    return list(zip(rows, labels.tolist(), strict=True))


def mean_step_us(model: Any, samples: Sequence[tuple[Any, int]]) -> float:
    start = time.thread_time()
    for x, y in samples:
        model.predict_proba_one(x)
        model.learn_one(x, y)
    return (time.thread_time() - start) / len(samples) * 1e6


def rivals() -> Iterator[tuple[str, Any, Any, float]]:
    """A name, our learner, river's, and the speed-up aimed at."""
    from river import drift, linear_model, naive_bayes, neighbors

    yield "Naive Bayes", learners.OnlineGaussianNB(), naive_bayes.GaussianNB(), 6
    retraining = drift.DriftRetrainingClassifier(naive_bayes.GaussianNB())
    yield "Drift wrapper around it", wrapped(learners.OnlineGaussianNB()), retraining, 5
    yield "Softmax", learners.OnlineSoftmaxRegression(), linear_model.SoftmaxRegression(), 1.2
    for name, metric in METRICS.items():
        exact = neighbors.KNNClassifier(5, engine=neighbors.LazySearch(window_size=1000))
        yield f"k-NN over 1,000, learning {name}", learners.MetricKNNClassifier(metric()), exact, 2


def against_river(n_features: int) -> tuple[Table, dict[str, bool]]:
    arrays = make_stream(n_features)
    dicts = [({f"f{i}": v for i, v in enumerate(x.tolist())}, y) for x, y in arrays]
    rows, targets = [], {}
    for name, ours, theirs, target in rivals():
        sides = ((ours, arrays), (theirs, dicts))
        blocks = [
            [mean_step_us(model, samples[start : start + BLOCK]) for model, samples in sides]
            for start in range(0, len(arrays), BLOCK)
        ]
        own, other = np.mean(blocks[-BLOCKS:], axis=0)
        rows.append([name, f"{own:.1f}", f"{other:.1f}", f"{other / own:.2f}"])
        targets[f"{name}: target at least {target:g}x at 7 features"] = other / own >= target
    return Table([f"{n_features} features", "Ours", "river", "Speed-up"], rows), targets


def step_times_us(build: Callable[[], Any], samples: Sequence[tuple[Any, int]]) -> list[float]:
    model, times = build(), []
    for x, y in samples:
        start = time.thread_time()
        if isinstance(model, learners.NeuralGas):
            model.nearest(x)
            model.learn_one(x)
        else:
            model.predict_proba_one(x)
            model.learn_one(x, y)
        times.append((time.thread_time() - start) * 1e6)
    return times


def slowest_steps() -> Table:
    """The estimator's learners. A step's time is its least over repeats, without interruptions."""
    choices: dict[str, dict[str, Any]] = {
        "softmax": {},
        "softmax, wrapped": {"drift.wrapper": True},
        "naive_bayes": {"classifier.type": "naive_bayes"},
        **{f"knn, {m}": {"classifier.type": "knn", "knn.metric": m} for m in METRICS},
        **{f"lvq, {m}": {"classifier.type": "lvq", "lvq.metric": m} for m in ("global", "local")},
    }
    builders: dict[str, Callable[[], Any]] = {
        name: partial(build_classifier, resolve_parameters(choice))
        for name, choice in choices.items()
    }
    builders["codebook"] = partial(build_codebook, resolve_parameters())
    stream = make_stream(WIDE)
    # One class first, as on a robot, so that LEGO takes its targets from a full window.
    samples = [sample for sample in stream if sample[1] == 0][:WARM_UP] + stream
    rows = []
    for name, build in builders.items():
        times = np.min([step_times_us(build, samples) for _ in range(REPEATS)], axis=0)
        rows.append([name, f"{times.mean():.1f}", f"{times.max():.0f}"])
    return Table([f"{WIDE} features", "Mean step", "Slowest step"], rows)


def main() -> int:
    parser = argparse.ArgumentParser(description="Speed of the learners, in microseconds.")
    parser.add_argument("--features", type=int, default=7, help="for the comparison with river")
    table, targets = against_river(parser.parse_args().features)
    print(table, slowest_steps(), sep="\n\n", end="\n\n")
    return judge(targets)


if __name__ == "__main__":
    sys.exit(main())
