"""Rows and numbers of CSV files as people export them."""

import csv
import gzip
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from math import nan
from operator import itemgetter
from pathlib import Path
from typing import IO, TypeVar

from ..estimator.errors import InputError
from .recording import warn_once

NOT_AVAILABLE = frozenset(("", "nan", "na", "n/a", "#n/a", "null"))
SECONDS = ("", "s", "sec", "secs", "second", "seconds")

SEPARATORS = ",;\t| "
_MAX_TITLE_ROWS = 100
_PROBED_ROWS = 100
_MAX_ROW_WARNINGS = 3
_MAX_HEADER_CHARACTERS = 1_000_000
_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]$")
_SPREADSHEET_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]|#{3,}")
_DECIMAL_OR_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DIGIT_GROUP = {".": re.compile(r"[, '](?=\d{3}.*\.)"), ",": re.compile(r"[. '](?=\d{3}.*,)")}

_Parsed = TypeVar("_Parsed")
_Rows = list[tuple[int, list[str]]]


class NoHeader(InputError):
    """The file is text, but not a table of the kind that was looked for."""


@dataclass(frozen=True)
class Table:
    """A CSV file whose header has been found."""

    path: Path
    separator: str
    header: list[str]
    header_line: int

    def lines(self, warnings: list[str]) -> Iterator[tuple[int, str]]:
        """Each line below the header, with its number."""
        line = self.header_line
        with _text(self.path) as file:
            try:
                for line, text in islice(enumerate(file, 1), self.header_line, None):
                    yield line, text
            except EOFError:
                warn_once(warnings, f"{self.path}: cut off after line {line}; using what is there")

    def cells(self, line: int, text: str, later: Iterator[tuple[int, str]]) -> list[str]:
        """Those of one of the `lines`. An open quotation mark is an error if any come `later`."""
        source = chain([text], map(itemgetter(1), later))
        reader = csv.reader(source, delimiter=self.separator, skipinitialspace=True)
        try:
            row = next(reader)
            if reader.line_num > 1:
                raise csv.Error("a quotation mark is not closed on its line")
        except csv.Error as error:
            raise InputError(f"{self.path}: line {line}: {error}") from error
        return row

    def rows(self, warnings: list[str]) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with its line number."""
        lines = self.lines(warnings)
        return ((line, self.cells(line, text, lines)) for line, text in lines)

    def head(self, warnings: list[str]) -> _Rows:
        """The first rows that are no remarks. Raises `InputError` if there are none."""
        filled = (item for item in self.rows(warnings) if not is_remark(item[1]))
        if head := list(islice(filled, _PROBED_ROWS)):
            return head
        raise InputError(f"{self.path}: no rows below the header")

    def parse_head(self, head: _Rows, parse: Callable[[list[str]], _Parsed]) -> list[_Parsed]:
        """What `parse` makes of the sound rows. Raises `InputError` if all are malformed."""
        parsed, faults = [], []
        for line, row in head:
            try:
                parsed.append(parse(row))
            except ValueError as error:
                faults.append(f"{self.path}: line {line}: {error}")
        if not parsed:
            raise InputError(faults[0])
        return parsed


@dataclass
class MalformedRows:
    """Warns of the first few in one pass over a file, and counts the rest."""

    path: Path
    warnings: list[str]
    count: int = 0

    def add(self, line: int, error: ValueError) -> None:
        self.count += 1
        if self.count <= _MAX_ROW_WARNINGS:
            warn_once(self.warnings, f"{self.path}: line {line}: {error}; row skipped")

    def sum_up(self) -> None:
        if self.count > _MAX_ROW_WARNINGS:
            warn_once(self.warnings, f"{self.path}: {self.count} malformed rows in all")


def find_table(
    path: Path, is_header: Callable[[list[str]], bool], expected: str, separators: str = SEPARATORS
) -> Table:
    """Look past title rows for the first line that some separator makes a header."""
    first = ""
    with _text(path) as file:
        for number in range(1, _MAX_TITLE_ROWS + 1):
            line = file.readline(_MAX_HEADER_CHARACTERS).strip("\r\n")
            if line.strip() and not first:
                first = f"line {number} is {line.strip()[:80]!r}"
            for separator in separators:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                header = [cell.lstrip("#").strip() for cell in cells]
                if separator == " " and line.startswith("# "):
                    del header[0]
                if is_header(header):
                    return Table(path, separator, header, number)
    if not first:
        raise InputError(f"{path}: the file is empty")
    raise NoHeader(f"{path}: no header row with {expected}; {first}")


def read_text(path: Path) -> str:
    """A short file, in the encoding of the tables."""
    with _text(path) as file:
        return file.read(_MAX_HEADER_CHARACTERS)


@contextmanager
def _text(path: Path) -> Iterator[IO[str]]:
    opener: Callable[..., IO[str]] = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV in UTF-8") from error
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read: {cause}") from error


def split_unit(title: str) -> tuple[str, str]:
    """`"time (s)"` as `("time", "s")`. The unit is empty where there is none."""
    match = _UNIT.search(title)
    return (title[: match.start()].rstrip(), match[1].strip().lower()) if match else (title, "")


def check_seconds(table: Table, column: int) -> None:
    """Refuse a column whose title gives another unit of time."""
    title = table.header[column]
    if split_unit(title)[1] not in SECONDS:
        raise InputError(
            f"{table.path}: line {table.header_line}: column {title!r} must be in seconds"
        )


def is_remark(row: list[str]) -> bool:
    """Whether a row is blank or a comment. A spreadsheet's `#DIV/0!` is neither."""
    if not any(map(str.strip, row)):
        return True
    return row[0].startswith("#") and not _SPREADSHEET_ERROR.fullmatch(row[0])


def is_name(cell: str) -> bool:
    """Whether a cell is neither blank nor a number, however that is written."""
    text = cell.strip().lower()
    return not re.fullmatch(r"[-+\N{MINUS SIGN}]?([\d.,' ]+(e[-+]?\d+)?|nan|inf)?", text)


def is_ambiguous(cell: str) -> bool:
    """Whether a number's one mark may be for decimals or for thousands, as in 1.234."""
    return bool(_DECIMAL_OR_THOUSANDS.fullmatch(cell.strip()))


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most of these numbers have last, leaving out those that could be either."""
    clear = (cell for cell in cells if not is_ambiguous(cell))
    votes = sum((c.rfind(",") > c.rfind(".")) - (c.rfind(".") > c.rfind(",")) for c in clear)
    return "," if votes > 0 else "."


def parse_number(cell: str, mark: str) -> float:
    """NaN for a blank. `mark` settles a number such as 1,234. Raises `ValueError` saying why."""
    text = " ".join(cell.split()).replace("\N{MINUS SIGN}", "-")
    if text.lower() in NOT_AVAILABLE:
        return nan
    if mark not in text and _DECIMAL_OR_THOUSANDS.fullmatch(text):
        raise ValueError(f"{cell!r} is ambiguous among numbers whose decimal mark is {mark!r}")
    own_mark = "," if text.rfind(",") > text.rfind(".") else "."
    try:
        return float(_DIGIT_GROUP[own_mark].sub("", text).replace(own_mark, "."))
    except ValueError:
        raise ValueError(f"{cell[:40]!r} is not a number") from None
