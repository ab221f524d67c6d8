"""From each sample's probabilities to a steady label."""

from collections.abc import Mapping
from typing import Any

from ...learners.base import most_probable
from ..classifiers import build_markov
from ..labels import FREE


class DecisionFilter:
    """Applies `decision.filter`, which may change between any two samples."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.markov = build_markov(parameters)
        self.alarmed = False

    def step(
        self, probabilities: dict[str, float], parameters: Mapping[str, Any]
    ) -> tuple[str, dict[str, float]]:
        """The label, and the probabilities to publish with it."""
        kind = parameters["decision.filter"]
        if kind == "markov":
            probabilities = self.markov.step(probabilities, parameters["learning.enabled"])
        if kind != "hysteresis" or FREE not in probabilities or len(probabilities) == 1:
            label = most_probable(probabilities)
        elif (
            1.0 - probabilities[FREE]
            > parameters["decision.off_probability" if self.alarmed else "decision.on_probability"]
        ):
            label = most_probable({name: p for name, p in probabilities.items() if name != FREE})
        else:
            label = FREE
        self.alarmed = label != FREE
        return label, probabilities
