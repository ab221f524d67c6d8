"""What other settings would have decided, worked out from a trace without another replay."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ..estimator.detector_replay import DetectorReplay
from ..estimator.sample import Array
from .scoring import Scorer, summarise
from .trace import Trace

THRESHOLD_FACTORS = (0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0)
ON_PROBABILITIES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 0.97)


@dataclass(frozen=True)
class Sensitivity:
    parameter: str
    current: float | None
    scores: Mapping[float, Mapping[str, Any]]
    """By the parameter's value, in rising order."""


def decide_again(trace: Trace, touch: Iterable[Array], parameters: Mapping[str, Any]) -> Scorer:
    """Score the estimator's decision filter on these probabilities of a touch, block by block."""
    detector, scorer = DetectorReplay(parameters), Scorer()
    for rows, probabilities in zip(trace.blocks(), touch, strict=True):
        columns = probabilities.tolist(), rows["judged"].tolist(), rows["held_score"].tolist()
        samples = zip(*columns, strict=True)
        labels = [detector.label(p if judged else None, held) for p, judged, held in samples]
        truths, statuses = trace.decoded(rows["truth"]), trace.decoded(rows["status"])
        scorer.add_many(rows["time"].tolist(), truths, labels, statuses)
    return scorer


def sensitivity(traces: Sequence[Trace], parameters: Mapping[str, Any]) -> Sensitivity | None:
    """Scores over the range of the sensitivity, or `None` if the estimator never answered.

    A classifier may have changed along the way, so only the probabilities that it gave at the
    time can be judged anew. The rule's can be worked out for any threshold.
    """
    taught = answered = 0
    for rows in chain.from_iterable(trace.blocks() for trace in traces):
        known = rows["judged"]
        answered, taught = answered + known.sum(), taught + rows["taught"][known].sum()
    if not answered:
        return None
    if taught < answered / 2:
        return _over_thresholds(traces, parameters)
    on, off = parameters["decision.on_probability"], parameters["decision.off_probability"]
    scores = {}
    for value in sorted({on, *ON_PROBABILITIES}):
        changed = {
            **parameters,
            "decision.filter": "hysteresis",
            "decision.on_probability": value,
            "decision.off_probability": min(off, value),
        }
        scores[value] = summarise(decide_again(t, _as_given(t), changed) for t in traces)
    in_use = on if parameters["decision.filter"] == "hysteresis" else None
    return Sensitivity("decision.on_probability", in_use, scores)


def _over_thresholds(traces: Sequence[Trace], parameters: Mapping[str, Any]) -> Sensitivity:
    current = parameters["contact.threshold"]
    scores = {}
    for factor in THRESHOLD_FACTORS:
        value = current if factor == 1.0 else float(f"{current * factor:.3g}")
        changed = {**parameters, "contact.threshold": value}
        scores[value] = summarise(decide_again(t, _by_rule(t, changed), changed) for t in traces)
    return Sensitivity("contact.threshold", current, scores)


def _as_given(trace: Trace) -> Iterator[Array]:
    return (rows["touch"] for rows in trace.blocks())


def _by_rule(trace: Trace, parameters: Mapping[str, Any]) -> Iterator[Array]:
    detector = DetectorReplay({**parameters, "features.type": "residual"})
    for rows in trace.blocks():
        scores = rows[["contact_score", "collision_score"]].tolist()
        yield np.array([detector.touch_probability_of_scores(*pair) for pair in scores])
