"""What each column of a file of intervals means. A file that leaves it in doubt is refused."""

import re
from dataclasses import dataclass, replace
from math import isnan
from pathlib import Path

from ..estimator.errors import InputError
from .table import SECONDS, SEPARATORS, Table, find_table, is_remark, parse_number, split_unit

# Of several titles for one role, the earliest here is taken.
_ROLES = {
    "start": ("start", "begin", "onset", "from"),
    "end": ("end", "stop", "finish", "until", "to"),
    "duration": ("duration", "length"),
    "label": ("label", "labels", "class", "state", "type", "kind", "event", "name"),
}
_FILLERS = ("t", "time", "timestamp", "in")
_PER_SECOND = {
    **dict.fromkeys(SECONDS, 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e3),
    **dict.fromkeys(("us", "usec", "\N{MICRO SIGN}s", "microseconds"), 1e6),
    **dict.fromkeys(("ns", "nsec", "nanoseconds"), 1e9),
}
_OTHER_MEANING = re.compile(r"(?<![a-z])([mn]s(ec)?|(milli|micro|nano)s\w*|duration)(?![a-z])")


@dataclass(frozen=True)
class IntervalColumns:
    """Column indices, and how many of each time column's unit make a second."""

    table: Table
    start: int = 0
    end: int = 1
    label: int = 2
    per_second: tuple[float, float] = (1.0, 1.0)
    end_is_duration: bool = False

    def repeats_header(self, row: list[str]) -> bool:
        """As where files were joined."""
        header = self.table.header
        same = len(row) == len(header) and all(
            _parts(row[i]) == _parts(header[i]) for i in (self.start, self.end)
        )
        return same and _roles(row) is not None


def find_columns(path: Path, warnings: list[str]) -> IntervalColumns:
    """By the header, or without one as start, end and label in seconds."""
    expected = "start, end and label"
    try:
        # Split at its spaces, a title such as "Start and end of each event" is a header too.
        table = find_table(path, _is_first_row, expected, SEPARATORS.replace(" ", ""))
    except InputError:
        table = find_table(path, _is_first_row, expected, " ")
    roles = _roles(table.header)
    if roles is None:
        table = replace(table, header_line=table.header_line - 1)
        _check_titles(table, warnings)
        return IntervalColumns(table)
    place = f"{path}: line {table.header_line}"
    start, end = roles["start"], roles.get("end", roles.get("duration", 1))
    units = [_parts(table.header[column])[1] for column in (start, end)]
    for column, unit in zip((start, end), units, strict=True):
        title = table.header[column]
        if unit not in _PER_SECOND:
            raise InputError(f"{place}: column {title!r} must be in seconds, ms, us or ns")
        if not unit and any(_PER_SECOND.get(other, 1.0) != 1.0 for other in units):
            raise InputError(f"{place}: column {title!r} needs a unit, since the other has one")
    scales = _PER_SECOND[units[0]], _PER_SECOND[units[1]]
    return IntervalColumns(table, start, end, roles["label"], scales, "end" not in roles)


def _parts(title: str) -> tuple[str, str]:
    """The noun and unit of `start`, `Start time (ms)`, `t_start_ms` or `startMs`."""
    name, unit = split_unit(title.strip())
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = [word for word in re.findall(r"[^\W_]+", spaced) if word not in _FILLERS]
    if not 1 <= len(words) <= (1 if unit else 2):
        return "", ""
    return words[0], unit or "".join(words[1:])


def _roles(cells: list[str]) -> dict[str, int] | None:
    """The column of each role, or `None` if this is no header."""
    parts = [_parts(cell) for cell in cells]
    roles = {}
    for role, nouns in _ROLES.items():
        found = [
            (unit not in _PER_SECOND, nouns.index(noun), bool(unit), column)
            for column, (noun, unit) in enumerate(parts)
            if noun in nouns and not (role == "label" and unit and noun != "label")
        ]
        if found:
            roles[role] = min(found)[-1]
    if "start" not in roles or roles.keys().isdisjoint(("end", "duration")):
        return None
    if len(cells) == 3 and set(roles.values()) == {0, 1}:
        roles.setdefault("label", 2)
    return roles if "label" in roles else None


def _is_first_row(cells: list[str]) -> bool:
    """The header, or in a file without one the first interval."""
    if _roles(cells) is not None:
        return True
    try:
        times = [parse_number(cell, "," if "," in cell else ".") for cell in cells[:2]]
    except ValueError:
        return False
    sound = len(cells) >= 3 and not any(cells[3:]) and ";" not in cells[2]
    return sound and not any(map(isnan, times))


def _check_titles(table: Table, warnings: list[str]) -> None:
    """A row above the first interval may be a malformed one, or say that the columns differ."""
    for line, row in replace(table, header_line=0).rows(warnings):
        if line > table.header_line:
            return
        text = table.separator.join(row).strip(f"{table.separator} ")
        plain_title = not re.search(r"[\d,;|\t]", text) and table.separator not in text
        if _OTHER_MEANING.search(text.lower()) or not (plain_title or is_remark(row)):
            raise InputError(
                f"{table.path}: line {line}: {text[:80]!r} is neither an interval in seconds nor "
                "a known header; correct it, or put the header start,end,label below it"
            )
