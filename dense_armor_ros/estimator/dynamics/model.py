"""What the pipeline asks of a model of the arm's dynamics."""

from typing import NamedTuple, Protocol

from ..sample import Array
from .training_set import TrainingSet


class Prediction(NamedTuple):
    """Per joint, in effort units."""

    effort: Array
    """Of free motion."""
    load: Array
    """The size of the part that holds the arm against gravity."""
    dry: Array
    """The part that is dry friction, with its sign."""
    viscous: Array
    """The part that is friction which grows with speed."""
    inertial: Array
    """The part that is proportional to the accelerations."""
    friction: Array
    """What `dry` would be if the joint slid forwards under this load."""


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
