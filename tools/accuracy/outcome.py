"""What a detector made of some test recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from dense_armor_ros.offline.scoring import Scorer, summarise
from tools.simulation.cell.touches import LABELS
from tools.simulation.run import Event, Run

CLAMP_GRACE_S = 1.0
"""A clamp is held if one alarm lasts from this long after its start until it is released."""
LINGERING_S = 1.0
FIRM_N = 30.0


@dataclass(frozen=True)
class Outcome:
    """The sum of two is the outcome of both."""

    free_s: float = 0.0
    clear_s: float = 0.0
    false_stops: int = 0
    touches: int = 0
    delays_s: list[float] = field(default_factory=list)
    """One for each touch that was found."""
    pushes: list[tuple[Event, bool]] = field(default_factory=list)
    """The simulated ones, each with whether it was found."""
    force_errors: list[float] = field(default_factory=list)
    """Of the newtons that were told for simulated pushes, as shares of the true force."""
    clamps: int = 0
    clamps_held: int = 0
    drift_alarms: int = 0
    faults: list[str] = field(default_factory=list)
    """Each false stop, missed touch, lost clamp and alarm that lingers, in words."""
    least_shares: list[float] = field(default_factory=list)
    """For each real clamp, the least share of its effort at which it is held, or infinity."""
    notes: list[str] = field(default_factory=list)
    cpu_s: float = 0.0

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def outcome_of(name: str, run: Run, scorer: Scorer) -> Outcome:
    """`scorer` has seen the answers to `run`. Times are told as the run has them."""
    scores, delays, origin = summarise([scorer]), scorer.unmasked_delays(), run.time[0]
    faults, pushes = [], []
    for stop in scorer.false_alarms():
        what = f"false stop of {stop.end - stop.start:.2f} s, {'/'.join(stop.labels)}"
        faults.append((origin + stop.start, what + _nearest_touch(stop.start, stop.end, scorer)))
    for touch, delay in zip(scorer.events, delays, strict=True):
        start = origin + touch.start
        event = _event_at(start, run)
        if event and event.kind == "push":
            pushes.append((event, delay is not None))
        if delay is None:
            what = f"{'masked' if touch.masked else 'missed'} {_in_words(event)}"
            faults.append((start, f"{what}, {touch.end - touch.start:.2f} s long"))
        # Such an alarm is no false stop, and would only show in the clear time.
        for alarm in scorer.alarms:
            if alarm.start <= touch.end < alarm.end - LINGERING_S:
                what = f"the alarm lasts {alarm.end - touch.end:.2f} s after the {_in_words(event)}"
                faults.append((origin + touch.end, what))
    clamps = [event for event in run.events if event.kind == "clamp"]
    lost = [clamp for clamp in clamps if not is_held(clamp, run, scorer)]
    faults += [(clamp.start, f"lost {_in_words(clamp)}") for clamp in lost]
    return Outcome(
        free_s=60 * scores["free_minutes"],
        clear_s=60 * scores["free_minutes"] * (scores["clear_share"] or 0.0),
        false_stops=scores["false_alarms"],
        touches=len(delays),
        delays_s=[delay for delay in delays if delay is not None],
        pushes=pushes,
        clamps=len(clamps),
        clamps_held=len(clamps) - len(lost),
        faults=[f"{name} at {time:.2f} s: {what}" for time, what in sorted(faults)],
    )


def is_held(clamp: Event, run: Run, scorer: Scorer) -> bool:
    start, end = clamp.start + CLAMP_GRACE_S - run.time[0], clamp.held[1] - run.time[0]
    return any(alarm.start <= start and alarm.end >= end - 1e-6 for alarm in scorer.alarms)


def force_errors(run: Run, told: Sequence[tuple[float, float]]) -> list[float]:
    """For each firm push at the tool during which any of these times and newtons were `told`."""
    times, newtons = np.reshape(told, (-1, 2)).T
    errors = []
    for push in run.events:
        if (push.kind, push.link) == ("push", "tool") and push.force_n >= FIRM_N:
            during = newtons[(times >= push.held[0]) & (times <= push.held[1])]
            errors += [abs(float(np.median(during)) / push.force_n - 1)] if len(during) else []
    return errors


def _event_at(time: float, run: Run) -> Event | None:
    touches = (event for event in run.events if event.kind in LABELS)
    return min(touches, key=lambda event: abs(event.start - time), default=None)


def _nearest_touch(start: float, end: float, scorer: Scorer) -> str:
    gaps = [(start - touch.end, "after") for touch in scorer.events if touch.end < start]
    gaps += [(touch.start - end, "before") for touch in scorer.events if touch.start > end]
    return ", {:.2f} s {} a touch".format(*min(gaps)) if gaps else ""


def _in_words(event: Event | None) -> str:
    if event is None:
        return "touch"
    if not event.link:
        return event.kind
    return f"{event.kind} of {event.force_n:.0f} N on the {event.link}"
