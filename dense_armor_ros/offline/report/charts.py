"""The plots that sum up a whole evaluation."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ...estimator.sample import Array
from ..sensitivity import Sensitivity
from ..trace import FREE_CODE, NO_DATA_CODE, UNKNOWN_CODE, UNLABELLED_CODE, Trace
from .drawing import BLUE, GREY, RED

BINS = 10
_MARGINS = {"left": 0.13, "right": 0.96, "top": 0.95, "bottom": 0.14}


def reliability(traces: Sequence[Trace]) -> tuple[Array, Array, Array]:
    """For each tenth of probability that occurs: its mean, the share of touches, the samples."""
    sums = np.zeros((3, BINS))
    for trace in traces:
        for rows in trace.blocks():
            answered = (rows["label"] != UNKNOWN_CODE) & (rows["status"] != NO_DATA_CODE)
            rows = rows[answered & (rows["truth"] != UNLABELLED_CODE)]
            bins = np.clip((rows["touch"] * BINS).astype(int), 0, BINS - 1)
            weights = (rows["touch"], rows["truth"] != FREE_CODE, None)
            sums += [np.bincount(bins, weight, BINS) for weight in weights]
    stated, touched, counts = sums[:, sums[2] > 0]
    return stated / counts, touched / counts, counts


def draw_reliability(traces: Sequence[Trace]) -> Figure:
    stated, touched, counts = reliability(traces)
    figure = Figure(figsize=(5.4, 3.6))
    curve, bars = figure.subplots(
        2, sharex=True, gridspec_kw={"height_ratios": (3.5, 1), "hspace": 0.12, **_MARGINS}
    )
    curve.plot((0, 1), (0, 1), "--", color=GREY)
    curve.plot(stated, touched, "o-", color=BLUE, markersize=4, clip_on=False)
    curve.set(xlim=(0, 1), ylim=(0, 1), ylabel="Share that were a touch")
    curve.grid()
    centres = (np.minimum(np.floor(stated * BINS), BINS - 1) + 0.5) / BINS
    bars.set(yscale="log", ylim=(0.5, 2 * max([10.0, *counts])))
    bars.bar(centres, counts, 0.9 / BINS, color=GREY)
    bars.minorticks_off()
    bars.set(xlabel="Stated probability of a touch", ylabel="Samples")
    return figure


def draw_sensitivity(sensitivity: Sensitivity) -> Figure:
    figure = Figure(figsize=(5.4, 3.6))
    axes = figure.subplots(gridspec_kw=_MARGINS)
    points = {
        value: (scores["false_alarms_per_hour"], scores["median_delay_ms"])
        for value, scores in sensitivity.scores.items()
        if None not in (scores["false_alarms_per_hour"], scores["median_delay_ms"])
    }
    axes.set_xscale("symlog", linthresh=10.0)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xticks([0, 5, 10, 30, 100, 300, 1000, 3000, 10000])
    axes.set_xlim(-0.8, 1.8 * max([10.0, *(rate for rate, _ in points.values())]))
    axes.set_ylim(0, 1.15 * max([10.0, *(delay for _, delay in points.values())]))
    axes.set(xlabel="False alarms per hour", ylabel="Median delay, ms")
    axes.grid()
    axes.plot(*zip(*points.values(), strict=True), "o-", color=BLUE, markersize=4, clip_on=False)
    named: list[Array] = []
    for value in sorted(points, key=lambda value: value != sensitivity.current):
        in_use = value == sensitivity.current
        if in_use:
            axes.plot(*points[value], "o", color=RED, markersize=8, clip_on=False)
        pixel = axes.transData.transform(points[value])
        if all((abs(pixel - other) > (50, 22)).any() for other in named):
            named.append(pixel)
            colour = RED if in_use else BLUE
            axes.annotate(
                f"{value:g}", points[value], (6, 5), textcoords="offset points", color=colour
            )
    return figure
