"""What is known about the free motion of an arm with one payload. `fitting` improves it."""

import copy
from typing import Any

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .memory import Memory
from .noise import NoiseScale
from .signals import CLEAR_TRAVEL_RAD, EFFORT, LOAD, POSITION, SPEED
from .terms import SLOTS, Terms
from .warm_up import NEW_PAYLOAD_S, NOISE_ONLY_S, WarmUp

CAPACITY = 1500
CHORES_PER_JOINT = 5

_ROUNDS_PER_DOUBLING = 80.0
_FEWEST_ROUNDS = 0.02
_MOST_ROUNDS = 0.3
_MISS_RATE = 0.03


class FreeMotionModel(Stateful):
    """Terms, their uncertainty and the noise scale, all fitted to one memory.

    With `constant`, the effort is external torque and only its bias and noise are learned.
    `inherited` holds the weights of the model that this one started from, while they still count.
    `miss` is how far fresh samples have lately been off, beyond the noise scale.
    """

    def __init__(self, joints: int, constant: bool) -> None:
        self.constant = constant
        self.memory = Memory(joints, CAPACITY)
        self.terms = Terms(joints)
        self.noise = NoiseScale(joints)
        self.covariance = np.zeros((joints, 2 * SLOTS, 2 * SLOTS))
        self.effort_size = np.zeros(joints)
        self.lowest = np.full(joints, 1e9)
        self.highest = np.full(joints, -1e9)
        self.fastest = np.zeros(joints)
        self.warm_up = WarmUp(NOISE_ONLY_S if constant else None)
        self.miss = np.zeros(joints)
        self.sample_s = 0.01
        self.owed_chores = 0.0
        self.chores = 0
        self.inherited: Array | None = None
        self.workbench: dict[str, Any] = {}

    @property
    def fitted(self) -> bool:
        """Whether every joint has been fitted once."""
        return self.chores >= self.chores_per_round or self.inherited is not None

    @property
    def chores_per_round(self) -> int:
        """Chores that visit every joint."""
        return CHORES_PER_JOINT * len(self.effort_size)

    def fork(self, capacity: int = CAPACITY) -> "FreeMotionModel":
        """A model for another payload: it starts from this one and keeps its friction."""
        child = FreeMotionModel(len(self.effort_size), self.constant)
        child.memory.capacity = capacity
        child.warm_up, child.sample_s = WarmUp(NEW_PAYLOAD_S), self.sample_s
        child.terms = copy.deepcopy(self.terms)
        child.inherited = self.terms.weights.copy()
        child.noise.weights[:] = child.noise.inherited[:] = self.noise.weights
        child.covariance[:], child.effort_size[:] = self.covariance, self.effort_size
        child.lowest[:], child.highest[:] = self.lowest, self.highest
        child.fastest[:] = self.fastest
        return child

    def remember(self, table: Array, worth: float, vouched: bool, clock: float) -> None:
        """Add a table of free motion."""
        self.memory.add(table, worth, vouched, clock)
        np.minimum(self.lowest, table[POSITION], out=self.lowest)
        np.maximum(self.highest, table[POSITION], out=self.highest)
        np.maximum(self.fastest, table[SPEED], out=self.fastest)
        # Each table matters less as there are more, and so earns less refitting.
        rounds = min(max(_ROUNDS_PER_DOUBLING / self.memory.added, _FEWEST_ROUNDS), _MOST_ROUNDS)
        self.owed_chores = min(
            self.owed_chores + rounds * self.chores_per_round, 2 * self.chores_per_round
        )

    def note_miss(self, table: Array) -> None:
        """Move `miss` on by a table not yet learned. It follows the median, not the mean, or
        pushes would widen the scale, then pass unseen, and keep it wide."""
        level = self.noise.predict(table)[0] + self.miss
        step = _MISS_RATE * level * np.sign(np.abs(self.residual(table)) - level)
        np.maximum(self.miss + step, 0.0, out=self.miss)

    def residual(self, table: Array) -> Array:
        """The effort in this table that the model does not explain."""
        return table[EFFORT] - self.terms.predict(table)[0]

    def doubt(self, table: Array) -> Array:
        """The variance that uncertain weights add to each joint's prediction."""
        values = self.terms.values(table, table[LOAD])
        variance = np.abs((values[:, None] @ (self.covariance @ values[:, :, None])).ravel())
        return variance * self.terms.truncation[self.inherited is not None]

    def movers(self) -> np.ndarray:
        """Which joints have been seen to travel."""
        return self.highest - self.lowest > CLEAR_TRAVEL_RAD
