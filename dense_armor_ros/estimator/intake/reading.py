"""The two answers of the intake. They are not frozen, which would triple their cost per sample."""

from dataclasses import dataclass

from ..sample import Array


@dataclass(slots=True, eq=False)
class Reading:
    """A checked sample. Arrays are fresh, finite and in the order of `Intake.joints`."""

    time: float
    """Seconds on the input's clock. It only goes back at a restart."""
    dt: float
    """Seconds since the last reading, always positive; one nominal period at a restart."""
    restart: bool
    """This reading does not continue the last one, so filters must start again."""
    effort: Array
    position: Array | None
    velocity: Array | None
    """Derived from the position where the driver gives none. `None` exactly when that is."""
    rejoined: bool
    """`Intake.joints` was just chosen or changed."""


@dataclass(slots=True, eq=False)
class Skip:
    """A sample from which nothing may be learned."""

    time: float
    cause: str
    """A short key to count by."""
    message: str
    """What is wrong and what to do."""
    ignored: bool = False
    """Another device's message, or a part that waits for the rest: not a fault."""


class Unusable(Exception):
    """How a stage of the intake refuses a sample. `Intake.accept` turns it into a `Skip`."""

    def __init__(self, cause: str, message: str, ignored: bool = False) -> None:
        super().__init__(message)
        self.cause = cause
        self.message = message
        self.ignored = ignored
