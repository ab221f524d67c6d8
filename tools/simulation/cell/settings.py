"""What a run of the cell is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .arm import TICK_S, TOUCH_POINTS, Vector

TOUCH_SECONDS = {"push": 1.2, "impact": 0.02, "bump": 0.09, "clamp": 10.0}
"""The kinds of touch, and how long one lasts unless it says."""
MOMENTS = ("motion", "rest", "move_start", "grip", "release", "hard_stop")


@dataclass(frozen=True)
class Touch:
    """A `push` builds and fades over 0.25 s. An `impact` and a `bump` are half a sine.

    A `clamp` builds like a push, but the program brakes and stands until it is over.
    """

    kind: str
    force_n: float
    at: float | str
    """Seconds, or one of `MOMENTS`: the next such moment, 2 s or more after the last touch."""
    link: str = "tool"
    after_s: float = 0.0
    """No moment before this time is taken."""
    seconds: float | None = None
    direction: Vector | None = None
    """In the world. By default a clamp opposes the motion, and any other is drawn at random."""

    def __post_init__(self) -> None:
        _require(self.kind, TOUCH_SECONDS, "a touch's kind")
        _require(self.link, TOUCH_POINTS, "a touch's link")
        if isinstance(self.at, str):
            _require(self.at, MOMENTS, "a touch's moment")


def _setting(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Cell:
    """Motion, touches and noise have random streams of their own, so a seed keeps its motion."""

    seed: int = _setting(0, "fixes the run")
    minutes: float = _setting(10.0, "the length of the run")
    rate_hz: int = _setting(100, "samples a second; it must divide 500")
    program: str = _setting("A", "A or B, or a schedule such as A,600:B (B from 600 s)")
    override: str = _setting("random", "speed override: random (every 2 min), 1, or 1,300:0.5")
    masses: str = _setting("0.3,1.2,3", "kinds of part in kg; 0 for none; any for 0.3 to 3 kg")
    names: bool = _setting(True, "whether parts are named, 0.15 s before their weight arrives")
    hard_stops: float = _setting(0.02, "share of long moves that the controller stops hard")
    ramp_s: float = _setting(0.06, "time over which acceleration builds; 0 for steps")
    press_n: float = _setting(0.0, "force with which each part is seated, labelled free")
    warm_min: float = _setting(120.0, "minutes since a cold start, at the first sample")
    friction: float = _setting(1.0, "factor on all friction")
    breakaway: float = _setting(0.0, "extra friction at a standstill, as a share")
    noise: float = _setting(1.0, "factor on the current's noise")
    tilt_deg: float = _setting(0.0, "how far the base is tilted")
    touch_every_s: float = _setting(0.0, "mean time between random touches; 0 for none")
    touch_from_s: float = _setting(0.0, "time before the first random touch")
    touches: Sequence[Touch] = ()
    """Chosen touches, in order of time."""

    def __post_init__(self) -> None:
        if self.rate_hz <= 0 or round(1 / TICK_S) % self.rate_hz:
            raise ValueError(f"the rate must divide {1 / TICK_S:g} Hz, and {self.rate_hz} does not")
        if not self.samples > 1:
            raise ValueError(f"{self.minutes} minutes hold no run")

    @property
    def seconds(self) -> float:
        return 60 * self.minutes

    @property
    def samples(self) -> int:
        return round(self.seconds * self.rate_hz)

    @property
    def ticks_per_sample(self) -> int:
        return round(1 / (self.rate_hz * TICK_S))


def _require(value: str, choices: Sequence[str] | dict[str, Any], what: str) -> None:
    if value not in choices:
        raise ValueError(f"{what} is one of {', '.join(choices)}, not {value!r}")
