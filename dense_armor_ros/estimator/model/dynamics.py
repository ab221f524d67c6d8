"""What the pipeline asks of a model of the arm's dynamics."""

from dataclasses import dataclass
from typing import Protocol

from ..sample import Array
from .training_set import TrainingSet


@dataclass(slots=True, eq=False)
class Prediction:
    """Per joint, in effort units."""

    rows: Array
    """Shape (6, joints), in the order of the properties."""

    @property
    def effort(self) -> Array:
        """Of free motion."""
        return self.rows[0]

    @property
    def load(self) -> Array:
        """The size of the part that holds the arm against gravity."""
        return self.rows[1]

    @property
    def dry(self) -> Array:
        """The part that is dry friction, with its sign."""
        return self.rows[2]

    @property
    def viscous(self) -> Array:
        """The part that is friction which grows with speed."""
        return self.rows[3]

    @property
    def inertial(self) -> Array:
        """The part that is proportional to the accelerations."""
        return self.rows[4]

    @property
    def friction(self) -> Array:
        """What `dry` would be if the joint slid forwards under this load."""
        return self.rows[5]


class DynamicsModel(Protocol):
    """The mean effort of free motion. Noise, gate, drift and payloads are not its concern.

    A `table` holds the rows of `signals.motion`, raw or filtered, and is never written to.
    """

    @property
    def steps_per_round(self) -> int:
        """Refit steps that visit every joint."""

    @property
    def fitted(self) -> bool:
        """Whether every joint has been fitted once."""

    @property
    def extrapolates(self) -> bool:
        """Whether `variance` holds beyond the motion that it was fitted to."""

    def predict(self, table: Array) -> Prediction:
        """The effort for this motion."""

    def variance(self, table: Array, load: Array) -> Array:
        """What uncertain parameters add to the variance of that effort."""

    def refit(self, data: TrainingSet, search: bool = True) -> None:
        """Do one step of fitting, short enough for the time between two samples.

        Each round calls `data.prepare` and then `data.fit_noise` for every joint. Without
        `search`, only the parameters change and not the structure.
        """

    def fork(self) -> "DynamicsModel":
        """A model for another payload, with this one as its prior."""
