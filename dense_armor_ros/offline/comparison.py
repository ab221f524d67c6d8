"""Every classifier on the same recordings, none tested on what it was trained on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..estimator import InputError, StateEstimator
from ..estimator.parameters import SCHEMA, Parameters
from ..recordings import Recording
from .baselines import fixed_threshold
from .holdout import Fold, split
from .progress import progress
from .replay import LabelFeeder, Replay, replay
from .scoring import summarise
from .tables import Table
from .training import teach_again
from .wording import BASELINES, BRIEF_HEADER, Scores, brief, figure

RULE = "label-free rule"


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
            (rank, name, *brief(s), figure(s["accuracy"], ".3f"), figure(s["log_loss"], ".3f"))
            for rank, name, s in named
        ]
        return Table(("", "Classifier", *BRIEF_HEADER, "Accuracy", "Log loss"), rows, 2)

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
    """Rank by balanced accuracy: on held-out data, or with a `feeder` by predicting first."""
    # A latch would hold the first collision to the end, and hide every difference.
    parameters = {**parameters, "decision.latch_collision": False}
    parts = split(recordings)
    if len(parts.labels) < 2:
        raise InputError(
            f"{recordings[0].path}: every label is {min(parts.labels)!r}; "
            "comparing classifiers takes at least two classes"
        )
    replays: defaultdict[str, list[Replay]] = defaultdict(list)
    if feeder:
        method = "each starts cold, and predicts every sample before it is taught the label"
        for name, one in _learning(recordings, parameters, feeder):
            replays[name].append(one)
    else:
        method = parts.method
        for fold in progress(parts.folds, "comparing", "folds"):
            for name, estimator in _trained(fold, parameters):
                replays[name] += [replay(estimator, progress(s, name), s.path) for s in fold.test]

    scores = {name: summarise(one.scorer for one in runs) for name, runs in replays.items()}
    order = sorted(scores, key=lambda name: _merit(scores[name]), reverse=True)
    taught = replays[next(iter(classifiers()))]
    baselines = {}
    if fixed := fixed_threshold(taught):
        baselines["fixed_threshold"] = summarise(fixed[1])
    if feeder:
        baselines["repeat_last_label"] = summarise(one.repeated for one in taught if one.repeated)
    method = f"Classifiers ranked by balanced accuracy. All are trained afresh: {method}."
    return Comparison(method, {name: scores[name] for name in order}, baselines)


def _merit(scores: Scores) -> tuple[float, float]:
    return scores["balanced_accuracy"] or 0.0, scores["accuracy"] or 0.0


def _trained(fold: Fold, parameters: Parameters) -> Iterator[tuple[str, StateEstimator]]:
    raw = parameters["features.type"] == "raw"
    first = None
    for name, choice in classifiers().items():
        if first is None or raw:
            estimator = fold.train({**parameters, **choice})
            first = StateEstimator.from_snapshot(estimator.snapshot())
        else:
            estimator = teach_again(first, fold.training, choice, progress)
        yield name, estimator
    if not raw:
        yield RULE, fold.train(parameters, use_labels=False)


def _learning(
    recordings: Sequence[Recording], parameters: Parameters, feeder: LabelFeeder
) -> Iterator[tuple[str, Replay]]:
    choices = classifiers()
    if parameters["features.type"] != "raw":
        choices[RULE] = {}
    for name, choice in progress(choices.items(), "comparing", "classifiers"):
        estimator = StateEstimator({**parameters, **choice})
        own = None if name == RULE else LabelFeeder(feeder.delay_s, feeder.share)
        for recording in recordings:
            yield name, replay(estimator, progress(recording, name), str(recording.path), own)
