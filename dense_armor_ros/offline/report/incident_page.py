"""A page with a plot of each incident, drawn from what the node itself saw."""

import csv
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ...estimator.sample import Array
from ...estimator.text import from_cell
from ...incidents.folder import IncidentFolder
from ...incidents.incident import Incident
from ...incidents.surroundings import IMPACT, RESIDUAL, SCORE
from ..incident_list import Groups, incident_table, overview, sections
from ..progress import progress
from .drawing import BLUE, GREY, INK, JOINT_COLOURS, RED, image, label_colours, plot_style
from .markup import Html, folded, legend, note, section, table, tag, write_page

TITLE = "Incidents"
_SHOWN_AT_ONCE = 4
_EXPECTED_COLOUR = "#9ecae1"


def write_incident_page(path: str, folder: IncidentFolder, groups: Groups) -> None:
    with plot_style():
        parts = [_section(title, members, folder) for title, members in sections(groups)]
    guide = (
        "Each plot shows the contact score (black) and the collision score (red) as multiples of "
        "their thresholds, the effort that free motion does not explain, and the speed of the "
        "fastest joint. The alarm is shaded, and a blue band marks where a contact was expected."
    )
    body = tag("main", tag("h1", TITLE), tag("p", overview(groups)), note(guide), *parts)
    write_page(path, TITLE, body)


def _section(title: str, members: Sequence[Incident], folder: IncidentFolder) -> Html:
    drawing = progress(members, "Drawing", "incidents")
    figures = [_figure(one, folder.recording_of(one)) for one in drawing]
    shown, more = figures[:_SHOWN_AT_ONCE], figures[_SHOWN_AT_ONCE:]
    return section(
        title,
        table(incident_table(members), most_rows=len(members)),
        tag("div", *shown, class_="pair"),
        folded(f"Show {len(more)} more", tag("div", *more, class_="pair")) if more else "",
    )


def _figure(incident: Incident, recording: Path) -> Html:
    caption = tag("figcaption", f"{incident.id}: {incident.how_hard()}")
    colours = dict(zip(incident.joints, cycle(JOINT_COLOURS)))
    try:
        plot = image(_draw(incident, _columns(recording), colours), f"Incident {incident.id}")
    except (OSError, ValueError, KeyError, csv.Error):
        return tag("figure", caption, note(f"{recording.name} is missing, or has been changed."))
    return tag("figure", caption, legend("Joints", colours.items()) if colours else "", plot)


def _columns(recording: Path) -> dict[str, Sequence[str]]:
    with open(recording, encoding="utf-8-sig", newline="") as file:
        return {from_cell(title): cells for title, *cells in zip(*csv.reader(file), strict=True)}


def _draw(incident: Incident, columns: dict[str, Sequence[str]], colours: dict[str, str]) -> Figure:
    def numbers(title: str) -> Array:
        return np.array([float(cell or "nan") for cell in columns[title]])

    time = numbers("time") - incident.start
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
    for joint in sorted(incident.joint_names, key=colours.__contains__):
        effort.plot(time, numbers(f"{joint}/{signal}"), color=colours.get(joint, GREY))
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
