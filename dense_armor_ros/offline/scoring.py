"""Scores of estimated labels against true ones, gathered as the samples come."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import add, sub
from typing import Any

import numpy as np
from scipy.special import gammaincinv

from ..estimator.labels import COLLISION, CONTACT, FREE, NO_DATA, OK, UNKNOWN, canonical, is_alarm
from .answers import share_of
from .observed_time import ObservedTime

MARGIN_S = 0.3
"""How far from an event an alarm may be and still belong to it."""
SMALLEST_PROBABILITY = 1e-15
ROUNDING_S = 1e-6
"""Seconds since 1970 round to 0.2 microseconds, which must not decide a case on the margin."""
REACH_S = MARGIN_S + ROUNDING_S


@dataclass(slots=True)
class Run:
    """An unbroken run of touch labels, from the time of its first sample to that of its last."""

    start: float
    end: float
    labels: list[str]
    """Each label in it, in order of appearance."""
    during_free: bool = False
    """Some sample of it is truly `free`. An alarm on unlabelled samples cannot be called false."""
    masked: bool = False
    """This event began inside an older false alarm, so nothing shows that it was noticed."""
    given: str = FREE
    """The class that this event was given: the last label of its alarm."""
    given_by: float | None = None
    """The start of that alarm."""


class Scorer:
    """Tallies one recording. Memory grows with the events and alarms, not with the samples."""

    def __init__(self) -> None:
        self.events: list[Run] = []
        self.alarms: list[Run] = []
        self.samples: Counter[tuple[str | None, str, str]] = Counter()
        """By true label, estimated label and status."""
        self.loss = 0.0
        self.loss_samples = 0
        self._time = ObservedTime()
        self._seconds: defaultdict[tuple[str | None, str, str], float] = defaultdict(float)
        self._last: tuple[str | None, str, str] | None = None
        self._in_event = False
        self._in_alarm = False
        self._false_since = math.inf
        """When the running alarm first stood on free time that no earlier event explains."""

    def add(
        self,
        time: float,
        truth: str | None,
        label: str,
        status: str = OK,
        probabilities: Mapping[str, float] | None = None,
    ) -> None:
        """Count the next sample. `truth` is `None` where it is unlabelled."""
        given = None if probabilities is None else [share_of(truth, probabilities)]
        self.add_many([time], [truth], [label], [status], given)

    def add_many(
        self,
        times: Sequence[float],
        truths: Sequence[str | None],
        labels: Sequence[str],
        statuses: Sequence[str],
        shares: Sequence[float] | None = None,
    ) -> list[float]:
        """`add` for each of the next samples, with the probability that it gave to its truth.

        Returns their times in seconds from the first.
        """
        moments, lasted = self._time.advance(times)
        end = 0
        for (truth, label, status), alike in groupby(zip(truths, labels, statuses, strict=True)):
            start, end = end, end + len(list(alike))
            truth, label = truth and canonical(truth), canonical(label)
            self._count((truth, label, status), lasted[start:end])
            self._follow(truth, label, moments[start:end])
            if truth is not None and shares is not None and status != NO_DATA:
                self._add_loss(shares[start:end])
        return moments

    def _count(self, key: tuple[str | None, str, str], lasted: list[float]) -> None:
        if self._last is not None:
            self._seconds[self._last] += lasted[0]
        # One by one, so that the rounding does not depend on how the samples were grouped.
        self._seconds[key] = reduce(add, lasted[1:], self._seconds[key])
        self.samples[key] += len(lasted)
        self._last = key

    def _follow(self, truth: str | None, label: str, moments: list[float]) -> None:
        """Carry events and alarms through samples that have the same two labels."""
        alarm, touch = is_alarm(label), truth is not None and truth != FREE
        if not alarm:
            self._false_since = math.inf
        elif truth == FREE:
            end = self.events[-1].end if self.events else -math.inf
            unexplained = next((moment for moment in moments if moment - end > REACH_S), math.inf)
            self._false_since = min(self._false_since, unexplained)
        if truth is not None and touch:
            event = _extend(self.events, self._in_event, truth, moments)
            if not self._in_event:
                # Labels often start a little after the force, so an alarm may lead by the margin.
                event.masked = event.start - self._false_since > REACH_S
                if not event.masked:
                    self._false_since = math.inf
        if alarm:
            run = _extend(self.alarms, self._in_alarm, label, moments)
            run.during_free |= truth == FREE
            if self.events:
                _give(self.events[-1], run, label)
        self._in_event, self._in_alarm = touch, alarm

    def _add_loss(self, shares: Sequence[float]) -> None:
        floored = [p if p > SMALLEST_PROBABILITY else SMALLEST_PROBABILITY for p in shares]
        self.loss = reduce(sub, map(math.log, floored), self.loss)
        self.loss_samples += len(shares)

    @property
    def elapsed(self) -> float:
        """Time of the last sample, in seconds from the first. It never runs backwards."""
        return self._time.elapsed

    def seconds(self) -> dict[tuple[str | None, str, str], float]:
        """Observed time, keyed like `samples`. A sample lasts until the next, or one period."""
        seconds = dict(self._seconds)
        if self._last is not None:
            seconds[self._last] = seconds.get(self._last, 0.0) + self._time.period
        return seconds

    def delays(self) -> list[float | None]:
        """For each event, seconds from its start to its first alarm; `None` if it was missed."""
        ends = [alarm.end for alarm in self.alarms]
        delays: list[float | None] = []
        for event in self.events:
            first = bisect_left(ends, event.start)
            found = first < len(ends) and self.alarms[first].start <= event.end + REACH_S
            delays.append(max(self.alarms[first].start - event.start, 0.0) if found else None)
        return delays

    def unmasked_delays(self) -> list[float | None]:
        """The same, with `None` for a masked event too."""
        pairs = zip(self.events, self.delays(), strict=True)
        return [None if event.masked else delay for event, delay in pairs]

    def false_alarms(self) -> list[Run]:
        """The alarms that touch no event widened by the margin."""
        ends = [event.end for event in self.events]
        false = []
        for alarm in self.alarms:
            first = bisect_left(ends, alarm.start - REACH_S)
            touches = first < len(ends) and self.events[first].start <= alarm.end + REACH_S
            if alarm.during_free and not touches:
                false.append(alarm)
        return false


def _extend(runs: list[Run], running: bool, label: str, moments: list[float]) -> Run:
    if not running:
        runs.append(Run(moments[0], moments[0], []))
    run = runs[-1]
    run.end = moments[-1]
    if label not in run.labels:
        run.labels.append(label)
    return run


def _give(event: Run, alarm: Run, label: str) -> None:
    """An alarm that begins after the event names it only if no other has."""
    margin_s = REACH_S if event.given_by in (None, alarm.start) else 0.0
    if alarm.start <= event.end + margin_s:
        struck = label == CONTACT and COLLISION in alarm.labels
        event.given, event.given_by = COLLISION if struck else label, alarm.start


def summarise(scorers: Iterable[Scorer]) -> dict[str, Any]:
    """The pooled scores of some recordings, ready for JSON. An undefined score is `None`."""
    scorers = list(scorers)
    samples: Counter[tuple[str | None, str, str]] = Counter()
    for scorer in scorers:
        samples.update(scorer.samples)
    labels: Counter[str] = Counter()
    statuses: Counter[str] = Counter()
    confusion: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (truth, label, status), count in samples.items():
        labels[label] += count
        statuses[status] += count
        if truth is not None and status != NO_DATA:
            confusion[truth][label] += count
    return {
        "samples": samples.total(),
        "labelled_samples": sum(n for (truth, _, _), n in samples.items() if truth is not None),
        "no_data_samples": statuses[NO_DATA],
        "duration_s": sum(sum(scorer.seconds().values()) for scorer in scorers),
        "alarms": sum(len(scorer.alarms) for scorer in scorers),
        "labels": dict(labels),
        "statuses": dict(statuses),
        **_event_scores(scorers),
        **_class_scores(scorers),
        **_free_time_scores(scorers),
        **_sample_scores(confusion),
        "log_loss": _ratio(sum(s.loss for s in scorers), sum(s.loss_samples for s in scorers)),
    }


def _event_scores(scorers: Sequence[Scorer]) -> dict[str, Any]:
    delays = [delay for scorer in scorers for delay in scorer.unmasked_delays()]
    found = [1000.0 * delay for delay in delays if delay is not None]
    masked = sum(event.masked for scorer in scorers for event in scorer.events)
    scores: dict[str, Any] = {
        "events": len(delays),
        "events_detected": len(found),
        "events_masked": masked,
    }
    for name, percent in (("median", 50), ("p95", 95), ("max", 100)):
        scores[f"{name}_delay_ms"] = (
            round(float(np.percentile(found, percent)), 3) if found else None
        )
    return scores


def _class_scores(scorers: Sequence[Scorer]) -> dict[str, Any]:
    confusion: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for event in (event for scorer in scorers for event in scorer.events):
        given = FREE if event.masked else event.given
        confusion[given if given in event.labels else event.labels[0]][given] += 1
    right = sum(row[truth] for truth, row in confusion.items())
    return {
        "events_right": right,
        "event_accuracy": _ratio(right, sum(row.total() for row in confusion.values())),
        "event_confusion": {truth: dict(row) for truth, row in confusion.items()},
    }


def _free_time_scores(scorers: Sequence[Scorer]) -> dict[str, Any]:
    free = [
        (label, status, seconds)
        for scorer in scorers
        for (truth, label, status), seconds in scorer.seconds().items()
        if truth == FREE
    ]
    total = sum(seconds for _, _, seconds in free)
    count = sum(len(scorer.false_alarms()) for scorer in scorers)
    # The exact one-sided bound on a Poisson count: 3 when none was seen.
    most = float(gammaincinv(count + 1, 0.95))
    clear = sum(s for label, status, s in free if label == FREE and status == OK)
    return {
        "false_alarms": count,
        "free_minutes": total / 60.0,
        "false_alarms_per_min": _ratio(count, total / 60.0),
        "false_alarms_per_min_upper95": _ratio(most, total / 60.0),
        "false_alarms_per_hour": _ratio(count, total / 3600.0),
        "false_alarms_per_hour_upper95": _ratio(most, total / 3600.0),
        "clear_share": _ratio(clear, total),
        "false_alarm_share": _ratio(sum(s for label, _, s in free if is_alarm(label)), total),
        "unknown_share": _ratio(sum(s for label, _, s in free if label == UNKNOWN), total),
    }


def _sample_scores(confusion: Mapping[str, Counter[str]]) -> dict[str, Any]:
    free = confusion.get(FREE, Counter())
    touch = sum((row for truth, row in confusion.items() if truth != FREE), Counter[str]())
    free_recall = _ratio(free[FREE], free.total())
    touch_recall = _ratio(sum(n for label, n in touch.items() if is_alarm(label)), touch.total())
    right = sum(row[truth] for truth, row in confusion.items())
    return {
        "balanced_accuracy": None
        if free_recall is None or touch_recall is None
        else (free_recall + touch_recall) / 2.0,
        "free_recall": free_recall,
        "touch_recall": touch_recall,
        "accuracy": _ratio(right, free.total() + touch.total()),
        "confusion": {truth: dict(row) for truth, row in confusion.items()},
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole > 0 else None
