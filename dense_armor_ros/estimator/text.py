"""Users' text, made safe to show in a terminal or a spreadsheet."""

import re

_FORMULA = re.compile(r"'*\s*(?![+-][0-9.]+$)[=+@-]")


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a name cannot break a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def to_cell(text: str) -> str:
    """What a spreadsheet would run as a formula gets the apostrophe that marks text."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    """The inverse of `to_cell`, for printable text."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def newtons_in_words(newtons: float, std: float | None, at_least: bool) -> str:
    deviation = "" if std is None else f" \u00b1 {max(std, 1.0):.0f}"
    return f"{'at least ' * at_least}{newtons:.0f}{deviation} N"
