"""The codebook of familiar motion."""

import numpy as np

from ...learners import NeuralGas
from ...learners.state import Stateful
from ..sample import Array
from .memory import Memory
from .signals import POSITION, VELOCITY

_CAPACITY = 1000
_SECONDS_PER_SPEED = 0.5
_ALWAYS_FAMILIAR = 0.25
_MARGIN = 1.3
_GOLDEN = 0.6180339887498949


def embed(table: np.ndarray) -> Array:
    """Pose and speed as a point in which a full turn changes nothing."""
    position = table[POSITION]
    parts = np.cos(position), np.sin(position), _SECONDS_PER_SPEED * table[VELOCITY]
    return np.array(parts, float).ravel()


class Familiarity(Stateful):
    """A neural gas over remembered motion, and an alarm when the arm stays far from it."""

    def __init__(self, joints: int, gas: NeuralGas) -> None:
        self.gas = gas
        self.memory = Memory(joints, _CAPACITY)
        self.prototype = -1
        self.novelty = 0.0
        self.excess = 0.0
        self._rehearsals = 0
        self._unfamiliar_s = 0.0
        self._alarmed = False

    def look(self, table: Array) -> None:
        """Set `prototype`, `novelty`, and the `excess` distance beyond what is familiar."""
        self.prototype, distance = self.gas.nearest(embed(table))
        limit = _MARGIN * self.gas.threshold + _ALWAYS_FAMILIAR
        known = limit < np.inf
        self.novelty = distance / limit if known else 0.0
        self.excess = max(distance - limit, 0.0) if known else 0.0

    def rehearse(self) -> None:
        """Learn one remembered moment. Live samples would drag a prototype along with the arm."""
        if self.memory.size:
            self._rehearsals += 1
            slot = int(self._rehearsals * _GOLDEN % 1.0 * self.memory.size)
            self.gas.learn_one(embed(self.memory.tables[:, :, slot]))

    def lasts(self, unfamiliar: bool, elapsed_s: float, patience_s: float) -> bool:
        """True once for each spell of unfamiliar motion that outlasts `patience_s`."""
        change = elapsed_s if unfamiliar else -0.25 * elapsed_s
        self._unfamiliar_s = min(max(self._unfamiliar_s + change, 0.0), patience_s)
        alarm = self._unfamiliar_s == patience_s and not self._alarmed
        self._alarmed = (self._alarmed or alarm) and self._unfamiliar_s > 0.0
        return alarm
