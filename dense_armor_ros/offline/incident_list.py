"""Incidents in words, for the terminal and for their page."""

from collections import Counter
from collections.abc import Sequence

from ..incidents.grouping import name_of
from ..incidents.incident import Incident
from ..incidents.likeness import Match
from .tables import Table
from .wording import counted

Groups = Sequence[list[Incident]]


def overview(groups: Groups) -> str:
    incidents = sorted((one for members in groups for one in members), key=lambda one: one.id)
    if not incidents:
        return "No incidents."
    kinds = Counter(one.kind for one in incidents)
    recurring = [members for members in groups if len(members) > 1]
    text = (
        f"{counted(len(incidents), 'incident')} from {incidents[0].when} to {incidents[-1].when}: "
        f"{', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())}."
    )
    if not recurring:
        return f"{text} None recurs at the same place."
    count = sum(map(len, recurring))
    return f"{text} {count:,} of them recur, at {counted(len(recurring), 'place')}."


def sections(groups: Groups) -> list[tuple[str, list[Incident]]]:
    """A title for each group, and one for all that stand alone. What stopped the cell is first."""
    titled = [(_title(members), members) for members in groups if len(members) > 1]
    alone = [members[0] for members in groups if len(members) == 1]
    titled += [(f"Once only: {len(alone):,}", alone)] if alone else []
    return sorted(titled, key=lambda section: all(one.expected for one in section[1]))


def incident_table(incidents: Sequence[Incident]) -> Table:
    header = ("Id", "When", "What", "Lasted", "How hard", "Where", "Marked")
    rows = [
        (one.id, one.when, one.kind, one.how_long(), one.how_hard(), one.where(), one.mark)
        for one in incidents
    ]
    return Table(header, rows, text_columns=len(header))


def match_table(matches: Sequence[Match], with_folders: bool) -> Table:
    table = incident_table([one.incident for one in matches])
    header = ("Distance", *table.header, *["Folder"] * with_folders)
    rows = [
        (f"{one.distance:.2f}", *row, *[str(one.folder.path)] * with_folders)
        for one, row in zip(matches, table.rows, strict=True)
    ]
    return Table(header, rows, text_columns=len(header))


def _title(members: list[Incident]) -> str:
    first = members[0]
    pose = ", ".join(f"{angle:.2f}" for angle in first.position)
    holding = ", holding something" if first.payload else ""
    return f"{name_of(members)}: {len(members):,} times near the pose ({pose}){holding}"
