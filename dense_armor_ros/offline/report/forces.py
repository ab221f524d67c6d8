"""The report's sections in newtons and kilograms, which need a URDF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..scoring import Run
from ..tables import Table
from .drawing import BLUE, GREY, RED, image
from .markup import Html, folded, join, note, section, table, tag
from .timeline import Timeline

MAX_ROWS = 500
MAX_PLOTS = 4
_UNFOLDED_ROWS = 20
_CYCLE_S = 60.0
_MOST_POINTS = 4000


def force_sections(lines: Sequence[Timeline]) -> Html:
    """Nothing unless some sample was answered with a URDF."""
    lines = [line for line in lines if not np.isnan(line.rows["sensitivity_n"]).all()]
    return join(_touches(lines), _sensitivity(lines)) if lines else join()


def _touches(lines: Sequence[Timeline]) -> Html:
    alarms = [(line, alarm) for line in lines for alarm in line.replay.scorer.alarms]
    if not alarms:
        return join()
    header = ("Recording", "Label", "Link", "Force", "Start, s", "x, N", "y, N", "z, N")
    rows = [_row(*alarm) for alarm in alarms[:MAX_ROWS]]
    first, rest = rows[:_UNFOLDED_ROWS], rows[_UNFOLDED_ROWS:]
    return section(
        "Force and link of each alarm",
        note(
            "The largest force on the robot, in the URDF's root frame, with its standard "
            "deviation. A component is hidden where the pose, friction or an unknown gain keeps it "
            "from the joints. An impact is briefer than the filters, so its true peak is higher."
        ),
        table(Table(header, first, text_columns=4)),
        folded(f"Show {len(rest)} more", table(Table(header, rest, text_columns=4)))
        if rest
        else "",
        note(f"The first {MAX_ROWS} are listed.") if len(alarms) > MAX_ROWS else "",
    )


def _row(line: Timeline, alarm: Run) -> list[str]:
    label = ", ".join(alarm.labels) + (" (false)" if alarm in line.false_alarms else "")
    cells = [Path(line.replay.name).name, label]
    contact = line.replay.trace.strongest_contact(alarm.start, alarm.end)
    if contact is None:
        return [*cells, "", "", f"{alarm.start:.2f}", "", "", ""]
    parts = ("hidden" if np.isnan(part) else f"{round(part)}" for part in contact.force)
    return [*cells, contact.link or "not clear", contact.in_words, f"{alarm.start:.2f}", *parts]


def _sensitivity(lines: Sequence[Timeline]) -> Html:
    values = np.concatenate([line.rows["sensitivity_n"] for line in lines])
    values = np.sort(values[~np.isnan(values)])
    half, most = (_newtons(values[int(share * (len(values) - 1))]) for share in (0.5, 0.95))
    plots = []
    for line in sorted(lines, key=lambda line: -len(line.rows))[:MAX_PLOTS]:
        if len(lines) > 1:
            plots.append(tag("h3", line.replay.name))
        plots.append(image(_draw(line, 0.0, line.time[-1]), "Sensitivity over the recording"))
        if line.time[-1] > 1.5 * _CYCLE_S:
            last = _draw(line, line.time[-1] - _CYCLE_S, line.time[-1])
            plots += [note("Its last minute:"), image(last, "Sensitivity over the last minute")]
    return section(
        "Force that would alarm",
        tag("p", f"Half of the time: {half}. For 95% of the time: {most}."),
        note(
            "The smallest steady force at the tool that would alarm, in its worst direction. It "
            "rises where joints stand, since their friction holds some force. A red mark is a "
            "time when some direction is hidden altogether. The payload's band is one standard "
            "deviation."
        ),
        *plots,
    )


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
