"""Turns the estimator's answers into incidents."""

import math
import secrets
import time
from dataclasses import replace
from datetime import datetime, timezone

from ..estimator import Estimate, StateEstimator
from ..estimator.parameters import Parameters
from ..estimator.sample import Array
from .first_move import was_first_move
from .incident import EXPECTED, NEAREST, Incident

LONGEST_WAIT_S = 10.0
"""An alarm that lasts longer is reported then too, since a clamp may outlast the process."""


class Alarms:
    """Follows one alarm at a time."""

    def __init__(self) -> None:
        self.open: _Alarm | None = None
        self._last_ms = 0
        self._tag = secrets.token_hex(2)
        """Ends each id, since two nodes on one folder may alarm in the same millisecond."""

    def update(self, estimator: StateEstimator, payload: str | None) -> list[Incident]:
        """Take the estimator's latest answer. Returns the alarms that have ended, or lasted."""
        estimate, found = estimator.latest, []
        episode = estimate.episode
        lasting = episode if episode and episode.end is None else None
        if self.open and self.open.on_cold_arm and was_first_move(estimate):
            self.open = None
        if self.open and not (lasting and lasting.start == self.open.episode_start):
            self.open.like = _like(estimator)
            found += self.close(episode.end if episode else None)
        if lasting:
            self.open = self.open or _Alarm(
                self._begin(estimator, payload), lasting.start, estimator.awaits_first_move
            )
            self.open.add(estimate, estimator.parameters)
            overdue = estimate.time - self.open.first.start > LONGEST_WAIT_S
            if overdue and not (self.open.reported or estimate.excused):
                self.open.like = _like(estimator)
                found.append(self.open.report(None))
        return found

    def close(self, end: float | None = None) -> list[Incident]:
        """End the alarm that is on, if any: by default at its last sample."""
        alarm, self.open = self.open, None
        # The input's clock may have jumped back.
        return [alarm.report(max(end or -math.inf, alarm.last.time))] if alarm else []

    def _begin(self, estimator: StateEstimator, payload: str | None) -> Incident:
        estimate, reading = estimator.latest, estimator.intake.latest
        # Ids are the time in UTC, so that they sort by age, also when summer time ends.
        self._last_ms = max(round(1000 * time.time()), self._last_ms + 1)
        when = datetime.fromtimestamp(self._last_ms / 1000, timezone.utc)
        return Incident(
            f"{when:%Y%m%d-%H%M%S}-{self._last_ms % 1000:03}-{self._tag}",
            when.astimezone().isoformat(" ", "seconds"),
            estimate.verdict,
            estimate.time,
            estimate.time,
            None,
            status=estimate.status,
            joint_names=estimator.joints,
            position=_listed(reading.position if reading else None),
            velocity=_listed(reading.velocity if reading else None),
            degrees=estimator.in_degrees,
            payload=payload or "",
        )


class _Alarm:
    """The peaks of an alarm so far. Building an `Incident` for every sample would be slow."""

    def __init__(self, first: Incident, episode_start: float, on_cold_arm: bool) -> None:
        self.first = first
        self.episode_start = episode_start
        """Before the incident's own, if the alarm was held while there was no input."""
        self.on_cold_arm = on_cold_arm
        """Whether it began on an arm that had only stood, and has passed no effort limit."""
        self.reported = False
        self.like: tuple[str, ...] = ()
        self.last: Estimate
        self._peak = self._impact = 0.0
        self._over_limit = False
        self._residual: Array | None = None

    def add(self, estimate: Estimate, parameters: Parameters) -> None:
        self.last = estimate
        peak = estimate.contact_score / parameters["contact.threshold"]
        if peak > self._peak:
            self._peak, self._residual = peak, estimate.residual
        impact = estimate.collision_score / parameters["collision.threshold"]
        self._impact = max(self._impact, impact)
        self._over_limit |= estimate.over_limit
        self.on_cold_arm &= not estimate.over_limit

    def report(self, end: float | None) -> Incident:
        episode, first = self.last.episode, self.first
        assert episode is not None
        self.reported = True
        incident = replace(
            first,
            id=f"{first.id}-{EXPECTED}" if self.last.excused else first.id,
            label=episode.label,
            peak_time=max(episode.peak_time, first.start),
            end=end,
            peak=float(self._peak),
            impact=float(self._impact),
            expected=self.last.excused,
            harmless=self.last.harmless,
            like=self.like,
            over_limit=self._over_limit,
            joints=episode.joints,
            residual=_listed(self._residual),
        )
        if (contact := episode.contact) is None:
            return incident
        return replace(
            incident,
            link=contact.link,
            newtons=contact.newtons,
            newtons_std=contact.newtons_std,
            force=tuple(None if math.isnan(x) else x for x in contact.force.tolist()),
            frame=contact.frame,
        )


def _like(estimator: StateEstimator) -> tuple[str, ...]:
    nearest = estimator.nearest_examples(NEAREST)
    return tuple(f"{one.label} ({one.source})" for one in nearest)


def _listed(values: Array | None) -> tuple[float, ...]:
    return () if values is None else tuple(values.tolist())
