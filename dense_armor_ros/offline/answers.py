"""The estimator's answers, gathered into columns."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..compiled import compiled
from ..estimator import Estimate
from ..estimator.labels import canonical
from ..estimator.sample import Array


class Columns(NamedTuple):
    """One entry for each answer."""

    times: list[float]
    truths: list[str | None]
    labels: list[str]
    statuses: list[str]
    shares: list[float]
    """The probability that it gave to the truth."""
    efforts: Array
    """NaN where it had none."""
    held_scores: list[float]


def share_of(truth: str | None, probabilities: Mapping[str, float]) -> float:
    """The probability of a label, however either spells it."""
    if truth is None:
        return 0.0
    if given := probabilities.get(truth):
        return given
    return sum(p for name, p in probabilities.items() if canonical(name) == canonical(truth))


@compiled
class Answers:
    """Keeps no `Estimate`, since many of those would wake the garbage collector."""

    def __init__(self, size: int, joints: int) -> None:
        self.room = size
        self._columns = Columns([], [], [], [], [], np.full((size, joints), np.nan), [])

    def add(self, truth: str | None, estimate: Estimate) -> None:
        """Raises `IndexError` when there is no `room`."""
        times, truths, labels, statuses, shares, efforts, held_scores = self._columns
        efforts[len(times)] = np.nan if estimate.effort is None else estimate.effort
        times.append(estimate.time)
        truths.append(truth)
        labels.append(estimate.label)
        statuses.append(estimate.status)
        shares.append(share_of(truth, estimate.probabilities))
        held_scores.append(estimate.held_score)
        self.room -= 1

    def columns(self) -> Columns:
        return self._columns._replace(efforts=self._columns.efforts[: len(self._columns.times)])
