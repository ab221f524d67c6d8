"""List the alarms that the node kept in incidents.folder, and group those that recur.

To be rid of a false alarm, mark it or its group, and add it to the model:
  dense-armor-ros incidents FOLDER --label ID=free
  dense-armor-ros train FOLDER --model arm.npz -o arm.npz
"""

import argparse
import json
from dataclasses import asdict

from ..estimator import InputError
from ..incidents.folder import IncidentFolder
from ..incidents.grouping import group, name_of, named
from ..incidents.incident import NEAREST, Incident
from ..incidents.likeness import Likeness
from ..incidents.marks import NewClass, Unconfirmed, known_classes, marked
from ..offline.incident_list import Groups, incident_table, match_table, overview, sections
from ..offline.tables import printable, wrapped
from ..offline.wording import counted
from . import options

_MOST_ALIKE = 10
_WAYS_ON: dict[type, str] = {
    NewClass: "; if you mean that, add --new-class",
    Unconfirmed: "; if nothing touched the robot, add --confirm",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="the node's incidents.folder")
    parser.add_argument("more", nargs="*", metavar="FOLDER", help="with --like, further folders")
    parser.add_argument("--like", metavar="ID", help="list the incidents most like this one")
    parser.add_argument("--report", metavar="OUT.html", help="write a page with a plot of each")
    parser.add_argument(
        "--label",
        action="append",
        default=[],
        metavar="ID=LABEL",
        help="mark an incident or a group for train; ID= takes the mark away; repeatable",
    )
    parser.add_argument("--new-class", action="store_true", help="a mark may name a new class")
    parser.add_argument(
        "--confirm", action="store_true", help="mark free even an alarm that was probably real"
    )
    parser.add_argument("--json", action="store_true", help="print the facts as JSON")


def run(args: argparse.Namespace) -> int:
    if args.like:
        return _list_alike(args)
    if args.more:
        raise InputError("several folders are only for --like")
    folder, warnings = IncidentFolder(args.folder), list[str]()
    incidents = folder.read(warnings)
    options.warn(warnings)
    if args.report:
        options.require_report_libraries()
        options.check_outputs([args.report], [args.folder])
    groups = group(incidents)
    changed = _marked(args, groups)
    for incident in changed.values():
        folder.write_facts(incident)
    groups = [[changed.get(one.id, one) for one in members] for members in groups]
    if args.report:
        from ..offline.report.incident_page import write_incident_page

        write_incident_page(args.report, folder, groups)

    if args.json:
        print(json.dumps(_as_json(groups), indent=2))
        return 0
    print(wrapped(overview(groups)))
    for title, members in sections(groups):
        print(f"\n{printable(title)}\n{incident_table(members)}")
    if changed:
        print(f"\nMarked {counted(len(changed), 'incident')}; train with --model learns the marks.")
    if args.report:
        print(f"\nWrote {printable(args.report)}.")
    return 0


def _list_alike(args: argparse.Namespace) -> int:
    if args.label or args.report:
        raise InputError("--like only lists; give --label and --report without it")
    likeness = Likeness([IncidentFolder(path) for path in (args.folder, *args.more)])
    matches = likeness.nearest(args.like, _MOST_ALIKE)
    # The nearest with a mark belong to the answer, however many others are nearer.
    marks = likeness.nearest(args.like, NEAREST, marked_only=True)
    matches += [one for one in marks if one not in matches]
    if args.json:
        found = [
            {"distance": one.distance, "folder": str(one.folder.path), **asdict(one.incident)}
            for one in matches
        ]
        print(json.dumps({"id": args.like, "like": found}, indent=2))
    elif matches:
        print(match_table(matches, bool(args.more)))
    else:
        print("Nothing can be compared: that takes two recordings with the same joints' residuals.")
    return 0


def _marked(args: argparse.Namespace, groups: Groups) -> dict[str, Incident]:
    """The incidents that get a new mark, by id. All are checked before any is written."""
    names = named(groups)
    known = known_classes(one for members in groups for one in members)
    changed: dict[str, Incident] = {}
    for assignment in args.label:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        place = f"--label {assignment!r}"
        if not equals:
            raise InputError(f"{place}: give ID=LABEL, such as {name}=free")
        if name not in names:
            raise InputError(
                f"{place}: no incident or group has this id; list them without --label"
            )
        try:
            found = marked(
                names[name], text, known, new_class=args.new_class, confirmed=args.confirm
            )
        except InputError as error:
            raise InputError(f"{place}: {error}{_WAYS_ON.get(type(error), '')}") from error
        changed |= {one.id: one for one in found}
        known = known_classes(found, known)
    return changed


def _as_json(groups: Groups) -> dict[str, object]:
    recurring = {name_of(members): members for members in groups if len(members) > 1}
    incidents = sorted((one for members in groups for one in members), key=lambda one: one.id)
    return {
        "incidents": [asdict(one) for one in incidents],
        "groups": {name: [one.id for one in members] for name, members in recurring.items()},
    }
