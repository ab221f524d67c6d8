"""The codebook of familiar motion."""

import numpy as np

from ...learners import NeuralGas
from ..sample import Array
from ..signals.motion import POSITION, VELOCITY
from .buffer import CleanSample, ReplayBuffer

CAPACITY = 1000

_SECONDS_PER_SPEED = 0.5
# Distances in the embedding, where a small turn counts as its radians.
_ALWAYS_FAMILIAR = 0.25
_MARGIN = 1.3
_GOLDEN = 0.6180339887498949


def embed(table: Array) -> Array:
    """Pose and speed as a point in which a full turn changes nothing."""
    position = table[POSITION]
    parts = np.cos(position), np.sin(position), _SECONDS_PER_SPEED * table[VELOCITY]
    return np.concatenate(parts)


class NoveltyDetector:
    """A neural gas over remembered motion, and an alarm when the arm stays far from it."""

    def __init__(self, joints: int, gas: NeuralGas) -> None:
        self.gas = gas
        self.buffer = ReplayBuffer(joints, CAPACITY)
        self.prototype = -1
        self.novelty = 0.0
        """The distance from the nearest prototype, over the most that is familiar."""
        self.excess = 0.0
        """The distance beyond that."""
        self.rehearsals = 0
        self.unfamiliar_s = 0.0
        self.alarmed = False

    def update(self, table: Array) -> None:
        """Set `prototype`, `novelty` and `excess`."""
        self.prototype, distance = self.gas.nearest(embed(table))
        limit = _MARGIN * self.gas.threshold + _ALWAYS_FAMILIAR
        known = limit < np.inf
        self.novelty = distance / limit if known else 0.0
        self.excess = max(distance - limit, 0.0) if known else 0.0

    def remember(self, sample: CleanSample) -> None:
        self.buffer.add(sample)

    def rehearse(self) -> None:
        """Learn one remembered sample. Live ones would drag a prototype along with the arm."""
        if self.buffer.size:
            self.rehearsals += 1
            slot = int(self.rehearsals * _GOLDEN % 1.0 * self.buffer.size)
            self.gas.learn_one(embed(self.buffer.tables[:, :, slot].astype(float, order="C")))

    def fit(self, samples: list[CleanSample]) -> None:
        """Make all of this motion familiar at once."""
        for sample in samples[:: -(-len(samples) // CAPACITY)]:
            self.remember(sample)
        self.gas.fit([embed(sample.table.astype(float)) for sample in samples])

    def lasts(self, unfamiliar: bool, elapsed_s: float, patience_s: float) -> bool:
        """True once for each spell of unfamiliar motion that outlasts `patience_s`."""
        change = elapsed_s if unfamiliar else -0.25 * elapsed_s
        self.unfamiliar_s = min(max(self.unfamiliar_s + change, 0.0), patience_s)
        alarm = self.unfamiliar_s == patience_s and not self.alarmed
        self.alarmed = (self.alarmed or alarm) and self.unfamiliar_s > 0.0
        return alarm
