"""How far each class reaches. An event beyond all of them is none of them."""

from dataclasses import dataclass, replace

import numpy as np

from ..sample import Array
from .work import HEAVY, Work

# Distances count in the class's own spread of each feature, which is taken to be at least this.
_LEAST_SPREAD = 0.1
_LEAST_LIMIT = 7.0
_EVENT_MARGIN, _RECORDING_MARGIN = 1.8, 1.25
_STEEPNESS = 16


@dataclass(frozen=True, slots=True, eq=False)
class Stages:
    """Descriptors of the examples as they unfolded. Each array has an entry for each."""

    descriptors: Array
    labels: np.ndarray
    examples: np.ndarray
    stretches: np.ndarray
    whole: np.ndarray
    """Whether it is its example's last."""


@dataclass(frozen=True, slots=True, eq=False)
class Extent:
    members: Array
    """In units of `spread`."""
    spread: Array
    limit: float = _LEAST_LIMIT

    @classmethod
    def of(cls, stages: Stages, rows: np.ndarray) -> "Extent":
        spread = np.hypot(stages.descriptors[rows & stages.whole].std(axis=0), _LEAST_SPREAD)
        return cls(stages.descriptors[rows] / spread, spread)

    def distance(self, descriptor: Array) -> float:
        gaps = self.members - descriptor / self.spread
        return float(np.einsum("ij,ij->i", gaps, gaps).min()) ** 0.5

    def holds(self, descriptor: Array) -> float:
        """From 1 well inside, through a half at the limit, to 0."""
        return 1.0 / (1.0 + min(self.distance(descriptor) / self.limit, 1e3) ** _STEEPNESS)


def measure_extents(stages: Stages, labels: list[str]) -> Work[dict[str, Extent]]:
    """The limits come from how far held-out events, and held-out recordings, lie from the rest.

    One class that differs between recordings shows that the others may, too.
    """
    extents, repeated, alone = {}, [0.0], []
    taught = np.isin(stages.labels, labels)
    for label in labels:
        own = stages.labels == label
        events = yield from _held_out(stages, own, stages.examples)
        limit = _EVENT_MARGIN * float(np.quantile(events or [0.0], 0.9))
        extents[label] = replace(Extent.of(stages, own), limit=max(limit, _LEAST_LIMIT))
        repeated += yield from _held_out(stages, own, stages.stretches)
        if own[taught & np.isin(stages.stretches, stages.stretches[own])].all():
            # Its recordings have no other class. They lie about this far from the next class's.
            others = [taught & (stages.labels == other) for other in labels if other != label]
            nearest = []
            for other in others:
                nearest.append((yield from _typical_distance(stages, own, other)))
            alone.append(min(nearest, default=0.0))
    reach = _RECORDING_MARGIN * max(repeated) or float(np.median(alone or [0.0]))
    return {name: replace(one, limit=max(one.limit, reach)) for name, one in extents.items()}


def _held_out(stages: Stages, own: np.ndarray, groups: np.ndarray) -> Work[list[float]]:
    """For each group of a class, its distance from the rest."""
    distances = []
    for group in np.unique(groups[own]):
        if (rest := own & (groups != group)).any():
            distances.append((yield from _typical_distance(stages, own & ~rest, rest)))
    return distances


def _typical_distance(stages: Stages, rows: np.ndarray, to: np.ndarray) -> Work[float]:
    extent, distances = Extent.of(stages, to), []
    for descriptor in stages.descriptors[rows & stages.whole]:
        distances.append(extent.distance(descriptor))
        yield HEAVY
    return float(np.median(distances))
