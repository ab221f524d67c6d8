"""Tables whose columns are not named as ours: vendors' logs, and those that a user describes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..estimator.errors import InputError
from ..estimator.intake import MAX_JOINTS
from .columns import Columns, annotations
from .table import SECONDS, NoHeader, Table, find_table, is_name, split_unit

EXAMPLE = "time=t,time_unit=ms,effort=tau*,position=q*,velocity=dq*"
PER_SECOND = dict.fromkeys(SECONDS, 1.0) | {"ms": 1e3, "us": 1e6, "ns": 1e9}

_SIGNALS = ("effort", "position", "velocity")
_KEYS = ("time", "time_unit", *_SIGNALS, "joints")
_NUMBERS = re.compile(r"([1-9][0-9]{0,4})(?:-([1-9][0-9]{0,4}))?")


@dataclass(frozen=True)
class Layout:
    """Titles, in which `*` stands for the joint."""

    writer: str = ""
    time: str = "time"
    time_unit: str = ""
    """If empty, the one in the title, or else seconds."""
    effort: str = "*/effort"
    position: str = "*/position"
    velocity: str = "*/velocity"
    joints: str = ""
    """Names with spaces between them, or one in which `*` counts from 1."""
    effort_unit: str = ""


# RTDE_Python_Client_Library: rtde/csv_writer.py. The joints are those of ur_robot_driver.
_UR = Layout(
    *("Universal Robots' record.py", "timestamp", "s"),
    *("actual_current_*", "actual_q_*", "actual_qd_*"),
    "shoulder_pan_joint shoulder_lift_joint elbow_joint wrist_1_joint wrist_2_joint wrist_3_joint",
    "A",
)
# libfranka: logToCSV. A URDF's prefix, such as fr3_, is matched to these joints.
_FRANKA = Layout(
    *("libfranka", "time", "ms"),
    *("state.tau_J[*]", "state.q[*]", "state.dq[*]"),
    "joint1 joint2 joint3 joint4 joint5 joint6 joint7",
    "N m",
)
LAYOUTS = (
    _UR,
    replace(_UR, effort="actual_current_as_torque_*", effort_unit="N m"),
    _FRANKA,
    # Before libfranka 0.9.1.
    replace(_FRANKA, time="duration", effort="tau_J[*]", position="q[*]", velocity="dq[*]"),
)


def parse_columns(text: str, source: str) -> dict[str, str]:
    """The fields of a `Layout` that a user gave, such as in `EXAMPLE`."""
    given: dict[str, str] = {}
    for item in filter(str.strip, re.split(r"[,\n]", text)):
        key, _, value = (part.strip() for part in item.partition("="))
        if key.lower() not in _KEYS or key.lower() in given or not value:
            raise InputError(
                f"{source}: cannot use {item.strip()[:80]!r}; give each of {', '.join(_KEYS)} "
                f"at most once, as in '{EXAMPLE}'"
            )
        given[key.lower()] = value
    if not given:
        raise InputError(f"{source}: no column is named; give them as in '{EXAMPLE}'")
    if _is_numbered(given):
        spans = {key: _numbered(given[key]) for key in ("time", *_SIGNALS) if key in given}
        counts = {len(span) for key, span in spans.items() if key != "time"}
        if len(spans["time"]) != 1 or len(counts) > 1 or not 0 < counts.pop() <= MAX_JOINTS:
            raise InputError(
                f"{source}: number one time column, and 1 to {MAX_JOINTS} for each signal alike, "
                "as in time=1,effort=2-7,position=8-13"
            )
    return given


def known_layout(header: list[str]) -> Layout | None:
    """The first whose time and whose effort of joint 0 are in this header."""
    titles = {form.lower() for cell in header for form in (cell, split_unit(cell)[0])}
    for layout in LAYOUTS:
        if {layout.time, layout.effort.replace("*", "0").lower()} <= titles:
            return layout
    return None


def find_described(path: Path, given: Mapping[str, str]) -> Table:
    """The table with the columns that a user named. One of numbered columns needs no header."""
    if not _is_numbered(given):
        wanted = [repr(given[key]) for key in ("time", "effort") if key in given]
        expected = f"the columns {' and '.join(wanted)}" if wanted else "a time and efforts"
        return find_table(path, lambda row: _fits(_layout_of(row, given), row), expected)
    columns = [i for numbered in _by_number(given).values() for i in numbered.values()]

    def is_first(row: list[str]) -> bool:
        return len(row) > max(columns) and all(row[i] and not is_name(row[i]) for i in columns)

    try:
        first = find_table(path, is_first, "")
    except NoHeader:
        raise InputError(f"{path}: no row has numbers in all the columns that are named") from None
    header = [f"column {number}" for number, _ in enumerate(first.header, 1)]
    return Table(path, first.separator, header, first.header_line - 1)


def read_layout(table: Table, given: Mapping[str, str], warnings: list[str]) -> Columns:
    """The columns of a known or described table. A warning says what was taken."""
    layout = _layout_of(table.header, given)
    try:
        found = _by_number(given) if _is_numbered(given) else _by_title(table.header, layout, given)
        joints = _joint_names(layout.joints, list(found["effort"]))
        (time,) = found["time"].values()
        unit = (layout.time_unit or split_unit(table.header[time])[1] or "s").lower()
        if unit not in PER_SECOND:
            raise InputError(f"time_unit must be s, ms, us or ns, not {unit!r}")
        taken = [column for columns in found.values() for column in columns.values()]
        if twice := [column for column in taken if taken.count(column) > 1]:
            raise InputError(f"{table.header[twice[0]]!r} is named for two things")
    except InputError as error:
        raise InputError(f"{table.path}: {error}") from None

    units = {"time": unit, "effort": layout.effort_unit}
    units |= {"position": "rad", "velocity": "rad/s"} if layout.writer else {}
    parts = []
    for key, columns in found.items():
        titles = [table.header[column] for column in columns.values()]
        span = f"{titles[0]} to {titles[-1]}" if len(titles) > 1 else titles[0]
        parts.append(f"{key} from {span}" + (f" ({units[key]})" if units.get(key) else ""))
    source = f"a log of {layout.writer}; " if layout.writer else ""
    warnings.append(f"{table.path}: {source}taking {', '.join(parts)}, as {', '.join(joints)}")

    effort, position, velocity = (tuple(found.get(key, {}).values()) for key in _SIGNALS)
    return Columns(
        *(False, None, joints, time, (), effort, position, velocity),
        *annotations(table),
        per_second=PER_SECOND[unit],
    )


def _layout_of(header: list[str], given: Mapping[str, str]) -> Layout:
    """What the user gave, and the rest from the writer of such a header."""
    layout = known_layout(header) or Layout()
    # A writer's units hold only for its own columns.
    changed = [
        key for key in ("time", "effort") if given.get(key, "") not in ("", vars(layout)[key])
    ]
    return replace(layout, **{**{f"{key}_unit": "" for key in changed}, **given})


def _fits(layout: Layout, header: list[str]) -> bool:
    return bool(_matches(layout.time, header) and _matches(layout.effort, header))


def _matches(pattern: str, header: list[str]) -> list[tuple[str, int]]:
    """What `*` stands for in each title that fits, with its column. Numbers beat other text."""
    before, star, after = pattern.partition("*")
    title = re.compile(f"{re.escape(before)}({'.+' * len(star)}){re.escape(after)}", re.IGNORECASE)
    found = [
        (match[1], column)
        for column, cell in enumerate(header)
        if (match := title.fullmatch(split_unit(cell)[0]) or title.fullmatch(cell))
    ]
    numbered = [one for one in found if re.fullmatch("[0-9]{1,9}", one[0])]
    return sorted(numbered, key=lambda one: int(one[0])) or found


def _by_title(
    header: list[str], layout: Layout, given: Mapping[str, str]
) -> dict[str, dict[str, int]]:
    """For the time and each signal, the column of each joint."""
    found: dict[str, dict[str, int]] = {}
    for key in ("time", *_SIGNALS):
        pattern = vars(layout)[key]
        matches = _matches(pattern, header)
        if not matches and key not in given:
            continue
        names = [name for name, _ in matches]
        if len(names) > MAX_JOINTS and key == "effort":
            raise InputError(f"{pattern!r} fits over {MAX_JOINTS} columns")
        wanted = found.get("effort") or (names[:1] if key == "time" else names)
        for name in wanted:
            if (count := names.count(name)) != 1:
                fault = "appears twice" if count else "is missing"
                raise InputError(f"column {pattern.replace('*', name, 1)!r} {fault}")
        found[key] = {name: dict(matches)[name] for name in wanted}
    return found


def _is_numbered(given: Mapping[str, str]) -> bool:
    return all(_NUMBERS.fullmatch(given.get(key, "")) for key in ("time", "effort"))


def _numbered(text: str) -> range:
    match = _NUMBERS.fullmatch(text)
    return range(int(match[1]) - 1, int(match[2] or match[1])) if match else range(0)


def _by_number(given: Mapping[str, str]) -> dict[str, dict[str, int]]:
    return {
        key: {str(place): column for place, column in enumerate(_numbered(given[key]))}
        for key in ("time", *_SIGNALS)
        if key in given
    }


def _joint_names(joints: str, keys: list[str]) -> tuple[str, ...]:
    if not joints and not all(key.isdecimal() or not key for key in keys):
        return tuple(keys)
    names = (joints or "joint*").split()
    if len(names) == 1 and "*" in names[0]:
        names = [names[0].replace("*", str(number)) for number, _ in enumerate(keys, 1)]
    if not len(keys) == len(names) == len(set(names)):
        raise InputError(f"{len(keys)} effort columns need as many joint names, not {joints!r}")
    return tuple(names)
