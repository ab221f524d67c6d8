"""The samples before and after each alarm, and their form as a CSV recording."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ..estimator import StateEstimator
from ..estimator.sample import Array
from ..estimator.text import to_cell
from .alarms import LONGEST_WAIT_S
from .incident import Incident

BEFORE_S = 5.0
AFTER_S = 2.0
SCORE, IMPACT, ANSWER, RESIDUAL = "score", "impact", "answer", "residual"
"""Columns of what the node made of each sample. None is named `label`, which means the truth."""

_SPAN_S = BEFORE_S + LONGEST_WAIT_S + AFTER_S + 1.0
# For stamps that hardly advance. It holds the whole span at 5 kHz.
_MOST_ROWS = 90_000
_ROWS_A_PIECE = 10


class Row(NamedTuple):
    time: float
    position: Array | None
    velocity: Array | None
    effort: Array
    residual: Array | None
    payload: str
    expect_contact: bool
    score: float
    impact: float
    answer: str


class Excerpt(NamedTuple):
    incident: Incident
    rows: list[Row]
    """These reach beyond the incident's surroundings: choosing them is left to the writer."""


class Surroundings:
    """Remembers the last seconds, and holds each incident until those after it have come."""

    def __init__(self) -> None:
        self._rows: deque[Row] = deque(maxlen=_MOST_ROWS)
        self._joints: tuple[str, ...] = ()
        self._waiting: list[Incident] = []

    def add(self, estimator: StateEstimator, payload: str | None, expected: bool) -> list[Excerpt]:
        """Take the estimator's latest answer. Returns the excerpts that are now whole."""
        reading, estimate, rows, whole = estimator.intake.latest, estimator.latest, self._rows, []
        # A sample that was skipped leaves no row, but its time passes.
        if reading and not (rows and rows[-1].effort is reading.effort):
            if estimator.joints != self._joints or (rows and reading.time < rows[-1].time):
                whole, self._joints = self.flush(), estimator.joints
                rows.clear()
            score = estimate.contact_score / estimator.parameters["contact.threshold"]
            impact = estimate.collision_score / estimator.parameters["collision.threshold"]
            signals = reading.position, reading.velocity, reading.effort, estimate.residual
            told = payload or "", expected
            rows.append(Row(reading.time, *signals, *told, score, impact, estimate.verdict))
        while self._waiting and estimate.time >= _last_time(self._waiting[0]):
            whole.append(Excerpt(self._waiting.pop(0), list(rows)))
        while rows and rows[0].time < rows[-1].time - _SPAN_S:
            rows.popleft()
        return whole

    def await_end_of(self, incident: Incident) -> None:
        self._waiting.append(incident)

    def flush(self) -> list[Excerpt]:
        """All that wait, with what there is, when no more samples will come."""
        waiting, self._waiting = self._waiting, []
        return [Excerpt(incident, list(self._rows)) for incident in waiting]


def _last_time(incident: Incident) -> float:
    return incident.start + LONGEST_WAIT_S if incident.end is None else incident.end + AFTER_S


def csv_pieces(excerpt: Excerpt) -> Iterator[str]:
    """The recording, a few rows at a time, so that its writer can give way to other threads."""
    incident, text = excerpt.incident, io.StringIO()
    first, last = incident.start - BEFORE_S, _last_time(incident)
    rows = [row for row in excerpt.rows if first <= row.time <= last]
    if not rows:
        return
    moves = any(row.position is not None for row in rows)
    signals = [*(("position", "velocity") if moves else ()), "effort", RESIDUAL]
    blank = [""] * len(incident.joint_names)
    table = csv.writer(text, lineterminator="\n")
    titles = (to_cell(f"{joint}/{name}") for name in signals for joint in incident.joint_names)
    table.writerow(["time", *titles, "payload", "expect_contact", SCORE, IMPACT, ANSWER])
    for number, row in enumerate(rows, 1):
        cells = [repr(float(row.time))]
        for name in signals:
            values = getattr(row, name)
            style = "{:.4g}" if name == RESIDUAL else "{:.9g}"
            cells += blank if values is None else map(style.format, values.tolist())
        told = to_cell(row.payload), int(row.expect_contact)
        table.writerow(
            [*cells, *told, f"{row.score:.3f}", f"{row.impact:.3f}", to_cell(row.answer)]
        )
        if number % _ROWS_A_PIECE == 0:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()
