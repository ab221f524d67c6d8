"""The report's sections on what happened when: timelines, close-ups and lists.

Every count of pictures is limited, so that the page stays under 10 MB whatever was recorded.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...estimator.labels import OK
from ..evaluation import Evaluation
from ..scoring import Run
from ..tables import Table
from ..wording import counted, duration
from .drawing import JOINT_COLOURS, STATUS_COLOURS, image, label_colours
from .markup import Html, folded, join, legend, note, section, table, tag
from .timeline import Timeline, draw, shown_joints

MAX_OVERVIEWS = 12
MAX_PARTS = 12
MAX_MISSED = 40
MAX_ALARMS = 8
SHORTEST_PART_S = 60
CONTEXT_S = 1.0

Moment = tuple[Timeline, Run]


def timelines(evaluation: Evaluation) -> list[Timeline]:
    replays = evaluation.replays
    labels = {name for one in replays for name in one.trace.classes}
    labels |= {n for one in replays for key in one.scorer.samples for n in key[:2] if n is not None}
    joints, colours = shown_joints(replays), label_colours(labels)
    return [
        Timeline(
            one,
            one.trace.rows(),
            joints,
            colours,
            evaluation.parameters["contact.threshold"],
            [e for e, d in zip(one.scorer.events, one.scorer.delays(), strict=True) if d is None],
            one.scorer.false_alarms(),
            any(truth is not None for truth, _, _ in one.scorer.samples),
        )
        for one in replays
    ]


def timeline_section(lines: Sequence[Timeline]) -> Html:
    shown = lines[:MAX_OVERVIEWS]
    total_s = sum(line.replay.scorer.elapsed for line in shown)
    part_s = SHORTEST_PART_S * max(math.ceil(total_s / MAX_PARTS / SHORTEST_PART_S), 1)
    blocks: list[str] = []
    for line in shown:
        length = line.replay.scorer.elapsed
        if len(lines) > 1:
            blocks.append(tag("h3", line.replay.name))
        blocks.append(image(draw(line, 0.0, length), "Timeline of the whole recording"))
        if length > 1.5 * part_s:
            blocks.append(_parts(line, part_s))
    left_out = len(lines) - len(shown)
    return section(
        "Timeline",
        _legends(lines),
        *blocks,
        note(f"{counted(left_out, 'more recording')} scored but not drawn.") if left_out else "",
        note(_explanation(lines)),
    )


def _explanation(lines: Sequence[Timeline]) -> str:
    text = (
        "The residual is the effort that free motion does not explain. The contact score is its "
        "size in units of the learned noise, cut off at the top; the dashed line is "
        "contact.threshold, at which the label-free rule alarms."
    )
    if any(line.missed or line.false_alarms for line in lines):
        text += " \u25bc marks a missed event and \u00d7 a false alarm."
    if any(line.replay.trace.drift for line in lines):
        text += " A purple line is a drift alarm; a dotted one, the change of model that ends it."
    return text


def _legends(lines: Sequence[Timeline]) -> Html:
    joints, shown = lines[0].replay.trace.joints, lines[0].joints
    seen = {status for line in lines for _, _, status in line.replay.scorer.samples} | {OK}
    return join(
        legend("State", lines[0].colours.items()),
        legend("Status", (item for item in STATUS_COLOURS.items() if item[0] in seen)),
        legend("Joints", zip((joints[i] for i in shown), JOINT_COLOURS, strict=False)),
        note(f"Of {len(joints)} joints, those with the largest residuals are drawn.")
        if len(shown) < len(joints)
        else "",
    )


def _parts(line: Timeline, part_s: float) -> Html:
    length = line.replay.scorer.elapsed
    count = math.ceil(length / part_s - 0.1)
    edges = np.linspace(0.0, length, count + 1)
    return folded(
        f"Enlarge: the same in {count} parts of {duration(length / count)}",
        *(
            image(draw(line, start, end), f"Timeline from {start:.0f} s to {end:.0f} s")
            for start, end in zip(edges[:-1], edges[1:], strict=True)
        ),
    )


def missed_section(lines: Sequence[Timeline]) -> Html:
    missed = [(line, event) for line in lines for event in line.missed]
    return _close_ups("Missed events", missed, MAX_MISSED, "No event was missed.")


def masked_section(lines: Sequence[Timeline]) -> Html:
    masked = [(line, run) for line in lines for run in line.replay.scorer.events if run.masked]
    return _close_ups("Masked events", masked, MAX_ALARMS, "") if masked else join()


def false_alarm_section(lines: Sequence[Timeline]) -> Html:
    alarms = [(line, alarm) for line in lines for alarm in line.false_alarms]
    return _close_ups("False alarms", alarms, MAX_ALARMS, "There was no false alarm.")


def detected_section(lines: Sequence[Timeline]) -> Html:
    alarms = [(line, alarm) for line in lines for alarm in line.replay.scorer.alarms]
    return _close_ups("Alarms where there are no labels", alarms, MAX_ALARMS, "There was no alarm.")


def _close_ups(title: str, moments: Sequence[Moment], most: int, if_none: str) -> Html:
    if not moments:
        return section(title, tag("p", if_none))
    longest = sorted(moments, key=lambda moment: moment[1].start - moment[1].end)[:most]
    figures = [_close_up(line, run) for line, run in longest]
    listed = table(
        Table(
            ("Recording", "Label", "Start, s", "End, s", "Highest contact score"),
            [_row(line, run) for line, run in moments],
            text_columns=2,
        )
    )
    return section(
        f"{title}: {len(moments):,}",
        listed if len(moments) <= 12 else folded("List them", listed),
        note(f"The {most} longest are drawn.") if len(moments) > most else "",
        tag("div", *figures[:4], class_="pair"),
        folded(f"Show {len(figures) - 4} more", tag("div", *figures[4:], class_="pair"))
        if len(figures) > 4
        else "",
    )


def _row(line: Timeline, run: Run) -> list[str]:
    first, last = np.searchsorted(line.time, (run.start, run.end))
    peak = line.rows["contact_score"][first : last + 1].max()
    name = Path(line.replay.name).name
    return [name, ", ".join(run.labels), f"{run.start:.2f}", f"{run.end:.2f}", f"{peak:.1f}"]


def _close_up(line: Timeline, run: Run) -> Html:
    caption = f"{', '.join(run.labels)} at {run.start:.2f} s in {Path(line.replay.name).name}"
    figure = draw(line, max(run.start - CONTEXT_S, 0.0), run.end + CONTEXT_S, close_up=True)
    return tag("figure", tag("figcaption", caption), image(figure, "Close-up"))


def drift_section(lines: Sequence[Timeline]) -> Html:
    rows = [
        (
            Path(line.replay.name).name,
            "model replaced" if event.swapped else "alarm",
            event.cause,
            ", ".join(event.joints),
            f"{time:.2f}",
        )
        for line in lines
        for time, event in line.replay.trace.drift
    ]
    if not rows:
        return join()
    return section(
        "Drift",
        note(
            "dynamics: the residual persisted across poses, as with a new payload. novelty: the "
            "motion stayed unfamiliar. loss: the classifier got worse on the labels."
        ),
        table(Table(("Recording", "What", "Cause", "Joints", "Time, s"), rows, text_columns=4)),
    )
