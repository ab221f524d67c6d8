"""Learners built from parameters, and retuned when the parameters change."""

import inspect
from functools import cache
from typing import Any, cast

from ..learners import (
    LEGO,
    OASIS,
    POLA,
    Classifier,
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
from .parameters import SCHEMA, Parameters

CLASSIFIERS: dict[str, type[Classifier]] = {
    "softmax": OnlineSoftmaxRegression,
    "naive_bayes": OnlineGaussianNB,
    "knn": MetricKNNClassifier,
    "lvq": LVQClassifier,
}
METRICS: dict[str, type] = {"oasis": OASIS, "lego": LEGO, "pola": POLA}


def build_classifier(parameters: Parameters) -> Classifier:
    """A fresh classifier of `classifier.type`, wrapped if `drift.wrapper` is set."""
    classifier = build_bare(parameters)
    return _wrap(classifier, parameters) if parameters["drift.wrapper"] else classifier


def retune_classifier(classifier: Classifier, parameters: Parameters) -> Classifier:
    """The classifier under new parameters, wrapped or unwrapped, with all that it has learned."""
    if not isinstance(classifier, DriftAdaptiveClassifier):
        _retune_bare(classifier, parameters)
        return _wrap(classifier, parameters) if parameters["drift.wrapper"] else classifier
    retune(classifier, "drift", parameters)
    retune(classifier.detector, "drift", parameters)
    for inner in (classifier.classifier, classifier.model, classifier.background):
        if inner is not None:
            _retune_bare(inner, parameters)
    return classifier if parameters["drift.wrapper"] else cast(Classifier, classifier.model)


def build_calibrator(parameters: Parameters) -> OnlineTemperatureScaling:
    """A fresh calibrator from the `calibration.` parameters."""
    return _build(OnlineTemperatureScaling, "calibration", parameters)


def build_markov(parameters: Parameters) -> MarkovFilter:
    """A fresh filter from the `markov.` parameters."""
    return _build(MarkovFilter, "markov", parameters)


def build_codebook(parameters: Parameters) -> NeuralGas:
    """A fresh codebook from the `codebook.` parameters."""
    return _build(NeuralGas, "codebook", parameters)


def retune(learner: object, prefix: str, parameters: Parameters) -> None:
    """Assign to a learner those of its arguments under `prefix` that are not read-only."""
    kind: type = type(learner)
    for argument, name in _parameter_names(kind, prefix.rstrip(".")).items():
        if not SCHEMA[name].read_only:
            setattr(learner, argument, parameters[name])


@cache
def _parameter_names(kind: type, prefix: str) -> dict[str, str]:
    names = {argument: f"{prefix}.{argument}" for argument in inspect.signature(kind).parameters}
    return {argument: name for argument, name in names.items() if name in SCHEMA}


def _build(kind: type, prefix: str, parameters: Parameters, *parts: object) -> Any:
    names = _parameter_names(kind, prefix)
    return kind(*parts, **{argument: parameters[name] for argument, name in names.items()})


def type_of(parameters: Parameters, events: bool = False) -> str:
    """`classifier.type`, with `auto` as what it means for samples, or for whole `events`."""
    name: str = parameters["classifier.type"]
    return name if name != "auto" else "knn" if events else "softmax"


def learner_name(parameters: Parameters, events: bool = False) -> str:
    """Such as `softmax` or `knn (lego)`."""
    name = type_of(parameters, events)
    return f"{name} ({parameters['knn.metric']})" if name == "knn" else name


def build_bare(parameters: Parameters) -> Classifier:
    """A fresh classifier of `classifier.type`, without the wrapper."""
    name, metric = type_of(parameters), parameters["knn.metric"]
    if name != "knn":
        return _build(CLASSIFIERS[name], name, parameters)
    learner = _build(METRICS[metric], metric, parameters) if metric in METRICS else None
    return _build(MetricKNNClassifier, name, parameters, learner)


def _retune_bare(classifier: object, parameters: Parameters) -> None:
    retune(classifier, type_of(parameters), parameters)
    if isinstance(classifier, MetricKNNClassifier) and classifier.metric_learner is not None:
        retune(classifier.metric_learner, parameters["knn.metric"], parameters)


def _wrap(model: Classifier, parameters: Parameters) -> Classifier:
    """Replacements start untaught, whatever `model` has learned."""
    detector = _build(CUSUMDriftDetector, "drift", parameters)
    wrapper = _build(DriftAdaptiveClassifier, "drift", parameters, build_bare(parameters), detector)
    wrapper.model = model
    return wrapper
