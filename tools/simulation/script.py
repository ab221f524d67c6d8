"""What happens in a run: the moves, the forces from outside and the payloads."""

from dataclasses import dataclass, field

import numpy as np

from dense_armor_ros.estimator.labels import COLLISION, CONTACT
from dense_armor_ros.estimator.sample import Array

from .motion import Program

LAST_LINKS = ("wrist_1", "wrist_2", "wrist_3")


@dataclass(frozen=True)
class Touch:
    """A force on one link that rises, holds and falls."""

    kind: str
    """`push`, `impact`, `clamp` or `drag`."""
    start: float
    rise_s: float
    hold_s: float
    fall_s: float
    force_n: float
    link: str
    point: Array
    """Where it acts, in the link's frame."""
    direction: Array
    """A unit vector in the world. A drag starts along it, then turns against the motion."""
    tremor_hz: float

    @property
    def end(self) -> float:
        return self.start + self.rise_s + self.hold_s + self.fall_s

    @property
    def label(self) -> str:
        return COLLISION if self.kind == "impact" else CONTACT

    def magnitude(self, times: Array) -> Array:
        """The force in newtons."""
        elapsed = times - self.start
        level = np.minimum(elapsed / self.rise_s, (self.end - times) / self.fall_s).clip(0, 1)
        wave = np.sin(np.pi / 2 * level)
        if self.kind == "impact":
            return self.force_n * wave
        # A hand starts gently and never holds quite still.
        tremor = 0.03 * (1 - np.cos(2 * np.pi * self.tremor_hz * elapsed))
        return self.force_n * wave**2 * (1 - tremor)


@dataclass(frozen=True)
class Grip:
    """The held mass changes. The servo is not told."""

    time: float
    mass_kg: float
    name: str | None = None
    """What the application announces: "" for an empty hand, `None` if it says nothing."""
    name_lag_s: float = 0.0


@dataclass(frozen=True)
class Script:
    """Everything the simulator needs for one run, which lasts until `program.time`."""

    program: Program
    touches: list[Touch] = field(default_factory=list)
    grips: list[Grip] = field(default_factory=list)


def random_touch(rng: np.random.Generator, kind: str, start: float, hold_s: float = 0.0) -> Touch:
    """A touch from any direction on one of the last three links; a push draws its own hold."""
    if kind == "impact":
        force_n, rise_s = rng.uniform(50, 200), rng.uniform(0.005, 0.02)
        fall_s = rise_s * rng.uniform(1.0, 2.0)
    else:
        force_n, rise_s, fall_s = rng.uniform(15, 60), rng.uniform(0.2, 1.0), rng.uniform(0.2, 0.6)
    if kind == "push":
        hold_s = rng.uniform(0.3, 1.5)
    around = rng.uniform(0, 2 * np.pi)
    point = np.array([0.04 * np.cos(around), 0.04 * np.sin(around), rng.uniform(0.0, 0.08)])
    direction = rng.normal(size=3)
    direction /= np.linalg.norm(direction)
    link = LAST_LINKS[rng.integers(len(LAST_LINKS))]
    tremor_hz = rng.uniform(0.5, 3.0)
    return Touch(kind, start, rise_s, hold_s, fall_s, force_n, link, point, direction, tremor_hz)


def scatter(
    rng: np.random.Generator,
    kinds: tuple[str, ...],
    start: float,
    end: float,
    gap_s: tuple[float, float] = (2.0, 6.0),
) -> list[Touch]:
    """Touches of these kinds in turn, at times that take no notice of the motion."""
    touches: list[Touch] = []
    while True:
        touch = random_touch(rng, kinds[len(touches) % len(kinds)], start + rng.uniform(*gap_s))
        if touch.end > end - 0.5:
            return touches
        touches.append(touch)
        start = touch.end
