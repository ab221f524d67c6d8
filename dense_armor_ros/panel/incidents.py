"""The Incidents view of the estimator's folder. Threads read and draw, so that frames go on."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any

from ..estimator import InputError
from ..estimator.parameters.files import NODE_NAME
from ..incidents.folder import IncidentFolder
from ..incidents.grouping import group, name_of, named
from ..incidents.incident import Incident
from ..incidents.likeness import Likeness
from ..incidents.marks import known_classes, marked
from ..offline.incident_list import Groups, overview
from ..offline.report.drawing import plot_style
from ..offline.report.incident_page import incident_plot, joint_colours
from ..offline.wording import counted
from ..pages import render
from ..ros.remote import Remote

GROUPS_A_PAGE = MEMBERS_SHOWN = 10
_SIMILAR = 3


class Contents:
    """A folder at one moment."""

    def __init__(self, folder: IncidentFolder, version: object, before: "Contents | None") -> None:
        self.folder, self.version, self.warnings = folder, version, list[str]()
        self.incidents = folder.read(self.warnings)
        # To group a thousand takes seconds, so those that have at most a new mark stay as they are.
        rest = {replace(one, mark=""): one for one in self.incidents}
        begun = [
            list(filter(None, (rest.pop(replace(one, mark=""), None) for one in members)))
            for members in (before.groups if before else ())
        ]
        groups = [sorted(one, key=attrgetter("id")) for one in group(rest.values(), begun)]
        self.groups: Groups = sorted(groups, key=lambda one: one[-1].id, reverse=True)
        self.likeness = Likeness([folder])
        self.colours = joint_colours(self.incidents)


class Incidents:
    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._reader, self._painter = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._latest: Contents | None = None

    def close(self) -> None:
        for thread in (self._reader, self._painter):
            thread.shutdown(wait=False, cancel_futures=True)

    async def view(self, page: int) -> str:
        return await asyncio.wrap_future(self._reader.submit(self._view, page))

    async def mark(self, name: str, label: str, **flags: bool) -> str:
        return await asyncio.wrap_future(self._reader.submit(self._mark, name, label, **flags))

    async def plot(self, name: str) -> bytes | None:
        """Only of an incident that has been listed."""
        contents = self._latest
        if not contents or not (found := [one for one in contents.incidents if one.id == name]):
            return None
        colours = tuple(contents.colours.items())
        drawing = self._painter.submit(_plot, found[0], contents.folder.path, colours)
        return await asyncio.wrap_future(drawing)

    def _view(self, page: int) -> str:
        try:
            contents = self._contents()
        except InputError as error:
            return _problem(str(error))
        if not (contents.incidents or contents.warnings):
            return _problem("No incidents yet. Each alarm appears here a few seconds after it.")
        return _page(contents, self._classes(contents), page)

    def _mark(self, name: str, label: str, **flags: bool) -> str:
        contents = self._contents()
        if not (chosen := named(contents.groups).get(name)):
            raise InputError("that incident is no longer in the folder")
        changed = marked(chosen, label, self._classes(contents), **flags)
        for incident in changed:
            contents.folder.write_facts(incident)
        what = f"marked {changed[0].mark}" if changed[0].mark else "unmarked"
        return f"{counted(len(changed), 'incident')} {what}; teach the marks for it to take effect"

    def _classes(self, contents: Contents) -> tuple[str, ...]:
        summary = self._remote.last_summary or {}
        return tuple(known_classes(contents.incidents, summary.get("probabilities", ())))

    def _contents(self) -> Contents:
        if not (summary := self._remote.last_summary):
            raise InputError("The estimator has not said where its incidents are. Start it.")
        if not (path := summary["incidents"]):
            node = self._remote.resolve_topic_name(NODE_NAME)
            raise InputError(
                "No incidents are kept. Set incidents.folder in the estimator's parameter file, "
                f"or now: ros2 param set {node} incidents.folder ~/incidents"
            )
        try:
            with os.scandir(path) as entries:
                files = frozenset((one.name, one.inode()) for one in entries)
            version = path, files, os.stat(path).st_mtime_ns
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Run the panel on the estimator's computer, "
                "as the same user."
            ) from None
        if not (self._latest and self._latest.version == version):
            self._latest = Contents(IncidentFolder(path), version, self._latest)
        return self._latest


def _problem(text: str) -> str:
    return render("panel/incidents.html", problem=text, groups=(), page=0, has_older=False)


@lru_cache(maxsize=4)
def _page(contents: Contents, classes: tuple[str, ...], page: int) -> str:
    page = min(page, max(len(contents.groups) - 1, 0) // GROUPS_A_PAGE)
    groups = contents.groups[page * GROUPS_A_PAGE :]
    return render(
        "panel/incidents.html",
        problem="",
        overview=overview(contents.groups),
        warnings=contents.warnings,
        classes=classes,
        groups=[_group(contents, members) for members in groups[:GROUPS_A_PAGE]],
        page=page,
        has_older=len(groups) > GROUPS_A_PAGE,
    )


def _group(contents: Contents, members: list[Incident]) -> dict[str, Any]:
    marks, size = {one.mark for one in members}, len(members)
    entries = [_entry(contents, one) for one in members[::-1][:MEMBERS_SHOWN]]
    how_often = f"{size:,} times at the same place" if size > 1 else "once"
    return {
        "name": name_of(members),
        "title": f"{members[-1].kind}, {how_often}",
        "size": size,
        "entries": entries,
        "markable": entries[0]["markable"],
        "mark": members[0].mark if len(marks) == 1 else None,
        "any_marked": any(marks),
    }


def _entry(contents: Contents, incident: Incident) -> dict[str, Any]:
    return {
        "incident": incident,
        "when": _when(incident),
        "recorded": contents.folder.recording_of(incident).is_file(),
        "colours": {joint: contents.colours[joint] for joint in incident.joint_names},
        "markable": incident.harmless or not incident.expected,
        "similar": [
            {"incident": one.incident, "when": _when(one.incident)}
            for one in contents.likeness.nearest(incident.id, _SIMILAR)
        ],
    }


def _when(incident: Incident) -> str:
    return f"{datetime.fromisoformat(incident.when):%Y-%m-%d %H:%M:%S}"


@lru_cache(maxsize=64)
def _plot(incident: Incident, path: str, colours: tuple[tuple[str, str], ...]) -> bytes | None:
    with plot_style():
        return incident_plot(incident, IncidentFolder(path).recording_of(incident), dict(colours))
