"""What the estimator saw and said over one recording, kept on disk so that memory stays flat."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from ..estimator import Contact, DriftEvent, Estimate
from ..estimator.labels import FREE, NO_DATA, UNKNOWN, WARMING_UP
from ..estimator.sample import Episode
from .answers import Columns
from .spool import Rows, Spool

KEPT_CLASSES = 8
"""A detailed trace holds the probabilities of this many classes, which is all a plot can show."""
_URDF_FIELDS = "sensitivity_n", "payload_kg", "payload_std_kg"

# Codes of the names that every trace has.
UNLABELLED_CODE, FREE_CODE, UNKNOWN_CODE, NO_DATA_CODE, WARMING_UP_CODE = range(5)


class Trace:
    """Rows of `time`, `truth`, `label`, `status`, `effort` and, if it is detailed, the rest.

    They are added in order of time. Labels and statuses are stored as indices into `names`.
    """

    def __init__(self, detailed: bool = False) -> None:
        self.detailed = detailed
        self.joints: tuple[str, ...] = ()
        self.classes: tuple[str, ...] = ()
        self.drift: list[tuple[float, DriftEvent]] = []
        self._episodes: dict[float, tuple[float, Episode]] = {}
        """Those with a contact, by their start on the input's clock, with their last row's."""
        self._codes: dict[str | None, int] = {
            name: code for code, name in enumerate((None, FREE, UNKNOWN, NO_DATA, WARMING_UP))
        }
        self._spool = Spool(self._layout())

    @property
    def names(self) -> list[Any]:
        return list(self._codes)

    def extend(
        self,
        columns: Columns,
        joints: tuple[str, ...],
        estimates: Sequence[Estimate] = (),
        taught: bool = False,
    ) -> None:
        """A detailed trace also needs the `estimates` behind the columns, and whether a `taught`
        classifier gave their probabilities rather than the label-free rule."""
        if joints != self.joints:
            self._change_joints(joints)
        self._spool.extend(self._pack(columns, estimates, taught))
        if self.detailed:
            for time, estimate in zip(columns.times, estimates, strict=True):
                if (episode := estimate.episode) and episode.contact and episode.end is None:
                    self._episodes[episode.start] = time, episode

    def strongest_contact(self, start: float, end: float) -> Contact | None:
        """Of the alarms that ended between these rows' times, in a detailed trace with a URDF."""
        within = [one for time, one in self._episodes.values() if start <= time <= end]
        return max(within, key=lambda one: one.peak_score).contact if within else None

    def blocks(self) -> Iterator[Rows]:
        """All rows, a few at a time."""
        return self._spool.blocks()

    def rows(self) -> Rows:
        """All rows, mapped from the disk."""
        return self._spool.mapped()

    def decoded(self, codes: Rows) -> list[Any]:
        """The names in a column of labels or statuses."""
        return np.array(self.names, object)[codes].tolist()

    def _layout(self) -> "np.dtype[Any]":
        per_joint = (len(self.joints),)
        fields: list[Any] = [("time", "f8"), ("truth", "u4"), ("label", "u4"), ("status", "u4")]
        fields += [("effort", "f8", per_joint), ("held_score", "f8"), ("judged", "?")]
        if self.detailed:
            fields += [("residual", "f4", per_joint), ("alarm_level", "f4", per_joint)]
            fields += [("touch", "f8"), ("probabilities", "f4", (KEPT_CLASSES,)), ("taught", "?")]
            fields += [("contact_score", "f8"), ("collision_score", "f8")]
            fields += [(name, "f4") for name in _URDF_FIELDS]
        return np.dtype(fields)

    def _change_joints(self, joints: tuple[str, ...]) -> None:
        """The choice of joints can be revised at the start. Values of the old ones are dropped."""
        self.joints = joints
        earlier, self._spool = self._spool, Spool(self._layout())
        for old in earlier.blocks():
            new = np.zeros(len(old), self._spool.dtype)
            for name in new.dtype.names or ():
                new[name] = np.nan if name in ("effort", "residual", "alarm_level") else old[name]
            self._spool.extend(new)

    def _encoded(self, names: Sequence[str | None]) -> Rows:
        runs = [(name, len(list(alike))) for name, alike in groupby(names)]
        codes = [self._codes.setdefault(name, len(self._codes)) for name, _ in runs]
        return np.repeat(codes, [length for _, length in runs])

    def _pack(self, columns: Columns, estimates: Sequence[Estimate], taught: bool) -> Rows:
        rows = np.zeros(len(columns.times), self._spool.dtype)
        rows["time"] = columns.times
        rows["truth"] = self._encoded(columns.truths)
        rows["label"] = self._encoded(columns.labels)
        rows["status"] = self._encoded(columns.statuses)
        rows["effort"] = columns.efforts
        rows["held_score"] = columns.held_scores
        unjudged = np.isin(rows["status"], (NO_DATA_CODE, WARMING_UP_CODE))
        rows["judged"] = ~unjudged & (rows["label"] != UNKNOWN_CODE)
        if self.detailed:
            absent = np.full(len(self.joints), np.nan)
            rows["residual"] = [absent if e.residual is None else e.residual for e in estimates]
            rows["alarm_level"] = [
                absent if e.alarm_level is None else e.alarm_level for e in estimates
            ]
            rows["touch"] = [1.0 - e.probabilities.get(FREE, 0.0) for e in estimates]
            rows["taught"] = taught
            rows["contact_score"] = [e.contact_score for e in estimates]
            rows["collision_score"] = [e.collision_score for e in estimates]
            for name in _URDF_FIELDS:
                rows[name] = np.array([getattr(e, name) for e in estimates], float)
            known = dict.fromkeys((*self.classes, *estimates[-1].probabilities))
            self.classes = tuple(known)[:KEPT_CLASSES]
            for column, name in enumerate(self.classes):
                rows["probabilities"][:, column] = [
                    e.probabilities.get(name, 0.0) for e in estimates
                ]
        return rows
