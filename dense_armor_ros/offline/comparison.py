"""Every classifier on the same recordings, none tested on what it was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..estimator import InputError, StateEstimator
from ..estimator.parameters import SCHEMA, Parameters
from ..estimator.storage.snapshot import Snapshot
from ..recordings import Recording
from .baselines import fixed_threshold
from .holdout import Fold, split
from .parallel import in_parallel
from .progress import progress
from .replay import LabelFeeder, Replay, replay
from .scoring import Scorer, summarise
from .tables import Table
from .training import teach_again
from .wording import BASELINES, BRIEF_HEADER, Scores, brief, figure, has_classes

RULE = "label-free rule"

_Results = tuple[dict[str, list[Scorer]], list[Replay]]
"""Each classifier's scorers, and the replays of the first, from which the baselines are made."""


@dataclass(frozen=True)
class Comparison:
    method: str
    ranking: Mapping[str, Scores]
    """Best first."""
    baselines: Mapping[str, Scores]

    def table(self) -> Table:
        named = [(str(rank), *row) for rank, row in enumerate(self.ranking.items(), 1)]
        named += [("", BASELINES[key][0].lower(), s) for key, s in self.baselines.items()]
        rows = [
            (
                *(rank, name, *brief(s), f"{s['events_right']} / {s['events']}"),
                *(figure(s[key], ".3f") for key in ("accuracy", "log_loss")),
            )
            for rank, name, s in named
        ]
        header = ("", "Classifier", *BRIEF_HEADER, "Right class", "Accuracy", "Log loss")
        return Table(header, rows, 2)

    def as_json(self) -> dict[str, Any]:
        ranking = [
            {"name": name, "parameters": classifiers().get(name, {}), **scores}
            for name, scores in self.ranking.items()
        ]
        return {"method": self.method, "ranking": ranking, "baselines": dict(self.baselines)}


def classifiers() -> dict[str, dict[str, str]]:
    """The parameters that select each classifier, by its name in the table."""
    kinds = SCHEMA["classifier.type"].choices
    return {kind: {"classifier.type": kind} for kind in kinds if kind != "knn"} | {
        f"knn ({metric})": {"classifier.type": "knn", "knn.metric": metric}
        for metric in SCHEMA["knn.metric"].choices
    }


def compare(
    recordings: Sequence[Recording], parameters: Parameters, feeder: LabelFeeder | None = None
) -> Comparison:
    """Rank on held-out data, or with a `feeder` by predicting first."""
    # A latch would hold the first collision to the end, and hide every difference.
    parameters = {**parameters, "decision.latch_collision": False}
    parts = split(recordings)
    if len(parts.labels) < 2:
        raise InputError(
            f"{recordings[0].path}: every label is {min(parts.labels)!r}; "
            "comparing classifiers takes at least two classes"
        )
    if feeder:
        method = "each starts cold, and predicts every sample before it is taught the label"
        scorers, first = _learning(recordings, parameters, feeder)
    else:
        method = parts.method
        scorers, first = _held_out(parts.folds, parameters)

    scores = {name: summarise(own) for name, own in scorers.items()}
    by_class = any(map(has_classes, scores.values()))
    order = sorted(scores, key=lambda name: _merit(scores[name], by_class), reverse=True)
    baselines = {}
    if fixed := fixed_threshold(first):
        baselines["fixed_threshold"] = summarise(fixed[1])
    if feeder:
        baselines["repeat_last_label"] = summarise(one.repeated for one in first if one.repeated)
    merit = "the events given the right class" if by_class else "balanced accuracy"
    method = f"Classifiers ranked by {merit}. All are trained afresh: {method}."
    return Comparison(method, {name: scores[name] for name in order}, baselines)


def _merit(scores: Scores, by_class: bool) -> tuple[float, ...]:
    right = scores["events_right"] if by_class else 0
    return right, scores["balanced_accuracy"] or 0.0, scores["accuracy"] or 0.0


def _held_out(folds: Sequence[Fold], parameters: Parameters) -> _Results:
    """The free motion is fitted once a fold, with the first classifier. The others share it."""
    raw = parameters["features.type"] == "raw"
    choices = classifiers()
    leader, *others = [*choices] if raw else [*choices, RULE]

    def tested(estimator: StateEstimator, name: str, fold: Fold) -> list[Replay]:
        return [replay(estimator, progress(one, name), one.path) for one in fold.test]

    def taught(name: str, fold: Fold, model: Snapshot) -> StateEstimator:
        trained = StateEstimator.from_snapshot(model)
        return teach_again(trained, fold.training, choices[name], progress)

    def lead(fold: Fold) -> tuple[Snapshot, list[Replay]]:
        estimator = fold.train({**parameters, **choices[leader]})
        model = estimator.snapshot()
        # A pass of teaching moves the filters on, so all must have had as many.
        return model, tested(estimator if raw else taught(leader, fold, model), leader, fold)

    def follow(name: str, fold: Fold, model: Snapshot) -> list[Scorer]:
        if raw or name == RULE:
            estimator = fold.train({**parameters, **choices.get(name, {})}, name != RULE)
        else:
            estimator = taught(name, fold, model)
        return [one.scorer for one in tested(estimator, name, fold)]

    led = in_parallel([partial(lead, fold) for fold in folds], "training")
    first = [one for _, replays in led for one in replays]
    scorers = {leader: [one.scorer for one in first]}
    jobs = [
        (name, partial(follow, name, fold, model))
        for fold, (model, _) in zip(folds, led, strict=True)
        for name in others
    ]
    for (name, _), own in zip(
        jobs, in_parallel([job for _, job in jobs], "comparing"), strict=True
    ):
        scorers.setdefault(name, []).extend(own)
    return scorers, first


def _learning(
    recordings: Sequence[Recording], parameters: Parameters, feeder: LabelFeeder
) -> _Results:
    choices = classifiers()
    if parameters["features.type"] != "raw":
        choices[RULE] = {}

    def learn(name: str) -> list[Replay]:
        estimator = StateEstimator({**parameters, **choices[name]})
        own = None if name == RULE else LabelFeeder(feeder.delay_s, feeder.share)
        return [replay(estimator, progress(one, name), str(one.path), own) for one in recordings]

    learned = in_parallel([partial(learn, name) for name in choices], "comparing")
    scorers = [[one.scorer for one in replays] for replays in learned]
    return dict(zip(choices, scorers, strict=True)), learned[0]
