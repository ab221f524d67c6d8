"""Which past incidents look like this one, by a metric that is learned from their marks."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..estimator import InputError
from ..estimator.labels import CONTACT
from ..estimator.parameters import resolve_parameters
from ..estimator.sample import Array
from ..estimator.teaching.event_examples import MARKED, Example
from ..estimator.teaching.event_model import EventModel, fit
from ..estimator.teaching.trace import Trace
from ..estimator.teaching.work import finished
from .columns import Columns
from .folder import IncidentFolder
from .incident import Incident


class Match(NamedTuple):
    incident: Incident
    folder: IncidentFolder
    distance: float


class _Arm(NamedTuple):
    """The incidents that have the same joints."""

    members: list[tuple[Incident, IncidentFolder]]
    model: EventModel
    descriptors: Array


class Likeness:
    """Without marks of two classes the distance is the plain one."""

    def __init__(self, folders: Sequence[IncidentFolder]) -> None:
        self._found = {one.id: (one, folder) for folder in folders for one in folder.read([])}
        self._arms: dict[tuple[str, ...], _Arm | None] = {}

    def nearest(self, id: str, count: int = 5, marked_only: bool = False) -> list[Match]:
        """Nearest first. Empty if the incident's recording is missing or has no residual."""
        if id not in self._found:
            raise InputError(f"no incident has the id {id!r}")
        joints = _joints(self._found[id][0])
        if joints not in self._arms:
            self._arms[joints] = self._arm(joints)
        arm = self._arms[joints]
        ids = [one.id for one, _ in arm.members] if arm else []
        if not (arm and id in ids):
            return []
        distances = arm.model.distances(arm.descriptors[ids.index(id)], arm.descriptors)
        matches = (Match(*one, d) for one, d in zip(arm.members, distances.tolist(), strict=True))
        others = sorted((one for one in matches if one.incident.id != id), key=itemgetter(2))
        return [one for one in others if one.incident.mark or not marked_only][:count]

    def _arm(self, joints: tuple[str, ...]) -> _Arm | None:
        members, examples = [], []
        for _, (one, folder) in sorted(self._found.items()):
            if _joints(one) == joints and one.residual:
                path = folder.recording_of(one)
                with suppress(InputError, OSError):
                    trace = _trace(path, path.stat().st_mtime_ns, one)
                    examples.append(Example(one.mark or CONTACT, trace, one.id, MARKED))
                    members.append((one, folder))
        if not members:
            return None
        marked = [example for example, (one, _) in zip(examples, members, strict=True) if one.mark]
        model = finished(fit(marked or examples, resolve_parameters()))
        return _Arm(members, model, np.array([model.descriptor(one.trace) for one in examples]))


def _joints(incident: Incident) -> tuple[str, ...]:
    """A driver's order may change between runs."""
    return tuple(sorted(incident.joint_names))


@lru_cache(maxsize=4096)
def _trace(path: Path, written_ns: int, incident: Incident) -> Trace:
    return Columns(path).trace(incident, _joints(incident))
