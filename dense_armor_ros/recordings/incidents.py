"""Incidents as recordings: a folder of them, and the labels that their marks give."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..estimator.errors import InputError
from ..incidents.folder import IncidentFolder, facts_beside, read_facts
from .recording import Labelled, Recording


def recordings_in(path: str, warnings: list[str]) -> list[str]:
    """The recordings in a folder of incidents. Any other path stands for itself."""
    folder = IncidentFolder(path)
    if not folder.holds_incidents():
        return [path]
    found = [str(one) for one in map(folder.recording_of, folder.read(warnings)) if one.is_file()]
    if not found:
        raise InputError("; ".join([f"{path}: no incident in it is whole", *warnings[:1]]))
    return found


def is_incident(path: Path) -> bool:
    return facts_beside(path) is not None


def with_mark(recording: Recording) -> Recording:
    """An incident's mark labels its alarm, and nothing else: a neighbouring one may be real."""
    facts = facts_beside(recording.path)
    incident = facts and read_facts(facts)
    if not (incident and incident.mark):
        return recording
    start, end, mark = incident.start, incident.end or math.inf, incident.mark

    def read() -> Iterator[Labelled]:
        for sample, label in recording:
            yield sample, mark if start <= sample.time < end else label

    return replace(recording, read=read, labelled=True)


def without_mark(recording: Recording) -> Recording:
    """An incident's samples alone, for a fit that no mark may be part of."""
    return replace(recording, read=lambda: ((one, None) for one, _ in recording), labelled=False)
