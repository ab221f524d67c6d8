import inspect

import numpy as np
import pytest

from dense_armor_ros import learners
from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.estimator.classifiers import (
    CLASSIFIERS,
    METRICS,
    build_classifier,
    build_markov,
    retune,
    retune_classifier,
)
from dense_armor_ros.estimator.parameters import resolve_parameters
from dense_armor_ros.estimator.parameters.learners import LEARNERS
from tools.published_streams import drift_scores, drift_stream, hits

OWNERS = [
    *CLASSIFIERS.items(),
    *METRICS.items(),
    ("codebook", learners.NeuralGas),
    ("calibration", learners.OnlineTemperatureScaling),
    ("markov", learners.MarkovFilter),
    ("drift", learners.DriftAdaptiveClassifier),
    ("drift", learners.CUSUMDriftDetector),
]


def test_the_parameters_are_exactly_the_learners_arguments():
    arguments = {f"{name}.{a}" for name, kind in OWNERS for a in inspect.signature(kind).parameters}
    parts = {"knn.metric_learner", "drift.classifier", "drift.detector"}
    assert {parameter.name for parameter in LEARNERS} == arguments - parts | {"knn.metric"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("end", ["minimum", "maximum"])
@pytest.mark.parametrize("kind", [*CLASSIFIERS, *METRICS])
def test_every_classifier_works_at_the_ends_of_its_ranges(kind, end):
    ends = {p.name: getattr(p, end) for p in LEARNERS if getattr(p, end) is not None}
    choice = {"classifier.type": kind}
    if kind in METRICS:
        choice = {"classifier.type": "knn", "knn.metric": kind}
    model = build_classifier(resolve_parameters(ends, choice, {"drift.wrapper": True}))
    rows, labels = drift_stream()
    hits(model, (rows[:300], labels[:300]))
    assert sum(model.predict_proba_one(rows[300]).values()) == pytest.approx(1.0)


def test_retuning_reaches_the_metric_inside_the_wrapper_and_its_replacements():
    base = {"classifier.type": "knn", "drift.wrapper": True}
    changes = {"oasis.C": 0.5, "knn.n_neighbors": 9, "drift.h": 3.0, "drift.window": 7}
    model = build_classifier(resolve_parameters(base))
    model = retune_classifier(model, resolve_parameters(base, changes))
    assert (model.window, model.detector.h) == (7, 3.0)
    for inner in (model.model, model.classifier):
        assert (inner.n_neighbors, inner.metric_learner.C) == (9, 0.5)


def test_wrapping_and_unwrapping_keep_what_was_learned():
    model, stream = build_classifier(resolve_parameters()), drift_stream()
    hits(model, (stream[0][:200], stream[1][:200]))
    before = model.predict_proba_one(np.ones(4))
    wrapped = retune_classifier(model, resolve_parameters({"drift.wrapper": True}))
    assert (wrapped.predict_proba_one(np.ones(4)), wrapped.classifier.classes) == (before, ())
    bare = retune_classifier(wrapped, resolve_parameters())
    assert isinstance(bare, learners.OnlineSoftmaxRegression)
    assert bare.predict_proba_one(np.ones(4)) == before


def test_retune_sets_a_learners_own_parameters():
    markov = build_markov(resolve_parameters())
    retune(markov, "markov", resolve_parameters({"markov.memory": 9, "calibration.memory": 5}))
    assert markov.memory == 9


def scores_through_the_estimator(**parameters):
    estimator = StateEstimator(
        {"features.type": "raw", "classifier.type": "naive_bayes", **parameters}
    )
    return drift_scores(
        estimator.update(JointSample(step / 100, list("abcd"), x), y).label == y
        for step, (x, y) in enumerate(zip(*drift_stream(), strict=True))
    )


def test_raw_naive_bayes_without_a_filter_gives_the_first_published_row():
    scores = scores_through_the_estimator(decision={"filter": "none"})
    assert [round(score, 3) for score in scores] == [0.952, 0.480, 0.879, 617]


def test_the_documented_markov_configuration_is_the_librarys():
    ours = scores_through_the_estimator(decision={"filter": "markov"}, naive_bayes={"alpha": 0.1})
    right = hits(learners.OnlineGaussianNB(alpha=0.1), drift_stream(), learners.MarkovFilter())
    assert ours == pytest.approx(drift_scores(right), abs=0.001)
