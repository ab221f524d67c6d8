"""A page with a plot of each incident, drawn from what the node itself saw."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ...estimator import InputError
from ...incidents.columns import Columns
from ...incidents.folder import IncidentFolder
from ...incidents.incident import NEAREST, Incident
from ...incidents.likeness import Likeness
from ...incidents.surroundings import IMPACT, RESIDUAL, SCORE
from ...pages import write_page
from ..incident_list import Groups, incident_table, overview, sections
from ..progress import progress
from .drawing import (
    BLUE,
    GREY,
    INK,
    JOINT_COLOURS,
    RED,
    data_url,
    label_colours,
    plot_style,
    png_of,
)

_EXPECTED_COLOUR = "#9ecae1"


def write_incident_page(path: str, folder: IncidentFolder, groups: Groups) -> None:
    colours = joint_colours([one for members in groups for one in members])
    likeness = Likeness([folder])
    with plot_style():
        shown = [
            {
                "title": title,
                "table": incident_table(members),
                "figures": [
                    _figure(one, folder.recording_of(one), colours) | _like(one, likeness)
                    for one in progress(members, "Drawing", "incidents")
                ],
            }
            for title, members in sections(groups)
        ]
    write_page(path, "incidents.html", overview=overview(groups), groups=shown)


def joint_colours(incidents: Sequence[Incident]) -> dict[str, str]:
    """One for each name on the whole page, since a driver's order may change between runs."""
    names = dict.fromkeys(name for one in incidents for name in one.joint_names)
    more = [to_hex(colormaps["tab20b"](i)) for i in range(0, 20, 2)]
    return dict(zip(names, cycle([*JOINT_COLOURS, *more])))


def incident_plot(incident: Incident, recording: Path, colours: dict[str, str]) -> bytes | None:
    """A PNG, unless the recording is missing or has been changed."""
    try:
        return png_of(_draw(incident, Columns(recording), colours))
    except (InputError, ValueError):
        return None


def _like(incident: Incident, likeness: Likeness) -> dict[str, Sequence[str]]:
    """The nearest marked incidents, or else the examples that the node named."""
    nearest = [one.incident for one in likeness.nearest(incident.id, NEAREST, marked_only=True)]
    return {"like": [f"{one.mark} ({one.id})" for one in nearest] or incident.like}


def _figure(incident: Incident, recording: Path, colours: dict[str, str]) -> dict[str, Any]:
    colours = {joint: colours[joint] for joint in incident.joint_names}
    png = incident_plot(incident, recording, colours)
    return {"incident": incident, "colours": colours, "plot": png and data_url(png)}


def _draw(incident: Incident, columns: Columns, colours: dict[str, str]) -> Figure:
    numbers = columns.numbers
    time = columns.time - incident.start
    figure = Figure(figsize=(5.4, 3.6), dpi=120)
    figure.subplots_adjust(0.12, 0.12, 0.98, 0.98, hspace=0.15)
    score, effort, speed = figure.subplots(3, sharex=True, gridspec_kw={"height_ratios": (3, 3, 2)})
    score.plot(time, numbers(IMPACT), color=RED, linewidth=0.6)
    score.plot(time, numbers(SCORE), color=INK)
    score.axhline(1.0, color=GREY, linestyle="--")
    score.set(ylabel="Score", ylim=(0.0, None))
    band = {"color": _EXPECTED_COLOUR, "linewidth": 0, "transform": score.get_xaxis_transform()}
    score.fill_between(time, 0.9, 1.0, where=numbers("expect_contact") > 0, **band)

    # Without a model, only an effort limit alarms.
    signal = RESIDUAL if incident.residual else "effort"
    for joint in sorted(incident.joint_names, key=incident.joints.__contains__):
        width = 1.5 if joint in incident.joints else 0.5
        effort.plot(time, numbers(f"{joint}/{signal}"), color=colours[joint], linewidth=width)
    effort.set_ylabel(signal.capitalize())
    if incident.velocity:
        velocities = [numbers(f"{joint}/velocity") for joint in incident.joint_names]
        speed.plot(time, np.abs(velocities).max(axis=0), color=BLUE)
    speed.set(ylabel="Speed", xlabel="Seconds", ylim=(0.0, None), xlim=(time.min(), time.max()))

    end = time.max() if incident.end is None else incident.end - incident.start
    shade = label_colours([incident.label])[incident.label]
    for axes in (score, effort, speed):
        axes.axvspan(0.0, end, color=shade, alpha=0.25, linewidth=0)
    figure.align_ylabels()
    return figure
