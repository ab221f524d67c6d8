"""All that is known about the free motion of an arm with one payload."""

from ..learning.gate import MOVING_WEIGHT
from ..parameters import Parameters
from ..sample import Array
from ..signals.motion import EFFORT
from .buffer import CleanSample
from .dynamics import DynamicsModel
from .training_set import TrainingSet

MOST_FORMER = 3

# Rounds of refitting that a new sample earns.
_ROUNDS_PER_DOUBLING = 80.0
_FEWEST_ROUNDS = 0.02
_MOST_ROUNDS = 0.3
_SETTLED_ROUNDS = 0.003
_CLOSING_ROUNDS = 5


class PayloadModel:
    """A dynamics model with the set that it is fitted to."""

    def __init__(self, dynamics: DynamicsModel, data: TrainingSet) -> None:
        self.dynamics = dynamics
        self.data = data
        self.owed_steps = 0.0
        """Of refitting."""
        self.former: list[PayloadModel] = []
        """The models that were in force under the same name before, the latest last."""

    @property
    def ready(self) -> bool:
        """Whether it can judge any motion."""
        return self.data.warm_up.done

    def warm_up_s(self, parameters: Parameters) -> float:
        """The most motion that it needs. A rigid-body model's `UrdfStage` may end that sooner."""
        rigid_s = parameters["urdf.warm_up_s"] if self.dynamics.extrapolates else 0.0
        return max(parameters["learning.warm_up_s"], rigid_s)

    def fork(self, capacity: int) -> "PayloadModel":
        """A model for another payload: it starts from this one and keeps its friction."""
        return PayloadModel(self.dynamics.fork(), self.data.fork(capacity))

    def succeed(self, other: "PayloadModel") -> None:
        """Take the place of `other`, and keep it and its former models in case they fit again."""
        kept = [model for model in other.former if model is not self]
        self.former, other.former = [*kept, other][-MOST_FORMER:], []

    def learn(self, sample: CleanSample, routine: bool = False) -> None:
        """A `routine` sample is of familiar motion, and only replaces a similar one."""
        warm_up = self.data.warm_up
        if warm_up.needs_motion and not warm_up.done and sample.weight != MOVING_WEIGHT:
            return
        self.data.add(sample)
        # Each sample matters less as there are more, and so earns less refitting.
        rounds = _ROUNDS_PER_DOUBLING / self.data.buffer.added
        settled = routine and rounds < _FEWEST_ROUNDS
        rounds = _SETTLED_ROUNDS if settled else min(max(rounds, _FEWEST_ROUNDS), _MOST_ROUNDS)
        steps = self.dynamics.steps_per_round
        self.owed_steps = min(self.owed_steps + rounds * steps, 2 * steps)

    def refit(self, search: bool = True) -> None:
        """Do the next refit step."""
        self.owed_steps = max(self.owed_steps - 1.0, 0.0)
        self.dynamics.refit(self.data, search)

    def converge(self) -> None:
        """Bring the weights and the noise up to the present terms, and make that the reference."""
        self.data.bounded = False
        for _ in range(_CLOSING_ROUNDS * self.dynamics.steps_per_round):
            self.dynamics.refit(self.data, search=False)
        self.data.bounded = True

    def residual(self, table: Array) -> Array:
        """The effort in this table that the model does not explain."""
        return table[EFFORT] - self.dynamics.predict(table).effort
