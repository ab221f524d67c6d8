"""The report's sections in newtons and kilograms, which need a URDF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...estimator import Contact
from ..scoring import Run
from ..tables import Table
from .drawing import BLUE, GREY, RED, image
from .timeline import Timeline

MAX_PLOTS = 4
_CYCLE_S = 60.0
_MOST_POINTS = 4000


def forces(lines: Sequence[Timeline]) -> dict[str, Any] | None:
    """`None` unless some sample was answered with a URDF."""
    lines = [line for line in lines if not np.isnan(line.rows["sensitivity_n"]).all()]
    if not lines:
        return None
    header = ("Recording", "Label", "Link", "Force", "Start, s", "x, N", "y, N", "z, N")
    rows = [_row(line, alarm) for line in lines for alarm in line.replay.scorer.alarms]
    values = np.concatenate([line.rows["sensitivity_n"] for line in lines])
    values = np.sort(values[~np.isnan(values)])
    half, most = (_newtons(values[int(share * (len(values) - 1))]) for share in (0.5, 0.95))
    longest = sorted(lines, key=lambda line: -len(line.rows))[:MAX_PLOTS]
    return {
        "alarms": Table(header, rows, text_columns=4),
        "half": half,
        "most": most,
        "recordings": [_plots(line) for line in longest],
    }


def components(contact: Contact) -> list[str]:
    """Those of the force that `in_words` gives, which is a lower bound if one is hidden."""
    hidden = np.isnan(contact.force)
    return [
        "hidden" if unknown else _component(part, any(hidden) and abs(part) > std)
        for part, std, unknown in zip(contact.felt, contact.force_std, hidden, strict=True)
    ]


def _component(newtons: float, is_bound: bool) -> str:
    sign = ("\u2265 " if newtons > 0 else "\u2264 ") if is_bound else ""
    return f"{sign}{round(newtons)}"


def _row(line: Timeline, alarm: Run) -> list[str]:
    label = ", ".join(alarm.labels) + (" (false)" if alarm in line.false_alarms else "")
    cells = [Path(line.replay.name).name, label]
    contact = line.replay.trace.strongest_contact(alarm.start, alarm.end)
    if contact is None:
        return [*cells, "", "", f"{alarm.start:.2f}", "", "", ""]
    cells += [contact.link or "not clear", contact.in_words, f"{alarm.start:.2f}"]
    return cells + components(contact)


def _plots(line: Timeline) -> dict[str, Any]:
    end = line.time[-1]
    return {
        "name": line.replay.name,
        "plot": image(_draw(line, 0.0, end)),
        "last_minute": image(_draw(line, end - _CYCLE_S, end)) if end > 1.5 * _CYCLE_S else None,
    }


def _newtons(value: float) -> str:
    return f"{value:.0f} N or less" if np.isfinite(value) else "no bound, as a direction is hidden"


def _draw(line: Timeline, start: float, end: float) -> Figure:
    first, last = np.searchsorted(line.time, (start, end))
    rows = line.rows[first : last + 1 : (last - first) // _MOST_POINTS + 1]
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    force, mass = figure.subplots(2, sharex=True, gridspec_kw={"height_ratios": (2, 1)})
    values = rows["sensitivity_n"]
    finite, blind = np.isfinite(values), np.isinf(values)
    top = 1.3 * np.quantile(values[finite], 0.98) if finite.any() else 1.0
    force.plot(rows["time"], np.where(finite, values, np.nan), color=BLUE)
    force.plot(rows["time"][blind], np.full(blind.sum(), 0.97 * top), "|", color=RED)
    force.set(ylabel="force, N", ylim=(0.0, top), xlim=(start, max(end, start + 0.1)))
    kg, std = rows["payload_kg"], rows["payload_std_kg"]
    mass.plot(rows["time"], kg, color=GREY)
    mass.fill_between(rows["time"], kg - std, kg + std, color=GREY, alpha=0.3, linewidth=0)
    mass.set(ylabel="payload, kg", xlabel="time, s")
    for axes in (force, mass):
        axes.grid(axis="y")
    return figure
