"""A codebook's prototypes and edges, drawn over the data."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ..estimator.atomic import replacing
from ..estimator.sample import Array
from .codebook import Codebook
from .report.drawing import GREY, INK, plot_style
from .tables import printable
from .wording import counted

FORMATS = (".png", ".svg", ".pdf")


def write_plot(codebook: Codebook, path: str) -> None:
    """Write the picture in the format that the suffix names."""
    with plot_style(), replacing(path) as file:
        draw(codebook).savefig(file, format=Path(path).suffix[1:].lower())


def draw(codebook: Codebook) -> Figure:
    """Two views: along the data's principal components, and along two of its own columns."""
    rows, layout = codebook.rows, codebook.layout
    figure = Figure(figsize=(11, 5), constrained_layout=True)
    overall, detail = figure.subplots(1, 2)

    # A zero column lets a single joint's effort be drawn in a plane too.
    centred = np.pad(rows - rows.mean(axis=0), ((0, 0), (0, 1)))
    variances, directions = np.linalg.eigh(centred.T.dot(centred))
    _draw_view(overall, codebook, directions[:-1, [-1, -2]])
    first, second = np.maximum(variances[[-1, -2]], 0.0) / (variances.sum() or 1.0)
    overall.set_xlabel(f"first principal component ({first:.0%} of the variance)")
    overall.set_ylabel(f"second principal component ({second:.0%})")
    overall.set_title("All joints")

    widest = rows[:, : len(layout.joints)].var(axis=0).argsort()[::-1].tolist()
    if len(layout.quantities) > 1:
        shown = [widest[0], widest[0] + len(layout.joints)]
        detail.set_title("The joint that moves most")
    else:
        shown = (widest * 2)[:2]
        detail.set_title("The efforts that vary most")
    _draw_view(detail, codebook, np.diag(1.0 / layout.weights)[:, shown])
    across, up = (printable(layout.columns[column]).replace("$", r"\$") for column in shown)
    detail.set(xlabel=across, ylabel=up)

    gas = codebook.gas
    figure.suptitle(
        f"{counted(len(gas.prototypes), 'prototype')} and {counted(len(gas.edges), 'edge')} over "
        f"the samples (grey), coloured by cluster ({gas.clusters().max() + 1})"
    )
    return figure


def _draw_view(axes: Axes, codebook: Codebook, projection: Array) -> None:
    points = codebook.gas.prototypes.dot(projection)
    samples = codebook.rows.dot(projection)
    axes.scatter(
        samples[:, 0], samples[:, 1], s=2, color=GREY, alpha=0.3, linewidths=0, rasterized=True
    )
    lines = [points[list(edge)] for edge in codebook.gas.edges]
    axes.add_collection(LineCollection(lines, colors=INK, linewidths=0.6, alpha=0.6))
    colours = [f"C{number % 10}" for number in codebook.gas.clusters()]
    axes.scatter(
        points[:, 0], points[:, 1], s=30, c=colours, edgecolors="white", linewidths=0.6, zorder=3
    )
