"""All that is known about the free motion of an arm with one payload."""

import numpy as np

from ..sample import Array
from ..signals.motion import EFFORT
from .buffer import LOAD, CleanSample
from .model import DynamicsModel
from .training_set import TrainingSet

# Rounds of refitting that a new sample earns.
_ROUNDS_PER_DOUBLING = 80.0
_FEWEST_ROUNDS = 0.02
_MOST_ROUNDS = 0.3

_MISS_RATE = 0.03


class PayloadModel:
    """A dynamics model with the set that it is fitted to."""

    def __init__(self, dynamics: DynamicsModel, data: TrainingSet) -> None:
        self.dynamics = dynamics
        self.data = data
        self.owed_steps = 0.0
        """Of refitting."""
        self.miss = np.zeros_like(data.effort_size)
        """How far fresh samples have lately been off, beyond the noise scale."""

    def fork(self, capacity: int) -> "PayloadModel":
        """A model for another payload: it starts from this one and keeps its friction."""
        return PayloadModel(self.dynamics.fork(), self.data.fork(capacity))

    def learn(self, sample: CleanSample) -> None:
        self.data.add(sample)
        # Each sample matters less as there are more, and so earns less refitting.
        rounds = _ROUNDS_PER_DOUBLING / self.data.buffer.added
        rounds = min(max(rounds, _FEWEST_ROUNDS), _MOST_ROUNDS)
        steps = self.dynamics.steps_per_round
        self.owed_steps = min(self.owed_steps + rounds * steps, 2 * steps)

    def refit(self, search: bool = True) -> None:
        """Do the next refit step."""
        self.owed_steps = max(self.owed_steps - 1.0, 0.0)
        self.dynamics.refit(self.data, search)

    def note_miss(self, table: Array) -> None:
        """Move `miss` on by a sample not yet learned. It follows the median, not the mean, or
        pushes would widen the scale, then pass unseen, and keep it wide."""
        level = self.data.noise.predict(table, table[LOAD])[0] + self.miss
        step = _MISS_RATE * level * np.sign(np.abs(self.residual(table)) - level)
        np.maximum(self.miss + step, 0.0, out=self.miss)

    def residual(self, table: Array) -> Array:
        """The effort in this table that the model does not explain."""
        return table[EFFORT] - self.dynamics.predict(table).effort
