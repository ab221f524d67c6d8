"""The predictions file: one CSV row per input sample."""

import csv
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ..estimator import Estimate
from ..estimator.atomic import replacing
from ..estimator.text import printable, to_cell

_URDF_COLUMNS = ("link", "fx", "fy", "fz", "payload_kg", "sensitivity_n")


@contextmanager
def writing_predictions(
    path: str | Path, urdf: bool = False
) -> Iterator[Callable[[Estimate], None]]:
    """Give a function that takes each estimate. The file appears when the block ends well.

    The header is known only once the last class has appeared, so rows wait in a temporary file.
    A class has probability 0 in the rows before it was first taught. With `urdf`, the columns in
    newtons and kilograms follow; a cell is empty where there is no value, or a hidden one. The
    last column says whether the alarm is excused.
    """
    classes: dict[str, None] = {}
    with (
        replacing(path, "w", encoding="utf-8", newline="") as file,
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as waiting,
    ):
        rows = csv.writer(waiting, lineterminator="\n")
        written = incomplete = 0

        def write(estimate: Estimate) -> None:
            nonlocal written, incomplete
            probabilities = estimate.probabilities
            if not probabilities.keys() <= classes.keys():
                classes.update(dict.fromkeys(probabilities))
                incomplete = written
            rows.writerow(
                [float(estimate.time), as_text(estimate.label), estimate.status, estimate.drift]
                + [float(probabilities.get(name, 0.0)) for name in classes]
                + (_urdf_cells(estimate) if urdf else [])
                + [int(estimate.excused)]
            )
            written += 1

        yield write
        header = ["time", "label", "status", "drift", *(f"p_{printable(c)}" for c in classes)]
        waiting.seek(0)
        output = csv.writer(file, lineterminator="\n")
        last = [*(_URDF_COLUMNS if urdf else ()), "expected"]
        header += last
        output.writerow(header)
        for row in islice(csv.reader(waiting), incomplete):
            end = len(row) - len(last)
            row[end:end] = ["0.0"] * (len(header) - len(row))
            output.writerow(row)
        shutil.copyfileobj(waiting, file)


def _urdf_cells(estimate: Estimate) -> list[object]:
    contact = estimate.contact
    force = contact.force.tolist() if contact else [None] * 3
    numbers = [*force, estimate.payload_kg, estimate.sensitivity_n]
    cells = ("" if number is None or math.isnan(number) else f"{number:.3f}" for number in numbers)
    return [as_text(contact.link) if contact else "", *cells]


@lru_cache(maxsize=256)
def as_text(label: str) -> str:
    return to_cell(label)
