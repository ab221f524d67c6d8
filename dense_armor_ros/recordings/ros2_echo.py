"""The output of `ros2 topic echo --csv` for a `JointState` topic.

It has no header. A row is the stamp, the frame, the names, and then the positions, velocities and
efforts, with one blank cell for an empty array (`message_to_csv` in rosidl_runtime_py).
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from math import nan

from ..estimator.sample import JointSample
from ..wire.reading import NANOSECONDS
from .recording import Labelled, warn_once
from .table import MalformedRows, Table, decimal_mark, is_name, is_remark, parse_number

_STAMP = re.compile(r"-?[0-9]{1,10},[0-9]{1,9}")
# The command prints these among the rows.
_LOST = "A message was lost"
_CHATTER = (_LOST, "total count", "WARNING:")


def is_echoed_row(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row]
    at = _stamp_at(cells)
    return at is not None and len(cells) > at + 4 and is_name(cells[at + 3])


class EchoRows:
    """Turns rows into samples. A malformed row becomes one that the intake will skip."""

    def __init__(self, table: Table, warnings: list[str]) -> None:
        self._table, self._warnings = table, warnings
        head = table.head(warnings)
        self._mark = decimal_mark(cell for _, row in head for cell in row if not is_name(cell))
        table.parse_head(head, self._sample)
        warnings.append(
            f"{table.path}: the output of ros2 topic echo --csv; taking the stamps, names, "
            "positions, velocities and efforts of a JointState, in the driver's units"
        )

    def read(self) -> Iterator[Labelled]:
        path = self._table.path
        malformed = MalformedRows(path, self._warnings)
        for line, row in self._table.rows(self._warnings):
            text = " ".join(row).strip()
            if text.startswith(_LOST):
                warn_once(self._warnings, f"{path}: ros2 topic echo lost messages; prefer a bag")
            if is_remark(row) or text.startswith(_CHATTER):
                continue
            try:
                yield self._sample(row), None
            except ValueError as error:
                malformed.add(line, error)
                yield JointSample(nan, (), ()), None
        malformed.sum_up()

    def _sample(self, row: list[str]) -> JointSample:
        """Raises `ValueError` saying what is wrong."""
        cells = [cell.strip() for cell in row]
        if (at := _stamp_at(cells)) is None:
            raise ValueError("no stamp in whole seconds and nanoseconds")
        names = list(takewhile(is_name, cells[at + 3 :]))
        rest, arrays = cells[at + 3 + len(names) :], []
        for _ in ("position", "velocity", "effort"):
            count = len(names) if any(rest[:1]) else 0
            values, rest = rest[:count], rest[count or 1 :]
            arrays.append([parse_number(cell, self._mark) for cell in values if cell])
            if len(arrays[-1]) < count:
                raise ValueError(f"too few numbers for {len(names)} joint names")
        if any(rest):
            raise ValueError(f"too many cells for {len(names)} joint names")
        position, velocity, effort = arrays
        stamp = (int(cells[at]) * NANOSECONDS + int(cells[at + 1])) / NANOSECONDS
        received = parse_number(cells[1], self._mark) / NANOSECONDS if at > 1 else 0.0
        return JointSample(
            stamp, names, effort, position or None, velocity or None, received or None
        )


def _stamp_at(cells: list[str]) -> int | None:
    """With `--include-message-info` it is not first, and the second cell is the time of receipt."""
    for at, frame in enumerate(cells[2:]):
        if (not frame or is_name(frame)) and _STAMP.fullmatch(f"{cells[at]},{cells[at + 1]}"):
            return at
    return None
