"""An incident's recording, read back: as columns, as samples, and as the trace of its alarm."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..estimator import InputError, JointSample
from ..estimator.marks import Mark
from ..estimator.parameters import SCHEMA
from ..estimator.sample import Array
from ..estimator.teaching.trace import Trace, TraceRecorder
from ..estimator.text import from_cell
from .incident import Incident
from .surroundings import RESIDUAL

_SIGMAS_PER_MAD = 1.4826


def mark_of(incident: Incident, recording: Path) -> Mark:
    """The recording is read only if it is needed."""

    def samples() -> Iterator[JointSample]:
        return Columns(recording).samples(incident.joint_names)

    times = incident.start, incident.end
    return Mark(incident.id, incident.mark, *times, incident.joint_names, samples)


class Columns:
    """Raises `InputError` for a file that is missing, or lacks what the node wrote."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with open(path, encoding="utf-8-sig", newline="") as file:
                rows = (list(map(str.strip, row)) for row in csv.reader(file))
                columns = zip(*filter(any, rows), strict=True)
                self._cells = {from_cell(title): cells for title, *cells in columns}
        except OSError as error:
            raise InputError(f"{path}: cannot read: {error.strerror}") from error
        except (ValueError, csv.Error) as error:
            raise self._changed("it is no table of UTF-8 text and commas") from error
        if len(self._cells) < 2:
            raise self._changed("its columns are not separated by commas")
        self.time = self.numbers("time")
        if not (len(self.time) and np.isfinite(self.time).all()):
            raise self._changed("it lacks times")

    def texts(self, title: str) -> list[str]:
        if title not in self._cells:
            raise self._changed(f"it has no column {title!r}")
        return self._cells[title]

    def numbers(self, title: str) -> Array:
        """NaN for an empty cell."""
        cells = self.texts(title)
        try:
            return np.array([float(cell or "nan") for cell in cells])
        except ValueError as error:
            raise self._changed(f"{title!r} holds something other than numbers") from error

    def signal(self, name: str, joints: Sequence[str]) -> Array:
        """A column for each joint. Positions and velocities that the driver lacked are NaN."""
        if name in ("position", "velocity") and not any(t.endswith(name) for t in self._cells):
            return np.full((len(self.time), len(joints)), np.nan)
        return np.column_stack([self.numbers(f"{joint}/{name}") for joint in joints])

    def samples(self, joints: Sequence[str]) -> Iterator[JointSample]:
        signals = (self.signal(name, joints) for name in ("effort", "position", "velocity"))
        told = map(from_cell, self.texts("payload")), self.numbers("expect_contact") > 0
        for time, effort, *motion, payload, expected in zip(
            self.time.tolist(), *signals, *told, strict=True
        ):
            position, velocity = (None if np.isnan(row).all() else row for row in motion)
            yield JointSample(
                time, joints, effort, position, velocity, None, payload, bool(expected)
            )

    def trace(self, incident: Incident, joints: Sequence[str]) -> Trace:
        """By the residual that the node saw. The noise around the alarm gives the level."""
        push = self.signal(RESIDUAL, joints)
        judged = (np.abs(push) < 1e30).all(axis=1)
        end = np.inf if incident.end is None else incident.end
        alarmed = judged & (self.time >= incident.start) & (self.time < end)
        if not alarmed.any():
            raise InputError(f"{self.path}: it has no residual during the alarm")
        unit = np.pi / 180 if incident.degrees else 1.0
        pose, speed = (
            unit * np.nan_to_num(self.signal(name, joints), posinf=0.0, neginf=0.0)
            for name in ("position", "velocity")
        )
        noise = _SIGMAS_PER_MAD * np.median(np.abs(push[judged]), axis=0) + 1e-9
        level = SCHEMA["contact.threshold"].default * noise
        recorder = TraceRecorder(len(joints))
        ages = self.time - self.time[alarmed][0]
        for row in np.flatnonzero(alarmed):
            recorder.add(ages[row], pose[row], speed[row], push[row], level)
        return recorder.trace()

    def _changed(self, cause: str) -> InputError:
        return InputError(f"{self.path}: not as the node wrote it: {cause}")
