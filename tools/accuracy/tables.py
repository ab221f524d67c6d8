"""Outcomes as tables. A cell holds one figure for each column that was measured."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import mean, median

from dense_armor_ros.offline.tables import Table
from dense_armor_ros.offline.wording import rate
from tools.simulation.cell import TOUCH_POINTS

from .outcome import FIRM_N, Outcome
from .rows import Row

Line = Mapping[str, Outcome]
"""By column."""
Results = Mapping[str, Line]
"""By row."""

FIGURES: dict[str, Callable[[Outcome], object]] = {
    "False stops": lambda o: o.false_stops,
    "An hour": lambda o: rate(3600 * o.false_stops / o.free_s) if o.free_s else "",
    # Rounded down, so that 100 means all of the time.
    "Clear, %": lambda o: math.floor(round(1e3 * o.clear_s / o.free_s, 6)) / 10 if o.free_s else "",
    "Touches": lambda o: o.touches or "",
    "Found": lambda o: len(o.delays_s) if o.touches else "",
    "Delay, ms": lambda o: round(1e3 * median(o.delays_s)) if o.delays_s else "",
    "Clamps": lambda o: o.clamps or "",
    "Held": lambda o: o.clamps_held if o.clamps else "",
    "Drift alarms": lambda o: o.drift_alarms,
}
_SAME_IN_ALL = ("Touches", "Clamps")
PUSH_BANDS_N = (0, 10, 20, 40, 80, math.inf)


def totals(rows: Sequence[Row], results: Results) -> dict[str, Line]:
    """For each group. Columns are only set beside each other over the same rows."""
    summed = {}
    for group in dict.fromkeys(row.group for row in rows):
        lines = [results[row.name] for row in rows if row.group == group and results[row.name]]
        columns = {column for line in lines for column in line}
        whole = [line for line in lines if len(line) == len(columns)]
        summed[f"ALL {group}"] = _sum(lines, [c for c in columns if all(c in x for x in lines)])
        if len(whole) < len(lines):
            summed[f"ALL {group} with a URDF"] = _sum(whole, list(columns))
    return summed


def changes(results: Results) -> Results:
    """The first line, and those with other false stops, touches found or clamps held."""
    counts = {
        name: [(one.false_stops, len(one.delays_s), one.clamps_held) for one in line.values()]
        for name, line in results.items()
    }
    first = next(iter(results))
    return {
        name: results[name] for name in counts if name == first or counts[name] != counts[first]
    }


def table_of(title: str, results: Results, columns: Sequence[str]) -> Table:
    lines = {name: line for name, line in results.items() if line}
    firsts = [next(iter(line.values())) for line in lines.values()]
    cells = [list(lines), [f"{first.free_s / 60:.1f}" for first in firsts]]
    for name, figure in FIGURES.items():
        if name in _SAME_IN_ALL:
            cells.append([str(figure(first)) for first in firsts])
        else:
            parts = [[str(figure(x[c])) if c in x else "" for c in columns] for x in lines.values()]
            cells.append(_side_by_side(parts))
    return Table([title, "Free min", *FIGURES], list(zip(*cells, strict=True)))


def pushes_table(line: Line, columns: Sequence[str]) -> Table:
    """The share of pushes that is found, by link and force."""
    bands = list(pairwise(PUSH_BANDS_N))

    def share(column: str, link: str, low: float, high: float) -> str:
        pushes = line[column].pushes if column in line else []
        found = [ok for push, ok in pushes if push.link == link and low <= push.force_n < high]
        return f"{100 * mean(found):.0f}" if found else ""

    cells = [
        _side_by_side([[share(c, link, *band) for c in columns] for link in TOUCH_POINTS])
        for band in bands
    ]
    titles = [f"From {low} N" if low else f"Under {high} N" for low, high in bands]
    return Table(["Pushes found, %", *titles], list(zip(TOUCH_POINTS, *cells, strict=True)))


def force_remarks(line: Line) -> Iterator[str]:
    for outcome in line.values():
        if errors := outcome.force_errors:
            yield (
                f"With a URDF and estimated gains, the newtons told for {len(errors)} simulated "
                f"pushes at the tool, from {FIRM_N:.0f} N, have a median error of "
                f"{median(errors):.0%}."
            )


def remarks(results: Results) -> Iterator[str]:
    for name, line in results.items():
        for column, outcome in line.items():
            yield from (f"{name}, {column}: {note}." for note in outcome.notes)
            if shares := outcome.least_shares:
                yield (
                    f"{name}, {column}: the median clamp is held {_down_to(median(shares))}, and "
                    f"the weakest {_down_to(max(shares))}."
                )


def faults(results: Results) -> Iterator[str]:
    for name, line in results.items():
        for column, outcome in line.items():
            yield from (f"{name}, {column}: {fault}" for fault in outcome.faults)
            if outcome.least_shares:
                yield f"{name}, {column}: least shares {outcome.least_shares}"
            yield f"{name}, {column}: took {outcome.cpu_s:.0f} s of CPU"


def _down_to(share: float) -> str:
    if share >= 1:
        return "only as recorded" if share == 1 else "not even as recorded"
    return f"down to {share:.0%} of its extra effort"


def _sum(lines: Sequence[Line], columns: Sequence[str]) -> Line:
    return {column: sum((line[column] for line in lines), Outcome()) for column in sorted(columns)}


def _side_by_side(cells: list[list[str]]) -> list[str]:
    widths = [max(1, *map(len, column)) for column in zip(*cells, strict=True)]
    return [
        " / ".join((part or "-").rjust(width) for part, width in zip(cell, widths, strict=True))
        * any(cell)
        for cell in cells
    ]
