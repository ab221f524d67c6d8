"""A forward filter over a classifier's probabilities."""

import numpy as np

from ..compiled import compiled
from .base import Array, Label, Probabilities, require
from .state import Stateful


class MarkovFilter(Stateful):
    """Steadies per-sample probabilities with the knowledge that states last.

    It counts the transitions that its own beliefs imply, and so learns how long each state lasts
    without ever seeing a label. The probabilities are not divided by class frequencies, so a
    classifier that keeps favouring one class is always followed in the end.

    Args:
        initial_duration: Samples that a state is assumed to last, until learned.
        prior_weight: Samples of evidence that this assumption is worth.
        memory: Samples over which transitions are remembered. It bounds how sure the filter
            gets that a state will last, and so the delay after a long quiet time.
        floor: Smallest probability believed, so that a vote share of 0 is not a veto.

    >>> markov = MarkovFilter()
    >>> for _ in range(10):
    ...     belief = markov.step({"free": 0.9, "contact": 0.1})
    >>> markov.step({"free": 0.3, "contact": 0.7})["free"] > 0.5
    True

    Rabiner (1989), A tutorial on hidden Markov models and selected applications in speech
    recognition.
    """

    def __init__(
        self,
        initial_duration: float = 20.0,
        prior_weight: float = 50.0,
        memory: float = 2000.0,
        floor: float = 1e-4,
    ) -> None:
        require(initial_duration > 1, "initial_duration must be above 1")
        require(prior_weight > 0, "prior_weight must be positive")
        require(memory >= 1, "memory must be at least 1")
        require(0 < floor < 1, "floor must be between 0 and 1")
        self.initial_duration = initial_duration
        self.prior_weight = prior_weight
        self.memory = memory
        self.floor = floor
        self._classes: list[Label] = []
        self._counts = np.zeros((0, 0))
        self._belief: Array | None = None

    @property
    def durations(self) -> dict[Label, float]:
        """Samples that each state is expected to last; empty until there are two states."""
        if len(self._classes) < 2:
            return {}
        lasting = 1.0 / (1.0 - _transitions(self._counts, *self._prior()).diagonal())
        return dict(zip(self._classes, lasting.tolist(), strict=True))

    def restart(self) -> None:
        """Forget the current state, as after a gap in the stream, but not the durations."""
        self._belief = None

    def step(self, probabilities: Probabilities, learn: bool = True) -> Probabilities:
        """The belief in each of the given classes, after this sample and all before it."""
        if not all(0.0 <= p <= 1.0 + 1e-9 for p in probabilities.values()):
            raise ValueError(f"probabilities must be between 0 and 1, not {probabilities}")
        if not probabilities:
            return {}
        for label in probabilities:
            if label not in self._classes:
                self._add_class(label)
        evidence = [
            max(probabilities[label], self.floor) if label in probabilities else 0.0
            for label in self._classes
        ]
        if self._belief is None:
            self._belief = np.array(evidence, float) / sum(evidence)
        else:
            forward(self._belief, self._counts, evidence, *self._prior(), self.memory, learn)
        belief = dict(zip(self._classes, self._belief.tolist(), strict=True))
        return {label: min(belief[label], 1.0) for label in probabilities}

    def _prior(self) -> tuple[float, float]:
        """The assumed counts of staying in a state, and of leaving it for each other one."""
        leaving = self.prior_weight / self.initial_duration
        return self.prior_weight - leaving, leaving / max(len(self._classes) - 1, 1)

    def _add_class(self, label: Label) -> None:
        self._classes.append(label)
        counts = np.zeros((len(self._classes),) * 2)
        counts[:-1, :-1] = self._counts
        self._counts = counts
        if self._belief is not None:
            self._belief = np.append(self._belief, 0.0)


@compiled
def forward(
    belief: Array,
    counts: Array,
    evidence: list[float],
    staying: float,
    leaving: float,
    memory: float,
    learn: bool,
) -> None:
    """Carry `belief` over one sample, and with `learn` count the moves that this implies."""
    moves = _transitions(counts, staying, leaving) * evidence * belief[:, None]
    moves /= moves.sum()
    belief[:] = moves.sum(axis=0)
    if learn:
        counts[:] = counts * (1.0 - 1.0 / memory) + moves


def _transitions(counts: Array, staying: float, leaving: float) -> Array:
    weights = counts + np.where(np.eye(len(counts)), staying, leaving)
    return weights / weights.sum(axis=1, keepdims=True)
