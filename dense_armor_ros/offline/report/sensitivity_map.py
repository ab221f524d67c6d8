"""What the template `pages/commission.html` shows: the tool's path, coloured by what it feels."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from ...estimator.probing.pushes import MOST_N, TOOL
from ...estimator.probing.survey import Place
from ...pages import write_page
from ..commissioning import DISCLAIMER, STATES, Commissioning, in_newtons
from .drawing import BLUE, GREY, INK, RED, image, plot_style

_COLOURS, _POLE_M = "viridis_r", 0.2
_NUMBER = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": INK, "linewidth": 0.6}


def write_map(path: str | Path, result: Commissioning, setup: str) -> None:
    cards = []
    for state, moving in STATES.items():
        worst, median, _ = result.figures(TOOL, moving).values()
        if worst is not None:
            size = "never" if worst > MOST_N else f"{worst:.0f} N"
            cards.append((f"Tool, {state}", size, f"at worst; median {in_newtons(median)} N"))
    if result.require_n:
        verdict = "Pass" if result.passed else "Fail"
        cards.insert(0, (f"{result.require_n:g} N required", verdict, "wherever the arm moves"))
    with plot_style():
        plots = {"map": image(draw_map(result)), "course": image(_draw_course(result))}
    values = {"setup": setup, "cards": cards, "result": result, "disclaimer": DISCLAIMER}
    write_page(path, "commission.html", **values, **plots)


def draw_map(result: Commissioning) -> Figure:
    """In space and from above. Where the path repeats, the dullest pass is on top."""
    places = sorted(result.tested(True), key=_newtons)
    newtons = np.array([_newtons(place) for place in places])
    least = newtons.min(initial=MOST_N / 2)
    most = newtons.max(initial=2 * least)
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    space: Any = figure.add_subplot(1, 2, 1, projection="3d", computed_zorder=False)
    above = figure.add_subplot(1, 2, 2)
    style: dict[str, Any] = {"cmap": _COLOURS, "norm": LogNorm(least, most), "array": newtons}
    style |= {"linewidths": 3, "capstyle": "round"}
    worst = result.worst_places()
    skeleton = (worst or result.places)[0].skeleton
    space.plot(*skeleton.T, "o-", color=GREY, linewidth=5, markersize=7, alpha=0.7)
    above.plot(*skeleton.T[:2], "o-", color=GREY, linewidth=5, markersize=7, alpha=0.7, zorder=1)
    if places:
        space.add_collection(Line3DCollection([place.path for place in places], zorder=3, **style))
    lines = above.add_collection(LineCollection([place.path[:, :2] for place in places], **style))
    for number, place in enumerate(worst, 1):
        x, y, z = place.path[-1]
        space.plot([x, x], [y, y], [z, z + _POLE_M], color=INK, linewidth=0.6, zorder=4)
        space.text(x, y, z + _POLE_M, str(number), bbox=_NUMBER, ha="center", zorder=5)
        above.annotate(str(number), (x, y), (7, 7), textcoords="offset points", bbox=_NUMBER)

    points = np.vstack([skeleton, *(place.path for place in result.places)])
    low, high = points.min(axis=0) - 0.08, points.max(axis=0) + 0.08
    x_range, y_range, z_range = zip(low, high, strict=True)
    space.set(xlim=x_range, ylim=y_range, zlim=z_range, zlabel="z, m")
    space.set_box_aspect(high - low)
    space.locator_params(nbins=4)
    above.set(xlim=x_range, ylim=y_range, aspect="equal", title="From above")
    above.grid()
    above.set_axisbelow(True)
    for axes in (space, above):
        axes.set(xlabel="x, m", ylabel="y, m")
    bar = figure.colorbar(
        lines, ax=above, label="least force felt at the moving tool, N", shrink=0.9
    )
    _plain_ticks(bar.ax.yaxis)
    if least < result.require_n < most:
        bar.ax.axhline(result.require_n, color=RED, linewidth=2)
    return figure


def _draw_course(result: Commissioning) -> Figure:
    figure = Figure(figsize=(10, 2.6), layout="constrained")
    axes = figure.subplots()
    for (state, moving), colour in zip(STATES.items(), (BLUE, GREY), strict=True):
        places = result.tested(moving)
        times, newtons = [one.time for one in places], [_newtons(one) for one in places]
        axes.plot(times, newtons, ".", color=colour, label=state)
    if result.require_n:
        axes.axhline(result.require_n, color=RED, label="required")
    axes.set(xlabel="time, s", ylabel="force, N", yscale="log")
    _plain_ticks(axes.yaxis)
    axes.grid(axis="y")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _newtons(place: Place) -> float:
    return min(place.least[TOOL][0], MOST_N)


def _plain_ticks(axis: Any) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
    axis.set_major_formatter(ScalarFormatter())
    axis.set_minor_formatter(NullFormatter())
