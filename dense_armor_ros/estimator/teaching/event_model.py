"""What is fitted from the examples: the learner, its calibration, the metric and the extents."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...learners import Classifier, MetricKNNClassifier, OnlineTemperatureScaling
from ..classifiers import build_bare, build_calibrator, type_of
from ..parameters import Parameters
from ..sample import Array
from .descriptor import describe, emphasis, stages
from .event_examples import BUILT_IN, PER_CLASS, Example, newest
from .extent import Extent, Stages, measure_extents
from .outdating import first_current
from .scaling import Scaling, scaling_of
from .trace import Trace
from .work import HEAVY, Work

_PASSES, _MOST_STEPS, _METRIC_COST = 20, 2000, 3
_MOST_NEIGHBOURS = 5
_FOLDS = 3
_CALIBRATION_STEPS = 400
_AGES_S = 0.15, 0.4
_KEPT_AFTER_DRIFT = 3
_PLAIN_SHARE = 0.25


@dataclass(slots=True, eq=False)
class EventModel:
    examples: list[Example]
    """Those in use."""
    level: Array
    scaling: Scaling
    wholes: Array
    """Each example's last descriptor."""
    metric: Array
    """Of likeness, between descriptors."""
    outdated: int = 0
    """Examples from before the last drift."""
    learner: Classifier | None = None
    """There is one if a class of the user's own has an example."""
    calibrators: list[OnlineTemperatureScaling] = field(default_factory=list)
    """One for each age, since events that end differently may begin alike."""
    extents: dict[str, Extent] = field(default_factory=dict)
    """Of the user's own classes."""

    def descriptor(self, trace: Trace) -> Array:
        return describe(trace, self.level)[-1]

    def probabilities(self, trace: Trace) -> dict[str, float]:
        """Of the user's own classes. What is left of 1 is the probability of none of them."""
        if self.learner is None:
            return {}
        descriptor, calibrator = self.descriptor(trace), self.calibrators[_age_of(trace.ages[-1])]
        said = self.learner.predict_proba_one(self.scaling(descriptor))
        held = {name: extent.holds(descriptor) for name, extent in self.extents.items()}
        least = calibrator.clip
        weights = {name: max(p, least) * held.get(name, 1.0) for name, p in said.items()}
        total, known = sum(weights.values()), max(held.values())
        said = calibrator.calibrate({name: weight / total for name, weight in weights.items()})
        return {name: known * said[name] for name in held}

    def distances(self, descriptor: Array, others: Array) -> Array:
        """By the learned metric."""
        gaps = others - descriptor
        return np.sqrt(np.maximum(np.einsum("ij,ij->i", gaps @ self.metric, gaps), 0.0))

    def nearest(self, trace: Trace, count: int) -> list[Example]:
        order = self.distances(self.descriptor(trace), self.wholes).argsort(kind="stable")
        return [self.examples[number] for number in order[:count]]


