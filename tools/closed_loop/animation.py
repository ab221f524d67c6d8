"""The runs side by side as a GIF: each arm above the force on its tool."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .arm import PERIOD_S, Crate, Trace

# Seconds from the first touch. The touch itself is shown at a quarter of its speed.
TIMES = np.r_[np.arange(-2.6, -0.1, 0.06), np.arange(-0.1, 0.7, 0.015)]
FRAME_MS, LAST_FRAME_MS = 60, 2500
STEEL, INK, WOOD, LID = "#8a97a6", "#27313c", "#d9b784", "#f1dfbd"
COLOURS = ("#c8412f", "#1d7f5b")


def draw(runs: dict[str, Trace], crate: Crate, path: str) -> None:
    figure = Figure(figsize=(7.6, 4.3), dpi=100)
    canvas = FigureCanvasAgg(figure)
    figure.subplots_adjust(0.085, 0.11, 0.98, 0.93, 0.08, 0.04)
    scenes, plots = figure.subplots(2, len(runs), sharey="row", height_ratios=(2.3, 1))
    top_n = 1.1 * max(max(trace.force_n) for trace in runs.values())
    plots[0].set(ylim=(0, top_n), ylabel="Force (N)")
    panels = [
        _Panel(*parts, crate) for parts in zip(runs.items(), COLOURS, scenes, plots, strict=True)
    ]
    frames = []
    for time in TIMES:
        for panel in panels:
            panel.show(time)
        canvas.draw()
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    # With one palette for all frames, the file holds only what changes between them.
    palette = frames[-1].quantize(32, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


class _Panel:
    def __init__(self, run: tuple[str, Trace], colour: str, scene, plot, crate: Crate) -> None:
        name, self._trace = run
        self._touch = int(np.flatnonzero(self._trace.force_n)[0])
        # Seen from the side, with the crate to the right of the base.
        self._towards = crate.top[:2] / np.linalg.norm(crate.top[:2])
        self._middle, self._top = self._towards @ crate.top[:2], crate.top[2]
        self._lid_x = self._middle + np.linspace(-1, 1, 41) * crate.half_width
        scene.set(xlim=(-0.3, 1.1), ylim=(-0.17, 0.9), aspect="equal")
        scene.set_title(name, color=colour, weight="bold")
        scene.axis("off")
        scene.plot((-0.3, 1.1), (-0.15, -0.15), color=INK, lw=1)
        scene.fill_between((-0.1, 0.1), -0.15, 0.0, color=INK, lw=0)
        scene.fill_between(self._lid_x, -0.15, -0.02, color=WOOD, lw=0)
        (self._lid,) = scene.fill([0], [0], color=LID, lw=0)
        (self._links,) = scene.plot([], color=STEEL, lw=9, marker="o", ms=6, mfc=INK, mew=0)
        self._links.set(solid_capstyle="round", solid_joinstyle="round")
        (self._tool,) = scene.plot([], color=INK, lw=6, solid_capstyle="butt")
        self._note = scene.text(0.33, 0.0, "", color=colour, ha="center", va="center", size=10)
        plot.set(xlim=(-0.1, TIMES[-1]), xlabel="Seconds from the touch (simulated arm)")
        plot.spines[["top", "right"]].set_visible(False)
        (self._force,) = plot.plot([], color=colour, lw=2)

    def show(self, time: float) -> None:
        trace, seen = self._trace, self._touch + round(time / PERIOD_S) + 1
        points = trace.points[seen - 1]
        x, z = points[:, :2] @ self._towards, points[:, 2]
        self._links.set_data(x[:-1], z[:-1])
        self._tool.set_data(x[-2:], z[-2:])
        dent = np.clip(1.3 - np.abs(self._lid_x - x[-1]) / 0.07, 0, 1) * trace.depth_m[seen - 1]
        outline = np.column_stack([self._lid_x, self._top - dent])
        self._lid.set_xy([*outline, (self._lid_x[-1], -0.02), (self._lid_x[0], -0.02)])
        self._force.set_data((np.arange(seen) - self._touch) * PERIOD_S, trace.force_n[:seen])
        counted = slice(seen if time < TIMES[-1] else None)  # The last frame sums up the whole run.
        peak_n, depth_m = max(trace.force_n[counted]), max(trace.depth_m[counted])
        self._note.set_text(f"{peak_n:.0f} N\n{1000 * depth_m:.0f} mm" if peak_n else "")
