"""Tables of text, for the terminal and for the report."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from ..estimator.text import printable


@dataclass(frozen=True)
class Table:
    """The first `text_columns` columns hold words; the others hold figures and align right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1

    def __str__(self) -> str:
        lines = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        return "\n".join(
            "  ".join(
                cell.ljust(width) if column < self.text_columns else cell.rjust(width)
                for column, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in lines
        )


def wrapped(text: str) -> str:
    return textwrap.fill(printable(text), 100, break_long_words=False, break_on_hyphens=False)
