"""A recording in memory: what a driver would publish, and the truth beside it."""

from collections.abc import Iterator
from dataclasses import dataclass

from dense_armor_ros.estimator.sample import Array, JointSample


@dataclass(frozen=True)
class Event:
    """Something that really happened."""

    kind: str
    """Such as `push`, `impact`, `clamp`, `drag` or `pick`."""
    start: float
    end: float
    force_n: float
    """The peak force, or the weight now held."""
    link: str
    held: tuple[float, float]
    """From the end of the force's build-up to the start of its release."""


@dataclass(frozen=True)
class Run:
    """One row per published sample. Iterating gives `(JointSample, label)`."""

    joints: tuple[str, ...]
    time: Array
    position: Array
    velocity: Array | None
    effort: Array
    labels: list[str | None]
    payloads: list[str | None]
    events: list[Event]

    def __len__(self) -> int:
        return len(self.time)

    def __iter__(self) -> Iterator[tuple[JointSample, str | None]]:
        for row, time in enumerate(self.time.tolist()):
            velocity = None if self.velocity is None else self.velocity[row]
            values = self.effort[row], self.position[row], velocity
            sample = JointSample(time, self.joints, *values, payload=self.payloads[row])
            yield sample, self.labels[row]
