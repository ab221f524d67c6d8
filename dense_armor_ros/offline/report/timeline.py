"""Signals and states against time, for a whole recording or a few seconds of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...estimator.labels import FREE, is_alarm
from ...estimator.sample import Array
from ..observed_time import GAP_S
from ..replay import Replay
from ..scoring import Run
from ..spool import Rows
from ..trace import UNKNOWN_CODE
from .drawing import INK, JOINT_COLOURS, PURPLE, RED, STATUS_COLOURS

COLUMNS = 1200
"""Longer series are drawn as the lowest and highest value in each of this many columns."""


@dataclass(frozen=True)
class Timeline:
    """One replay, and the choices that all its plots share."""

    replay: Replay
    rows: Rows
    joints: Sequence[int]
    colours: Mapping[str, str]
    threshold: float
    missed: Sequence[Run]
    false_alarms: Sequence[Run]
    labelled: bool

    @cached_property
    def time(self) -> Array:
        """Contiguous, or every search would copy it."""
        return np.ascontiguousarray(self.rows["time"])


def shown_joints(replays: Sequence[Replay]) -> list[int]:
    """All joints or, past the number of colours, those that came nearest to their alarm level."""
    joints = replays[-1].trace.joints
    peaks = np.zeros(len(joints))
    for one in replays:
        for rows in one.trace.blocks():
            with np.errstate(divide="ignore", invalid="ignore"):
                peaks = np.fmax(peaks, np.fmax.reduce(abs(rows["residual"]) / rows["alarm_level"]))
    return sorted(np.argsort(-peaks, kind="stable")[: len(JOINT_COLOURS)].tolist())


def draw(timeline: Timeline, start: float, end: float, close_up: bool = False) -> Figure:
    end = max(end, start + 0.01)
    first, last = np.searchsorted(timeline.time, (start, end))
    rows = timeline.rows[max(first - 1, 0) : last + 1]
    figure = Figure(figsize=(5.4, 3.9) if close_up else (11.0, 5.8))
    left = 0.2 if close_up else 0.1
    states, probability, score, residual, effort = axes = figure.subplots(
        5,
        sharex=True,
        gridspec_kw={
            "height_ratios": (1.35 if close_up else 1.0, 0.8, 1.0, 1.3, 1.3),
            "left": left,
            "right": 0.985,
            "top": 0.955,
            "bottom": 0.115 if close_up else 0.08,
            "hspace": 0.22,
        },
    )
    _draw_states(states, timeline, rows, start, end)
    time = np.ascontiguousarray(rows["time"])
    known = np.where(rows["label"] == UNKNOWN_CODE, np.nan, 1.0)
    for column, name in enumerate(timeline.replay.trace.classes):
        if name != FREE:
            values = rows["probabilities"][:, column] * known
            probability.plot(*_envelope(time, values), color=timeline.colours[name])
    probability.set(ylim=(-0.05, 1.05), yticks=(0, 1))
    score.plot(*_envelope(time, rows["contact_score"] * known), color=INK, linewidth=0.6)
    score.axhline(timeline.threshold, color=RED, linestyle="--")
    score.set_ylim(0, 3.2 * timeline.threshold)
    for joint, colour in zip(timeline.joints, JOINT_COLOURS, strict=False):
        for panel, field in ((residual, "residual"), (effort, "effort")):
            panel.plot(*_envelope(time, rows[field][:, joint]), color=colour, linewidth=0.7)
    titles = ("Probability", "Contact\nscore", "Residual", "Effort")
    for panel, title in zip(axes[1:], titles, strict=True):
        panel.text(
            -0.98 * left / (0.985 - left), 0.5, title, va="center", transform=panel.transAxes
        )
        panel.grid(axis="x")
    for panel in (score, residual, effort):
        panel.yaxis.set_major_locator(MaxNLocator(3))
    _draw_drift(axes, timeline, start, end)
    effort.set(xlim=(start, end), xlabel="Seconds from the start of the recording")
    effort.xaxis.set_major_locator(MaxNLocator(6 if close_up else 12, steps=(1, 2, 5, 10)))
    return figure


def _envelope(time: Array, values: Array) -> tuple[Array, Array]:
    """Few enough points to draw, with every peak kept and no line across a gap."""
    longest = GAP_S
    if len(time) > 2 * COLUMNS:
        edges = np.linspace(time[0], time[-1], COLUMNS, endpoint=False)
        starts = np.unique(np.searchsorted(time, edges))
        extremes = (np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts))
        time, values = np.repeat(time[starts], 2), np.column_stack(extremes).ravel()
        longest += edges[1] - edges[0]
    gaps = np.flatnonzero(np.diff(time) > longest) + 1
    return np.insert(time, gaps, np.nan), np.insert(values, gaps, np.nan)


def _draw_states(axes: Axes, timeline: Timeline, rows: Rows, start: float, end: float) -> None:
    strips = {"True": "truth"} if timeline.labelled else {}
    strips |= {"Estimated": "label", "Status": "status"}
    names = timeline.replay.trace.names
    edges = np.linspace(start, end, COLUMNS + 1)
    time = np.ascontiguousarray(rows["time"])
    # Each column shows the sample in force at its left edge, unless a rarer state falls inside it.
    holding = np.maximum(np.searchsorted(time, edges[:-1], side="right") - 1, 0)
    column = np.clip(np.searchsorted(edges, time, side="right") - 1, 0, COLUMNS - 1)
    for row, field in enumerate(strips.values()):
        colours = STATUS_COLOURS if field == "status" else timeline.colours
        codes = rows[field]
        pixels = np.ones((1, COLUMNS, 3))
        present, counts = np.unique(codes, return_counts=True)
        order = [code for code in present[np.argsort(-counts)] if names[code] in colours]
        for code in sorted(order, key=lambda code: field != "status" and is_alarm(names[code])):
            shown = (codes[holding] == code) & (edges[:-1] - time[holding] <= GAP_S)
            shown[column[(codes == code) & (time >= start) & (time <= end)]] = True
            pixels[0, shown] = to_rgb(colours[names[code]])
        extent = (start, end, row + 0.42, row - 0.42)
        axes.imshow(pixels, extent=extent, aspect="auto", interpolation="nearest")
    for runs, marker in ((timeline.missed, "v"), (timeline.false_alarms, "x")):
        times = [max(run.start, start) for run in runs if run.end >= start and run.start <= end]
        axes.plot(times, [-0.85] * len(times), marker, color=INK, markersize=5, clip_on=False)
    axes.set(ylim=(len(strips) - 0.5, -0.5), yticks=range(len(strips)), yticklabels=list(strips))
    axes.tick_params(length=0, labelcolor=INK)
    axes.set_frame_on(False)


def _draw_drift(axes: Sequence[Axes], timeline: Timeline, start: float, end: float) -> None:
    for swapped in (False, True):
        drift = timeline.replay.trace.drift
        times = [t for t, event in drift if event.swapped == swapped and start <= t <= end]
        for panel in axes[1:] if times else ():
            full_height = panel.get_xaxis_transform()
            lines = panel.vlines(
                times, 0, 1, PURPLE, transform=full_height, linewidth=1.4, zorder=3
            )
            lines.set_linestyle(":" if swapped else "-")
