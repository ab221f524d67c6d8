"""The one alarm, for the node, `tune` and the report alike. Nothing upstream reads it."""

from ...learners.base import most_probable
from ..classifiers import build_markov
from ..labels import COLLISION, CONTACT, FREE, UNKNOWN
from ..parameters import Parameters
from .rule import probability


class Alarm:
    """It begins when a touch is likely, and ends only on evidence that the force has gone.

    `decision.filter` may change between any two samples.
    """

    def __init__(self, parameters: Parameters) -> None:
        self.markov = build_markov(parameters)
        self.on = False
        """It outlasts samples without evidence."""
        self.kind = CONTACT
        """The label while it is held."""

    def update(
        self, probabilities: dict[str, float], held_score: float, parameters: Parameters
    ) -> tuple[str, dict[str, float]]:
        """The label, and the probabilities to publish with it.

        `probabilities` is empty without evidence. `held_score` is that of the load which may still
        be there, without any excuse.
        """
        label = UNKNOWN
        if probabilities:
            label, probabilities = self._filtered(probabilities, parameters)
        if label != FREE and label != UNKNOWN:
            self.on, self.kind = True, CONTACT if label == COLLISION else label
        elif self.on:
            held = probability(held_score, parameters["contact.threshold"])
            if held > (least := parameters["decision.off_probability"]):
                # Such a load has mostly gone. The alarm stays since it may not have.
                touch = max(1.0 - probabilities.get(FREE, 1.0), least)
                return self.kind, {FREE: 1.0 - touch, self.kind: touch}
            self.on = label == UNKNOWN
        return label, probabilities

    def _filtered(
        self, probabilities: dict[str, float], parameters: Parameters
    ) -> tuple[str, dict[str, float]]:
        kind = parameters["decision.filter"]
        if kind == "markov":
            probabilities = self.markov.step(probabilities, parameters["learning.enabled"])
        if kind != "hysteresis" or FREE not in probabilities or len(probabilities) == 1:
            return most_probable(probabilities), probabilities
        least = parameters["decision.off_probability" if self.on else "decision.on_probability"]
        if 1.0 - probabilities[FREE] <= least:
            return FREE, probabilities
        touches = {name: p for name, p in probabilities.items() if name != FREE}
        return most_probable(touches), probabilities
