"""The output of ROS 1's `rostopic echo -p` for a `JointState` topic.

The header describes the first message only. Each row has the cells of its own message: the names,
then the positions, velocities and efforts, with nothing for an empty array.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import nan

from ..estimator.errors import InputError
from ..estimator.labels import canonical
from ..estimator.sample import JointSample
from .labelling import LabelReader
from .recording import Labelled, warn_once
from .table import MalformedRows, Table, decimal_mark, is_name, is_remark, parse_number

_ITEM = re.compile(r"field\.(name|position|velocity|effort)(\d+)")
_ARRAYS = ("effort", "position", "velocity")

_Content = tuple[Sequence[str], list[float], list[float], list[float]]
"""Names, efforts, positions and velocities."""


def is_rostopic_header(row: list[str]) -> bool:
    """Whether this is the header of such an export, of any message type."""
    titles = [cell.lower() for cell in row]
    return "%time" in titles and any(title.startswith("field") for title in titles)


class RostopicRows:
    """Turns rows into samples. A malformed row becomes one that the intake will skip."""

    def __init__(self, table: Table, own_labels: bool, warnings: list[str]) -> None:
        self._table, self._warnings = table, warnings
        titles = [cell.lower() for cell in table.header]
        place = f"{table.path}: line {table.header_line}"
        index = {title: column for column, title in enumerate(titles)}
        self._columns: dict[str, list[int]] = {array: [] for array in ("name", *_ARRAYS)}
        for item in sorted(filter(None, map(_ITEM.fullmatch, titles)), key=lambda m: int(m[2])):
            if titles.index(item[0]) != index[item[0]]:
                raise InputError(f"{place}: column {item[0]!r} appears twice")
            self._columns[item[1]].append(index[item[0]])
        if not self._columns["name"]:
            raise InputError(
                f"{place}: no field.name0 column; export all of a JointState topic, without "
                "--nostr or --noarr"
            )
        self._time = index["%time"]
        self._stamp = index.get("field.header.stamp", self._time)
        self.label = index.get("label", index.get("labels")) if own_labels else None
        self._payload = index.get("payload")
        # A longer message runs past the header, unless columns were added there by hand.
        last = max(column for columns in self._columns.values() for column in columns)
        self._end = last + 1 if any(titles[last + 1 :]) else None

        head = table.head(warnings)
        first = self._columns["name"][0]
        self._mark = decimal_mark(
            cell for _, row in head for cell in row[first : self._end] if not is_name(cell)
        )
        table.parse_head(head, self._sample)

    def read(self) -> Iterator[Labelled]:
        labels, malformed = LabelReader(), MalformedRows(self._table.path, self._warnings)
        for line, row in self._table.rows(self._warnings):
            if is_remark(row) or is_rostopic_header(row):
                continue
            try:
                sample = self._sample(row)
            except ValueError as error:
                malformed.add(line, error)
                yield JointSample(nan, (), ()), None
                continue
            text = _cell(row, self.label)
            yield sample, labels.read(text, f"{self._table.path}: line {line}") if text else None
        malformed.sum_up()

    def _sample(self, row: list[str]) -> JointSample:
        """Raises `ValueError` saying what is wrong."""
        receipt, stamp = _seconds(_cell(row, self._time)), _seconds(_cell(row, self._stamp))
        names, effort, position, velocity = self._as_titled(row) or self._by_count(row)
        payload = None if self._payload is None else canonical(_cell(row, self._payload))
        return JointSample(
            stamp, names, effort, position or None, velocity or None, receipt, payload
        )

    def _as_titled(self, row: list[str]) -> _Content | None:
        """`None` for a message of another shape than the first."""
        columns = self._columns
        last = max(column[-1] for column in columns.values() if column)
        if len(row) <= last or self._end is None and any(map(str.strip, row[last + 1 :])):
            return None
        names = [row[i].strip() for i in columns["name"]]
        # Joints may be named by numbers, but a mixture is a shorter message, padded with blanks.
        if not all(names) or len(set(map(is_name, names))) > 1:
            return None
        try:
            effort, position, velocity = (
                [parse_number(row[i], self._mark) for i in columns[array]] for array in _ARRAYS
            )
        except ValueError:
            if self._is_full_message(row):
                return None
            raise
        return names, effort, position, velocity

    def _split(self, row: list[str]) -> tuple[list[str], list[str]]:
        """The names, and the cells after them."""
        cells = [cell.strip() for cell in row[self._columns["name"][0] : self._end]]
        while cells and not cells[-1]:
            cells.pop()
        names = list(takewhile(is_name, cells))
        return names, cells[len(names) :]

    def _is_full_message(self, row: list[str]) -> bool:
        names, cells = self._split(row)
        return len(cells) == len(_ARRAYS) * len(names)

    def _by_count(self, row: list[str]) -> _Content:
        names, cells = self._split(row)
        count = len(names)
        values = [parse_number(cell, self._mark) for cell in cells]
        if not count or len(values) not in (0, count, 2 * count, 3 * count):
            raise ValueError(f"{len(values)} numbers do not fit {count} joint names")
        if len(values) == 3 * count:
            return names, values[2 * count :], values[:count], values[count : 2 * count]
        warn_once(
            self._warnings,
            f"{self._table.path}: some rows differ from the header and lack an array, so their "
            "efforts cannot be told; if they are the arm's, read the bag instead",
        )
        return names, [], [], []


def _cell(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def _seconds(cell: str) -> float:
    # A spreadsheet's 1.7E+18 has lost the digits that matter, and a decimal may be in seconds.
    if not re.fullmatch(r"-?[0-9]{1,20}", cell):
        raise ValueError(
            f"the time {cell[:40]!r} is not in whole nanoseconds, as rostopic wrote it; a "
            "spreadsheet may have rounded it"
        )
    return int(cell) / 10**9
