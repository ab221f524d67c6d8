"""CSV recordings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, pairwise
from math import isnan, nan
from pathlib import Path

from ..estimator.errors import InputError
from ..estimator.intake.clock import MAX_TIME_S
from ..estimator.labels import canonical
from ..estimator.sample import JointSample
from ..estimator.text import from_cell
from ..wire.reading import sample_with
from .columns import Columns, is_half_a_header, is_header, read_columns
from .labelling import LabelReader
from .layouts import EXAMPLE, find_described, known_layout, parse_columns, read_layout
from .plain_lines import DECIMAL_COMMA, PlainLines
from .recording import Labelled, Recording
from .ros2_echo import EchoRows, is_echoed_row
from .rostopic import RostopicRows, is_rostopic_header
from .table import (
    NOT_AVAILABLE,
    MalformedRows,
    NoHeader,
    Table,
    decimal_mark,
    find_table,
    is_remark,
    parse_number,
    read_text,
)

COLUMNS_FILE = "columns.txt"

_UNLIKELY_STEP_S = 1.0
_OTHER_UNIT = "convert it, or give its unit, as in --columns time_unit=ms"
_TRUTHS = dict.fromkeys(("1", "true", "yes"), 1) | dict.fromkeys(
    ("0", "false", "no", *NOT_AVAILABLE), 0
)


def open_csv(path: Path, topic: str | None, own_labels: bool, named: str | None) -> Recording:
    """Check the header and the first rows now; the rest is checked as it is read.

    `named` describes the columns. So does `COLUMNS_FILE`, for the unknown tables in its folder.
    """
    if named is not None:
        return _open_described(path, own_labels, named, "--columns")
    try:
        return _open_known(path, topic, own_labels)
    except NoHeader as error:
        if (beside := path.with_name(COLUMNS_FILE)).is_file():
            return _open_described(path, own_labels, read_text(beside), str(beside))
        raise InputError(
            f"{error}. Name this table's columns, with * for the joint, as in --columns "
            f"'{EXAMPLE}', or by number, as in time=1,effort=2-7. To do so once for the whole "
            f"folder, put that text in {beside}"
        ) from None


def _open_known(path: Path, topic: str | None, own_labels: bool) -> Recording:
    warnings: list[str] = []
    expected = "a time column and <joint>/effort columns"
    try:
        table = find_table(path, _is_known_header, expected)
    except NoHeader:
        table = find_table(path, lambda row: is_half_a_header(row) or is_echoed_row(row), expected)
        if is_echoed_row(table.header):
            echo = EchoRows(replace(table, header_line=table.header_line - 1), warnings)
            return Recording(path, echo.read, warnings=warnings)
    if is_rostopic_header(table.header):
        export = RostopicRows(table, own_labels, warnings)
        labelled = export.label is not None and any(label for _, label in export.read())
        return Recording(path, export.read, None, None, labelled, warnings)
    if known_layout(table.header) and not is_header(table.header):
        return _recording(table, read_layout(table, {}, warnings), own_labels, warnings)
    return _recording(table, read_columns(table, topic, warnings), own_labels, warnings)


def _is_known_header(row: list[str]) -> bool:
    return is_header(row) or is_rostopic_header(row) or known_layout(row) is not None


def _open_described(path: Path, own_labels: bool, text: str, source: str) -> Recording:
    warnings: list[str] = []
    given = parse_columns(text, source)
    table = find_described(path, given)
    return _recording(table, read_layout(table, given, warnings), own_labels, warnings)


def _recording(table: Table, columns: Columns, own_labels: bool, warnings: list[str]) -> Recording:
    if not own_labels:
        columns = replace(columns, label=None)
    rows = _Rows(table, columns, warnings)
    rows.probe()
    labelled = columns.label is not None and any(label for _, label in rows.read())
    return Recording(table.path, rows.read, columns.topic, None, labelled, warnings)


class _Rows:
    """Turns rows into samples. A malformed row becomes one that the intake will skip."""

    def __init__(self, table: Table, columns: Columns, warnings: list[str]) -> None:
        self._table, self._columns, self._warnings = table, columns, warnings
        wanted = [columns.time], columns.effort, columns.position, columns.velocity, columns.stamp
        # An absent column is read from one extra cell, past the end of the row.
        self._groups = [[len(table.header) if i is None else i for i in one] for one in wanted]
        self._numeric = list(chain.from_iterable(self._groups))
        self._mark = "."

    def probe(self) -> None:
        """Learn the decimal mark, and refuse a file whose first rows are all wrong."""
        path, width = self._table.path, len(self._table.header)
        head = self._table.head(self._warnings)
        self._mark = decimal_mark(
            row[i] for _, row in head for i in self._numeric if i < min(len(row), width)
        )
        parsed = self._table.parse_head(head, self._parse)
        times = [values[0] / self._columns.per_second for values in parsed]
        if not any(abs(time) < MAX_TIME_S for time in times):
            raise InputError(
                f"{path}: line {head[0][0]}: the time {times[0]:.6g} is not in seconds; "
                f"{_OTHER_UNIT}"
            )
        steps = [later - earlier for earlier, later in pairwise(times)]
        if steps and min(steps) >= _UNLIKELY_STEP_S:
            self._warnings.append(
                f"{path}: the first rows are {min(steps):g} s or more apart; if the time is in "
                f"milliseconds or counts the rows, {_OTHER_UNIT}"
            )

    def read(self) -> Iterator[Labelled]:
        table, columns, joints = self._table, self._columns, self._columns.joints
        width = len(table.header)
        plain = PlainLines(table.separator, self._mark, width, self._groups)
        labels, malformed = LabelReader(), MalformedRows(self._table.path, self._warnings)
        last_text, label = "", None
        lines = table.lines(self._warnings)
        for line, text in lines:
            if parsed := plain.read(text):
                groups, row = parsed
            else:
                row = table.cells(line, text, lines)
                try:
                    floats = self._as_floats(row)
                    values = floats or self._parse(row)
                except ValueError as error:
                    if self._has_numbers(row):
                        malformed.add(line, error)
                        yield JointSample(self._time(row), joints, [nan] * len(joints)), None
                    continue
                if not floats and all(map(isnan, values)):
                    continue
                row += [""] * (width - len(row))
                numbers = iter(values)
                groups = [list(islice(numbers, len(group))) for group in self._groups]

            (time,), effort, position, velocity, stamp = groups
            if columns.label is not None and row[columns.label] != last_text:
                last_text = row[columns.label]
                label = labels.read(last_text, f"{self._table.path}: line {line}")
            sample = sample_with(
                time / columns.per_second,
                joints,
                effort,
                position or None,
                velocity or None,
                None,
                None if columns.payload is None else _payload(row[columns.payload]),
                None
                if columns.expect_contact is None
                else self._is_true(row[columns.expect_contact], line),
            )
            if not columns.exported:
                yield sample, label
            elif message := _as_message(sample, stamp):
                yield message, label
        malformed.sum_up()

    def _as_floats(self, row: list[str]) -> list[float] | None:
        """The numbers of a whole row, if they are as Python writes them but for the mark."""
        if len(row) != len(self._table.header):
            return None
        cells = (row[i] if i < len(row) else "nan" for i in self._numeric)
        try:
            return [float(c.translate(DECIMAL_COMMA) if self._mark == "," else c) for c in cells]
        except ValueError:
            return None

    def _parse(self, row: list[str]) -> list[float]:
        """The forgiving way. Raises `ValueError` saying what is wrong."""
        header = self._table.header
        needed = 1 + max(i for i in self._numeric if i < len(header))
        if len(row) < needed or any(map(str.strip, row[len(header) :])):
            raise ValueError(f"{len(row)} cells, but the header has {len(header)}")
        values = []
        for i in self._numeric:
            try:
                values.append(parse_number(row[i], self._mark) if i < len(header) else nan)
            except ValueError as error:
                raise ValueError(f"{header[i]}: {error}") from None
        return values

    def _is_true(self, cell: str, line: int) -> bool:
        text = cell.strip().lower()
        truth = _TRUTHS[text] if text in _TRUTHS else self._number(cell)
        if truth not in (0, 1):
            place = f"{self._table.path}: line {line}"
            raise InputError(f"{place}: expect_contact must be 1 or 0, not {cell[:40]!r}")
        return bool(truth)

    def _has_numbers(self, row: list[str]) -> bool:
        """False for a blank row, a comment, a row of units or a repeated header."""
        return not is_remark(row) and any(not isnan(self._number(cell)) for cell in row)

    def _time(self, row: list[str]) -> float:
        column = self._columns.time
        return self._number(row[column]) / self._columns.per_second if column < len(row) else nan

    def _number(self, cell: str) -> float:
        try:
            return parse_number(cell, self._mark)
        except ValueError:
            return nan


@lru_cache(maxsize=256)
def _payload(cell: str) -> str:
    return canonical(from_cell(cell.strip()))


def _as_message(row: JointSample, stamp: list[float]) -> JointSample | None:
    """The message behind a PlotJuggler row, which is blank wherever the message had nothing."""
    fields = [field for field in (row.effort, row.position, row.velocity) if field is not None]
    present = [i for i, cells in enumerate(zip(*fields, strict=True)) if not all(map(isnan, cells))]
    if not present:
        return None

    def only_present(field: Sequence[float]) -> list[float]:
        return [field[i] for i in present]

    time = row.time
    if stamp and not isnan(sum(stamp)):
        time = stamp[0] + sum(stamp[1:]) / 1e9
    return JointSample(
        time,
        [row.names[i] for i in present],
        only_present(list(row.effort)),
        None if row.position is None else only_present(list(row.position)),
        None if row.velocity is None else only_present(list(row.velocity)),
        row.time,
        row.payload,
        row.expect_contact,
    )
