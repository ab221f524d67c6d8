"""The parts of docs/results.md that the tool writes."""

from collections.abc import Iterable
from pathlib import Path

from dense_armor_ros.estimator.atomic import replacing
from dense_armor_ros.offline.tables import Table

from .cache import CHECKOUT

RESULTS = CHECKOUT / "docs/results.md"


def markdown(table: Table) -> str:
    rule = ["---" if i < table.text_columns else "--:" for i in range(len(table.header))]
    # Without spaces, a cell's figures stay on one line.
    lines = [
        [*row[: table.text_columns], *(cell.replace(" ", "") for cell in row[table.text_columns :])]
        for row in table.rows
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in (table.header, rule, *lines))


def write_part(name: str, paragraphs: Iterable[str], path: Path = RESULTS) -> None:
    """Replace what stands between `<!-- NAME -->` and `<!-- /NAME -->`."""
    opening, closing = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = path.read_text(encoding="utf-8").partition(opening)
    _, closed, after = rest.partition(closing)
    if not closed:
        raise LookupError(f"{path} has no part from {opening} to {closing}")
    with replacing(path, "w", encoding="utf-8") as file:
        file.write("\n\n".join([before + opening, *filter(None, paragraphs), closing + after]))
