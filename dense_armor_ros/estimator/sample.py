"""What goes into the estimator and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from .text import newtons_in_words

Array = NDArray[np.float64]
Values = Sequence[float] | Array

EXPECTATION_LAPSES_S = 0.5
"""`expect_contact` holds for the samples within this time of a message that says so."""


@dataclass(frozen=True, slots=True)
class JointSample:
    """One `JointState` message or CSV row, as the driver gave it.

    `time` is the stamp in seconds, and `receipt_time` stands in when stamps are unusable.
    `payload` names what the robot now holds: `None` means no change, and "" means nothing named.
    Nothing is learned from a sample at which the program said to `expect_contact`.
    """

    time: float
    names: Sequence[str]
    effort: Values
    position: Values | None = None
    velocity: Values | None = None
    receipt_time: float | None = None
    payload: str | None = None
    expect_contact: bool | None = None


@dataclass(frozen=True, slots=True)
class Wear:
    """How a joint now differs from the model's own."""

    joint: str
    dry_friction: float | None
    """A multiple of the model's, like the next two. `None` until motion has shown it."""
    viscous_friction: float | None
    gain: float | None
    offset: float
    """In effort units."""
    worn: bool
    """Whether it is one of the joints that would make the arm alarm, were this not allowed for."""

    @property
    def in_words(self) -> str:
        names = "dry friction", "viscous friction", "gain"
        multiples = zip(names, (self.dry_friction, self.viscous_friction, self.gain), strict=True)
        known = [f"{name} {times:.2f}x" for name, times in multiples if times is not None]
        return ", ".join([*known, f"offset {self.offset:+.2g}"])


def worn_in_words(wear: Sequence[Wear]) -> str:
    """The worn joints with their figures, or "" if there is none."""
    worn = "; ".join(f"{one.joint} has {one.in_words}" for one in wear if one.worn)
    return worn and f"against the model's own, {worn}"


@dataclass(frozen=True, slots=True)
class DriftEvent:
    """A drift alarm, or with `swapped` the model swap that ends one."""

    cause: str
    """`loss`, `dynamics` or `novelty`."""
    joints: tuple[str, ...] = ()
    swapped: bool = False
    wear: tuple[Wear, ...] = ()
    """Of every joint, if that is the cause. It is allowed for at once, which counts as the swap."""


def drift_of(events: Sequence[DriftEvent]) -> str | None:
    """The cause of the first drift alarm among these."""
    return next((event.cause for event in events if not event.swapped), None)


@dataclass(frozen=True, slots=True)
class Contact:
    """Where the arm is touched. Vectors are in the URDF's root link, `frame`, in m and N."""

    link: str
    """The touched link's name in the URDF, or "" when the efforts do not tell it."""
    link_probability: float
    point: Array
    """On the link's centre line."""
    force: Array
    """On the robot. NaN where the pose, friction or an unknown gain hides a component, and
    throughout while the force is too sudden for the filters."""
    force_std: Array
    felt: Array
    """The part of the force that the joints feel, with nothing in a hidden direction. Its size is
    then a lower bound."""
    frame: str

    @property
    def newtons(self) -> float:
        """The force's size. Where a direction is hidden, it is at least this."""
        return float(np.linalg.norm(self.felt))

    @property
    def newtons_std(self) -> float | None:
        """The standard deviation of the size, or `None` if that is a lower bound."""
        if np.isnan(self.force).any():
            return None
        return float(np.linalg.norm(self.force_std * self.felt)) / (self.newtons or 1.0)

    @property
    def in_words(self) -> str:
        """The size with its deviation, or as a lower bound."""
        return newtons_in_words(self.newtons, self.newtons_std, self.newtons_std is None)


@dataclass(frozen=True, slots=True)
class Episode:
    """One unbroken alarm. Times are on the input's clock."""

    start: float
    label: str
    """The latest. In place of `contact` it is `collision` if it ever was one."""
    peak_time: float
    peak_score: float
    """The highest contact score so far."""
    joints: tuple[str, ...] = ()
    """Those that carried the residual at the peak, or were past their effort limits."""
    position: tuple[float, ...] = ()
    """The pose at the start, as the driver gave it."""
    end: float | None = None
    """The time of the first sample without an alarm, or `None` while it lasts."""
    contact: Contact | None = field(default=None, compare=False)
    """At the peak, with a URDF. The most newtons would be those of a sample on the wrong link."""


@dataclass(frozen=True)
class Estimate:
    """The answer to one sample. Per-joint arrays follow `StateEstimator.joints`."""

    time: float
    """Seconds on the input's clock: the stamp, or the receipt time when stamps are unusable."""
    label: str
    probabilities: dict[str, float]
    """In the order of `StateEstimator.classes`; uniform while the label is `unknown`."""
    status: str
    drift: str | None = None
    """The cause of a drift alarm raised at this sample."""
    residual: Array | None = None
    """Effort that free motion does not explain, in effort units."""
    novelty: float = 0.0
    """Distance to the nearest familiar motion; above 1 is unfamiliar."""
    prototype: int = -1
    """Index of that nearest familiar motion in the codebook, or -1."""
    alarm_level: Array | None = None
    """The residual at which each joint alone would now alarm, in effort units."""
    effort: Array | None = None
    """The effort that the estimate was made from."""
    contact_score: float = 0.0
    """What the label-free rule compares with `contact.threshold`."""
    collision_score: float = 0.0
    """What the label-free rule compares with `collision.threshold`."""
    events: tuple[DriftEvent, ...] = ()
    reason: str = ""
    """Why this sample could not be judged, and what to do about it."""
    ignored: bool = False
    """The message was not ours, or only a part: this repeats the previous answer."""
    verdict: str = "unknown"
    """The label before the latch."""
    over_limit: bool = False
    """An effort is past `contact.effort_limits`."""
    excused: bool = False
    """The alarm is `harmless`, or a contact that the program announced, within what is allowed."""
    episode: Episode | None = None
    """The alarm that is on, or with its `end` the one that ended at this sample."""
    evidence: Array | None = None
    """What the detector decided from, if it had a model. `DetectorReplay` decides it anew."""
    contact: Contact | None = None
    """During an alarm. This field and those after it need a URDF."""
    payload_kg: float | None = None
    """What the tool holds, beyond the lightest load that was learned."""
    sensitivity_n: float | None = None
    """The smallest force at the tool that would now alarm in its worst direction, or infinity."""
    wrench: Array | None = None
    """The outside force and moment as if at `tool_point`, with NaN for what is hidden."""
    tool_point: Array | None = None
    """In the URDF's root link, whose axes the wrench has too."""
    payload_std_kg: float | None = None
    """The standard deviation of `payload_kg`, with that of the gains."""
    held_score: float = 0.0
    """Of the load that may still be there, seen or hidden by friction. It keeps an alarm on."""
    harmless: bool = False
    """All of the alarm so far has been like the examples of a class in `classes.harmless`."""
