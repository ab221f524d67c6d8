"""Microseconds of CPU time for predict plus learn, against river and against the references.

    python -m tools.bench.learners [--features N]

Ours reads arrays unless it says dicts, and river reads dicts. Each pair runs in alternating blocks,
so that both meet the same machine load.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from dense_armor_ros import learners
from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator.classifiers import METRICS, build_classifier, build_codebook
from dense_armor_ros.estimator.parameters import resolve_parameters
from dense_armor_ros.offline.tables import Table
from tools.published_tables import wrapped

from ._targets import judge

WARM_UP, BLOCK, BLOCKS = 1000, 100, 30
REPEATS = 3
WIDE = 30
KNN_TARGETS = {"oasis": 6, "lego": 5, "pola": 3}

Samples = Sequence[tuple[Any, int]]
Timer = Callable[[Samples], float]


def make_stream(n_features: int) -> list[tuple[Any, int]]:
    """Three overlapping classes in runs of 20; from half-way on, two of them trade places."""
    random = np.random.default_rng(0)
    count = WARM_UP + BLOCK * BLOCKS
    labels = random.integers(0, 3, count // 20).repeat(20)
    places = np.where(np.arange(count) < count // 2, labels, -labels % 3)
    rows = random.normal(0, 0.8, (3, n_features))[places] + random.normal(size=(count, n_features))
    return list(zip(rows, labels.tolist(), strict=True))


def mean_step_us(model: Any, samples: Samples) -> float:
    start = time.thread_time()
    if isinstance(model, learners.NeuralGas):
        for x, _ in samples:
            model.nearest(x)
            model.learn_one(x)
    else:
        for x, y in samples:
            model.predict_proba_one(x)
            model.learn_one(x, y)
    return (time.thread_time() - start) / len(samples) * 1e6


def on_dicts(model: Any, samples: Samples) -> float:
    dicts = [({sys.intern(f"f{i}"): v for i, v in enumerate(x.tolist())}, y) for x, y in samples]
    return mean_step_us(model, dicts)


def on_references(model: Any, samples: Samples) -> float:
    with ExitStack() as patches:
        for module in (learners.base, sys.modules[type(model).__module__]):
            for name, value in list(vars(module).items()):
                if callable(value) and reference(value) is not value:
                    patches.enter_context(patch.object(module, name, reference(value)))
        return mean_step_us(model, samples)


def against_river() -> Iterator[tuple[str, Timer, Timer, float]]:
    """A name, our learner, its rival, and the speed-up aimed at."""
    from river import drift, linear_model, naive_bayes, neighbors

    def pair(ours: Any, theirs: Any, timed: Any = mean_step_us) -> tuple[Timer, Timer]:
        return partial(timed, ours), partial(on_dicts, theirs)

    bayes, softmax = learners.OnlineGaussianNB, learners.OnlineSoftmaxRegression
    yield "Naive Bayes", *pair(bayes(), naive_bayes.GaussianNB()), 20
    retraining = drift.DriftRetrainingClassifier(naive_bayes.GaussianNB())
    yield "Drift wrapper around it", *pair(wrapped(bayes()), retraining), 12
    yield "Softmax", *pair(softmax(), linear_model.SoftmaxRegression()), 10
    yield "Softmax on dicts", *pair(softmax(), linear_model.SoftmaxRegression(), on_dicts), 5
    for name, metric in METRICS.items():
        ours = learners.MetricKNNClassifier(metric())
        exact = neighbors.KNNClassifier(5, engine=neighbors.LazySearch(window_size=1000))
        yield f"k-NN over 1,000, learning {name}", *pair(ours, exact), KNN_TARGETS[name]


def against_numpy() -> Iterator[tuple[str, Timer, Timer, float]]:
    """The same for the learners that river lacks."""
    metrics = ("euclidean", "global", "local")
    builders = {f"LVQ, {one}": partial(learners.LVQClassifier, metric=one) for one in metrics}
    for name, build in {**builders, "Neural gas": learners.NeuralGas}.items():
        yield name, partial(mean_step_us, build()), partial(on_references, build()), 5


def compare(
    pairs: Iterator[tuple[str, Timer, Timer, float]], rival: str, n_features: int
) -> tuple[Table, dict[str, bool]]:
    stream = make_stream(n_features)
    rows, targets = [], {}
    for name, ours, theirs, target in pairs:
        parts = (stream[start : start + BLOCK] for start in range(0, len(stream), BLOCK))
        own, other = np.mean([(ours(part), theirs(part)) for part in parts][-BLOCKS:], axis=0)
        rows.append([name, f"{own:.1f}", f"{other:.1f}", f"{other / own:.1f}"])
        targets[f"{name}: target at least {target:g}x {rival} at 7 features"] = (
            other / own >= target
        )
    return Table([f"{n_features} features", "Ours", rival, "Speed-up"], rows), targets


def step_times_us(build: Callable[[], Any], samples: Samples) -> list[float]:
    model = build()
    return [mean_step_us(model, [sample]) for sample in samples]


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
    parser.add_argument("--features", type=int, default=7, help="for the comparisons")
    n_features = parser.parse_args().features
    river, river_targets = compare(against_river(), "river", n_features)
    numpy, numpy_targets = compare(against_numpy(), "NumPy", n_features)
    print(river, numpy, slowest_steps(), sep="\n\n", end="\n\n")
    return judge(river_targets | numpy_targets)


if __name__ == "__main__":
    sys.exit(main())
