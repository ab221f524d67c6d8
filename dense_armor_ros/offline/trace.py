"""What the estimator saw and said over one recording, kept on disk so that memory stays flat."""

import tempfile
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..estimator import Contact, DriftEvent, Estimate
from ..estimator.labels import FREE, NO_DATA, UNKNOWN

Rows = NDArray[Any]
"""Structured: `time`, `truth`, `label`, `status`, `effort` and, in a detailed trace, the rest."""

KEPT_CLASSES = 8
"""A detailed trace holds the probabilities of this many classes, which is all a plot can show."""
_BLOCK = 2048

# Codes of the names that every trace has.
UNLABELLED_CODE, FREE_CODE, UNKNOWN_CODE, NO_DATA_CODE = range(4)


class Trace:
    """Rows are added in order of time. Labels and statuses are stored as indices into `names`."""

    def __init__(self, detailed: bool = False) -> None:
        self.detailed = detailed
        self.joints: tuple[str, ...] = ()
        self.classes: tuple[str, ...] = ()
        self.drift: list[tuple[float, DriftEvent]] = []
        self._contacts: list[tuple[float, Contact]] = []
        self._in_contact = False
        self._codes: dict[str | None, int] = {
            name: code for code, name in enumerate((None, FREE, UNKNOWN, NO_DATA))
        }
        self._waiting: list[tuple[float, str | None, Estimate, bool]] = []
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the trace)
        weakref.finalize(self, self._file.close)
        self._dtype = self._layout()

    @property
    def names(self) -> list[Any]:
        self._flush()
        return list(self._codes)

    def add(
        self,
        time: float,
        truth: str | None,
        estimate: Estimate,
        joints: tuple[str, ...],
        taught: bool = False,
    ) -> None:
        """`taught` says that a classifier gave the probabilities, not the label-free rule."""
        if joints != self.joints:
            self._change_joints(joints)
        self._waiting.append((time, truth, estimate, taught))
        if self.detailed and estimate.contact:
            self._note_contact(time, estimate.contact)
        self._in_contact = estimate.contact is not None
        if estimate.events:
            self.drift.extend((time, event) for event in estimate.events)
        if len(self._waiting) == _BLOCK:
            self._flush()

    def strongest_contact(self, start: float, end: float) -> Contact | None:
        """Of the alarms that peaked between these times, in a detailed trace with a URDF."""
        within = (contact for time, contact in self._contacts if start <= time <= end)
        return max(within, key=lambda contact: contact.newtons, default=None)

    def _note_contact(self, time: float, contact: Contact) -> None:
        if not self._in_contact:
            self._contacts.append((time, contact))
        elif contact.newtons > self._contacts[-1][1].newtons:
            self._contacts[-1] = time, contact

    def blocks(self) -> Iterator[Rows]:
        """All rows, a few at a time."""
        self._flush()
        size = _BLOCK * self._dtype.itemsize
        for offset in range(0, self._file.seek(0, 2), size):
            self._file.seek(offset)
            yield np.frombuffer(self._file.read(size), self._dtype)

    def rows(self) -> Rows:
        """All rows, mapped from the disk."""
        self._flush()
        if not self._file.seek(0, 2):
            return np.zeros(0, self._dtype)
        return np.asarray(np.memmap(self._file, self._dtype, mode="r"))

    def _layout(self) -> "np.dtype[Any]":
        per_joint = (len(self.joints),)
        fields: list[Any] = [("time", "f8"), ("truth", "u4"), ("label", "u4"), ("status", "u4")]
        fields += [("effort", "f8", per_joint)]
        if self.detailed:
            fields += [("residual", "f4", per_joint), ("alarm_level", "f4", per_joint)]
            fields += [("touch", "f8"), ("probabilities", "f4", (KEPT_CLASSES,)), ("taught", "?")]
            fields += [("contact_score", "f8"), ("collision_score", "f8")]
            fields += [("sensitivity_n", "f4"), ("payload_kg", "f4")]
        return np.dtype(fields)

    def _change_joints(self, joints: tuple[str, ...]) -> None:
        """The choice of joints can be revised at the start. Values of the old ones are dropped."""
        old = np.array(self.rows())
        self.joints = joints
        self._dtype = self._layout()
        new = np.zeros(len(old), self._dtype)
        for name in self._dtype.names or ():
            new[name] = np.nan if name in ("effort", "residual", "alarm_level") else old[name]
        self._file.seek(0)
        self._file.truncate()
        self._file.write(new.tobytes())

    def _flush(self) -> None:
        if self._waiting:
            self._file.seek(0, 2)
            self._file.write(self._pack().tobytes())
            self._waiting.clear()
        self._file.flush()

    def _pack(self) -> Rows:
        times, truths, estimates, taught = zip(*self._waiting, strict=True)
        codes = self._codes
        absent = np.full(len(self.joints), np.nan)
        rows = np.zeros(len(times), self._dtype)
        rows["time"] = times
        rows["truth"] = [codes.setdefault(truth, len(codes)) for truth in truths]
        rows["label"] = [codes.setdefault(e.label, len(codes)) for e in estimates]
        rows["status"] = [codes.setdefault(e.status, len(codes)) for e in estimates]
        rows["effort"] = [absent if e.effort is None else e.effort for e in estimates]
        if self.detailed:
            rows["residual"] = [absent if e.residual is None else e.residual for e in estimates]
            rows["alarm_level"] = [
                absent if e.alarm_level is None else e.alarm_level for e in estimates
            ]
            rows["touch"] = [1.0 - e.probabilities.get(FREE, 0.0) for e in estimates]
            rows["taught"] = taught
            rows["contact_score"] = [e.contact_score for e in estimates]
            rows["collision_score"] = [e.collision_score for e in estimates]
            for name in ("sensitivity_n", "payload_kg"):
                rows[name] = np.array([getattr(e, name) for e in estimates], float)
            known = dict.fromkeys((*self.classes, *estimates[-1].probabilities))
            self.classes = tuple(known)[:KEPT_CLASSES]
            for column, name in enumerate(self.classes):
                rows["probabilities"][:, column] = [
                    e.probabilities.get(name, 0.0) for e in estimates
                ]
        return rows
