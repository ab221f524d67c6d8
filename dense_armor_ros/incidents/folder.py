"""A folder of incidents: `ID.csv` for the recording, and `ID.json` for the facts."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..estimator import InputError
from ..estimator.atomic import replacing
from .incident import EXPECTED, Incident

_ID = rf"\d{{8}}-\d{{6}}-\d{{3}}(?:-[0-9a-f]{{4}})?(?:-{EXPECTED})?"
_OURS = re.compile(rf"({_ID})\.(?:csv|json)")
_UNFINISHED = re.compile(rf"\.{_ID}\..*\.partial")
_MAX_FACTS_BYTES = 1_000_000


def facts_beside(recording: Path) -> Path | None:
    """The facts of the incident that this file recorded, if it is one."""
    facts = recording.with_suffix(".json")
    return facts if _OURS.fullmatch(recording.name) and facts.is_file() else None


def read_facts(path: Path) -> Incident:
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_FACTS_BYTES)
        return replace(Incident.from_json(data), id=path.stem)
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from error
    except (ValueError, OverflowError, RecursionError, InputError) as error:
        raise InputError(f"{path}: not the facts of an incident: {error}") from error


class IncidentFolder:
    """Touches only files that are named as incidents are. Methods raise `InputError`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(os.path.expanduser(path))

    def recording_of(self, incident: Incident) -> Path:
        return self.path / f"{incident.id}.csv"

    def holds_incidents(self) -> bool:
        return self.path.is_dir() and any(map(_OURS.fullmatch, self._names()))

    def read(self, warnings: list[str]) -> list[Incident]:
        """Oldest first. One that cannot be read is left out, with a warning."""
        incidents = []
        for name in self._names():
            if _OURS.fullmatch(name) and name.endswith(".json"):
                try:
                    incidents.append(read_facts(self.path / name))
                except InputError as error:
                    warnings.append(str(error))
        return incidents

    def prepare(self) -> None:
        """Make the folder, and clear away what a kill left unfinished."""
        with self._turn():
            if not os.access(self.path, os.W_OK):
                raise InputError(f"{self.path}: cannot keep incidents: the folder is read-only")
            for name in filter(_UNFINISHED.fullmatch, self._names()):
                (self.path / name).unlink(missing_ok=True)

    def add(self, incident: Incident, recording: bytes, max_mb: float) -> None:
        """Older incidents make room only once this one is on disk, so a failure loses none."""
        room = round(max_mb * 1e6)
        if (size := len(recording) + len(incident.to_json())) > room:
            raise InputError(f"an incident takes {size / 1e6:.2f} MB; raise incidents.max_mb")
        self.prepare()
        with self._turn():
            if recording:
                # The facts appear just before the recording, which nothing could list without them.
                with replacing(self.recording_of(incident)) as file:
                    file.write(recording)
                    file.flush()
                    os.fsync(file.fileno())
                    self._write_facts(incident)
            else:
                self._write_facts(incident)
            self._prune(room, incident)

    def write_facts(self, incident: Incident) -> None:
        with self._turn():
            self._write_facts(incident)

    def complete(self, incident: Incident) -> None:
        """Give an incident that was written while it lasted its end, and keep its mark."""
        with self._turn():
            if facts := facts_beside(self.recording_of(incident)):
                self._write_facts(replace(incident, mark=read_facts(facts).mark))

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Those who share a folder change it one at a time. A kill gives the lock back."""
        import fcntl  # Only here, so that recordings can be read where it is missing.

        try:
            self.path.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                with suppress(OSError):  # Some network file systems lock no folders.
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                yield
            finally:
                os.close(descriptor)
        except OSError as error:
            raise InputError(f"{self.path}: cannot keep incidents: {error.strerror}") from error

    def _write_facts(self, incident: Incident) -> None:
        with replacing(self.path / f"{incident.id}.json", "w", encoding="utf-8") as file:
            file.write(incident.to_json())

    def _prune(self, room: int, newest: Incident) -> None:
        sizes: Counter[str] = Counter()
        for match in filter(None, map(_OURS.fullmatch, self._names())):
            sizes[match[1]] += (self.path / match[0]).stat().st_size
        total = sum(sizes.values())
        # The newest is known, rather than taken from the names, since a clock can be set back.
        order = sorted(sizes, key=lambda n: (not n.endswith(EXPECTED), n == newest.id, n))
        # A mark can only be taken away while its incident is kept, so those go last.
        spared: list[str] = []
        for name in chain(order, spared):
            if total <= room:
                break
            if name not in spared and (self._is_marked(name) or name == order[-1]):
                spared.append(name)
                continue
            for suffix in ("csv", "json"):
                (self.path / f"{name}.{suffix}").unlink(missing_ok=True)
            total -= sizes[name]

    def _is_marked(self, name: str) -> bool:
        try:
            return bool(read_facts(self.path / f"{name}.json").mark)
        except InputError:
            return False

    def _names(self) -> list[str]:
        try:
            return sorted(os.listdir(self.path))
        except OSError as error:
            raise InputError(f"{self.path}: cannot read the folder: {error.strerror}") from error