def fit(examples: Sequence[Example], parameters: Parameters) -> Work[EventModel]:
    """The same examples and parameters always give the same model."""
    level = np.median([one.trace.level for one in examples], axis=0)
    unfolded, ages = {}, {}
    for number, one in enumerate(examples):
        rows = stages(one.trace, number)
        unfolded[one], ages[one] = describe(one.trace, level)[rows], one.trace.ages[rows]
        yield 2 * HEAVY
    first = 0
    if parameters["drift.wrapper"]:
        wholes = np.array([rows[-1] for rows in unfolded.values()])
        first = yield from first_current(wholes, [one.label for one in examples])
    lacking = {one.label for one in examples} - {one.label for one in examples[first:]}
    earlier = newest([one for one in examples[:first] if one.label in lacking], _KEPT_AFTER_DRIFT)
    used = newest([*earlier, *examples[first:]], PER_CLASS)
    data = _stages(used, [unfolded[one] for one in used])
    counts = Counter(one.label for one in used)
    # A class with few examples must be able to win the vote.
    voters = min(parameters["knn.n_neighbors"], _MOST_NEIGHBOURS, *counts.values())
    chosen = {"classifier.type": type_of(parameters, events=True), "knn.n_neighbors": voters}
    parameters = {**parameters, **chosen}
    plain = (parameters["classifier.type"], parameters["knn.metric"]) == ("knn", "euclidean")
    scaled = partial(scaling_of, data, prior=emphasis(len(level)), plain=plain)
    every = np.ones_like(data.whole)
    scaling, metric = scaled(every), np.diag(np.square(scaled(every, plain=True).weights))
    model = EventModel(used, level, scaling, data.descriptors[data.whole], metric, first)
    inputs = scaling(data.descriptors)
    if own := [label for label in counts if label not in BUILT_IN]:
        model.learner = yield from _trained(inputs, data.labels, parameters)
        said = yield from _held_out(data, scaled, parameters)
        age = _age_of(np.concatenate([ages[one] for one in used]))
        for number in range(len(_AGES_S) + 1):
            pairs = [(p, data.labels[row]) for row, p in said.items() if age[row] == number]
            model.calibrators.append((yield from _calibrated(pairs, parameters)))
        model.extents = yield from measure_extents(data, own)
    knn = model.learner
    if len(counts) > 1 and not isinstance(knn, MetricKNNClassifier):
        knn = yield from _trained(inputs, data.labels, {**parameters, "classifier.type": "knn"})
    if (learned := getattr(knn, "metric_learner", None)) and learned.n_features:
        # What tells no classes apart, such as the place, still makes two events unlike.
        model.metric = (
            learned.M * np.outer(scaling.weights, scaling.weights) + _PLAIN_SHARE * metric
        )
    return model


def _age_of(seconds: float | Array) -> Any:
    return np.searchsorted(_AGES_S, seconds)


def _stages(examples: Sequence[Example], unfolded: Sequence[Array]) -> Stages:
    owners = np.repeat(np.arange(len(examples)), [len(rows) for rows in unfolded])
    labels = np.array([one.label for one in examples], object)
    # Each marked incident is a recording of its own.
    stretches = np.array([-1 - n if one.marked else one.stretch for n, one in enumerate(examples)])
    whole = np.diff(owners, append=-1) != 0
    return Stages(np.vstack(unfolded), labels[owners], owners, stretches[owners], whole)


def _trained(inputs: Array, labels: np.ndarray, parameters: Parameters) -> Work[Classifier]:
    """The classes take turns, so that a rare one counts as much as any."""
    learner, random = build_bare(parameters), np.random.default_rng(0)
    cost = _METRIC_COST if getattr(learner, "metric_learner", None) else 1
    names = list(dict.fromkeys(labels))
    orders = [random.permutation(np.flatnonzero(labels == name)) for name in names]
    for turn in range(min(_PASSES * len(inputs), _MOST_STEPS) // len(names)):
        for name, order in zip(names, orders, strict=True):
            learner.learn_one(inputs[order[turn % len(order)]], name)
            yield cost
    return learner


def _held_out(
    data: Stages, scaled: Callable[[np.ndarray], Scaling], parameters: Parameters
) -> Work[dict[int, dict[str, float]]]:
    """By row, what the learner says of examples that it has not seen: of other recordings, where a
    class has several."""
    folds = np.zeros(len(data.labels), int)
    for label in set(data.labels):
        own = data.labels == label
        groups = data.stretches[own] if np.ptp(data.stretches[own]) else data.examples[own]
        folds[own] = np.unique(groups, return_inverse=True)[1] % _FOLDS
    said = {}
    for fold in range(_FOLDS):
        seen = folds != fold
        if len(set(data.labels[seen])) > 1 and not seen.all():
            inputs = scaled(seen)(data.descriptors)
            learner = yield from _trained(inputs[seen], data.labels[seen], parameters)
            for row in np.flatnonzero(~seen).tolist():
                said[row] = learner.predict_proba_one(inputs[row])
                yield 1
    return said


def _calibrated(
    said: list[tuple[dict[str, float], str]], parameters: Parameters
) -> Work[OnlineTemperatureScaling]:
    calibrator = build_calibrator(parameters)
    order = np.random.default_rng(0).permutation(len(said))
    for number in np.resize(order, min(_CALIBRATION_STEPS, _PASSES * len(said))):
        calibrator.learn(*said[number])
        yield 1
    return calibrator
