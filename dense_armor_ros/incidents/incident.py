"""The facts of one alarm."""

import json
import math
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

from ..estimator.labels import OK, check_label
from ..estimator.text import newtons_in_words, printable

EXPECTED = "expected"
NEAREST = 3
"""The labelled events that are named beside an incident."""


@dataclass(frozen=True)
class Incident:
    """The fields are the keys of its JSON file. Times in seconds are on the input's clock."""

    id: str
    when: str
    """The start, as the node's local date and time in ISO 8601."""
    label: str
    start: float
    peak_time: float
    end: float | None
    """`None` while the alarm lasts."""
    peak: float = 0.0
    """The highest contact score, as a multiple of `contact.threshold`."""
    impact: float = 0.0
    """The highest collision score, as a multiple of `collision.threshold`."""
    expected: bool = False
    """All of it was excused."""
    over_limit: bool = False
    status: str = OK
    joints: tuple[str, ...] = ()
    """Those that carried the alarm."""
    joint_names: tuple[str, ...] = ()
    """All joints, in the order of the next three fields, each of which may be empty."""
    residual: tuple[float, ...] = ()
    """At the peak, in effort units."""
    position: tuple[float, ...] = ()
    """At the start, as is the velocity, in the driver's unit."""
    velocity: tuple[float, ...] = ()
    degrees: bool = False
    payload: str = ""
    link: str = ""
    newtons: float | None = None
    force: tuple[float | None, ...] = ()
    """In newtons, in `frame`. A component that is hidden is `None`."""
    frame: str = ""
    mark: str = ""
    """What it really was, according to `incidents --label`."""
    harmless: bool = False
    """It is `expected` because of `classes.harmless`, and was not announced."""
    like: tuple[str, ...] = ()
    """The model's labelled examples that it was most like, each as `label (source)`."""
    newtons_std: float | None = None

    @property
    def kind(self) -> str:
        return EXPECTED if self.expected else self.label

    @property
    def hardness(self) -> float:
        return max(self.peak, self.impact)

    def carried(self) -> dict[str, float | None]:
        """Each joint that carried the alarm, with its residual where that is known."""
        residuals = dict(zip(self.joint_names, self.residual, strict=False))
        return {joint: residuals.get(joint) for joint in self.joints}

    def how_long(self) -> str:
        return "still on" if self.end is None else f"{self.end - self.start:.2f} s"

    def how_hard(self) -> str:
        parts = [f"{self.peak:.1f}x the threshold"] if self.peak else []
        if self.impact >= 1.0:
            parts.append(f"impact {self.impact:.1f}x")
        if self.over_limit:
            parts.append("past an effort limit")
        if self.newtons is not None:
            parts.append(newtons_in_words(self.newtons, self.newtons_std, None in self.force))
        return ", ".join(parts) or "no score"

    def where(self) -> str:
        joints = ", ".join(
            joint if residual is None else f"{joint} {residual:+.3g}"
            for joint, residual in self.carried().items()
        )
        return "; ".join(filter(None, (self.link and f"link {self.link}", joints)))

    def line(self) -> str:
        """For the log."""
        what = f"expected {self.label}" if self.expected else self.label
        holding = self.payload and f"holding {self.payload}"
        parts = (f"{what} at {self.when}", self.how_long(), self.how_hard(), self.where(), holding)
        like = f"nearest labelled: {', '.join(self.like)}" if self.like else ""
        return printable(f"incident {self.id}: {'; '.join(filter(None, (*parts, like)))}")

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"

    @classmethod
    def from_json(cls, data: bytes) -> "Incident":
        """Raises `ValueError` with the cause. Keys of later releases are passed over."""
        values = json.loads(data)
        if not isinstance(values, dict):
            raise ValueError("it holds no JSON object")
        known = {
            f.name: _typed(f.name, values[f.name], f.type) for f in fields(cls) if f.name in values
        }
        try:
            incident = cls(**known)
        except TypeError:
            raise ValueError("it lacks a time, the label or the id") from None
        datetime.fromisoformat(incident.when)
        check_label(incident.mark)
        sizes = {len(incident.residual), len(incident.position), len(incident.velocity)}
        if sizes - {0, len(incident.joint_names)}:
            raise ValueError("its figures do not match its joint_names")
        return incident


def _typed(name: str, value: Any, kind: Any) -> Any:
    if getattr(kind, "__origin__", None) is tuple:
        if isinstance(value, list):
            return tuple(_typed(name, item, kind.__args__[0]) for item in value)
    elif type(value) in (int, float):
        if isinstance(0.0, kind) and abs(value) < math.inf:
            return float(value)
    elif isinstance(value, kind):
        return value
    raise ValueError(f"{name} cannot be {value!r:.40}")
