"""Colours, and figures as images inside the page."""

import base64
import io
from collections.abc import Iterable
from contextlib import AbstractContextManager
from itertools import cycle
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ...estimator.labels import (
    ADAPTING,
    COLLISION,
    CONTACT,
    FREE,
    NO_DATA,
    OK,
    UNFAMILIAR,
    UNKNOWN,
    WARMING_UP,
)
from ..wording import in_order

# Pillow names this constant differently before and after 9.1.
_FAST_OCTREE = 2

INK = "#1c2733"
BLUE = "#1f5fa8"
RED = "#c1272d"
GREY = "#9aa7b4"
PURPLE = "#7b3294"
JOINT_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#888", "#000")
STATUS_COLOURS = {
    OK: "#eef1f5",
    WARMING_UP: "#9ecae1",
    UNFAMILIAR: "#e3d26f",
    ADAPTING: "#c2a5cf",
    NO_DATA: "#566575",
}
_LABEL_COLOURS = {FREE: "#d5ecdf", CONTACT: "#e69f00", COLLISION: RED, UNKNOWN: "#c3cad2"}
_OTHER_COLOURS = ("#0072b2", "#cc79a7", "#009e73", "#8c564b", "#56b4e9", "#332288")


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    others = cycle(_OTHER_COLOURS)
    return {label: _LABEL_COLOURS.get(label) or next(others) for label in in_order(labels)}


def plot_style() -> AbstractContextManager[Any]:
    """The same look whatever the user's matplotlibrc says."""
    settings = {
        "font.size": 9,
        "text.color": INK,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "xtick.color": "#566575",
        "ytick.color": "#566575",
        "grid.color": "#e6eaef",
        "lines.linewidth": 0.9,
        "legend.frameon": False,
        "figure.dpi": 150,
    }
    return matplotlib.style.context(settings, after_reset=True)


def image(figure: Figure) -> str:
    return data_url(png_of(figure))


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def png_of(figure: Figure) -> bytes:
    """With a palette. Its size does not depend on the length of the recording."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    png = io.BytesIO()
    indexed = pixels.convert("RGB").quantize(256, method=_FAST_OCTREE)
    # Quantising tints the white background, so it is left to the page.
    indexed.save(png, "PNG", transparency=indexed.getpixel((0, 0)))
    return png.getvalue()
