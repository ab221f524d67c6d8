"""The quick way through a CSV file, for the lines that need no CSV parser."""

import csv
from collections.abc import Sequence
from math import nan

from ..compiled import compiled

# A stray point must take the slow way: among decimal commas it may be a thousands separator.
DECIMAL_COMMA = str.maketrans(",.", ".?")
_LONGEST_LINE = csv.field_size_limit()


@compiled
class PlainLines:
    """For a table of `width` columns, of which the `groups` hold numbers.

    A column past the table's end is absent, and gives NaN.
    """

    def __init__(
        self, separator: str, mark: str, width: int, groups: Sequence[Sequence[int]]
    ) -> None:
        self._separator, self._width, self._groups = separator, width, groups
        self._numeric = {column for group in groups for column in group}
        self._marks = DECIMAL_COMMA if mark == "," else {}

    def read(self, line: str) -> tuple[list[list[float]], list[str]] | None:
        """Each group's numbers, and the row with "" in their place. `None` unless it is plain."""
        row = line.rstrip("\r\n").split(self._separator)
        if len(row) != self._width or len(line) > _LONGEST_LINE or '"' in line or "\0" in line:
            return None
        if self._separator == " " and "" in row:  # Several spaces are one separator.
            return None
        try:
            numbers = [
                [float(row[i].translate(self._marks)) if i < len(row) else nan for i in group]
                for group in self._groups
            ]
        except ValueError:
            return None
        return numbers, ["" if i in self._numeric else c.lstrip(" ") for i, c in enumerate(row)]
