"""The report's sections on what happened when: timelines, close-ups and lists.

Every count of pictures is limited, so that the page stays under 10 MB whatever was recorded.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...estimator.labels import OK
from ...estimator.sample import worn_in_words
from ..evaluation import Evaluation
from ..scoring import Run
from ..tables import Table
from ..wording import counted, duration
from .drawing import JOINT_COLOURS, STATUS_COLOURS, image, label_colours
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


def overview(lines: Sequence[Timeline]) -> dict[str, Any]:
    shown = lines[:MAX_OVERVIEWS]
    total_s = sum(line.replay.scorer.elapsed for line in shown)
    part_s = SHORTEST_PART_S * max(math.ceil(total_s / MAX_PARTS / SHORTEST_PART_S), 1)
    joints, left_out = lines[0].replay.trace.joints, len(lines) - len(shown)
    seen = {status for line in lines for _, _, status in line.replay.scorer.samples} | {OK}
    return {
        "legends": {
            "State": lines[0].colours,
            "Status": {name: colour for name, colour in STATUS_COLOURS.items() if name in seen},
            "Joints": dict(zip((joints[i] for i in lines[0].joints), JOINT_COLOURS, strict=False)),
        },
        "joints": len(joints),
        "recordings": [_whole(line, part_s) for line in shown],
        "left_out": counted(left_out, "more recording") if left_out else "",
        "has_errors": any(line.missed or line.false_alarms for line in lines),
    }


def _whole(line: Timeline, part_s: float) -> dict[str, Any]:
    length = line.replay.scorer.elapsed
    count = math.ceil(length / part_s - 0.1) if length > 1.5 * part_s else 0
    spans = pairwise(np.linspace(0.0, length, count + 1))
    return {
        "name": line.replay.name,
        "plot": image(draw(line, 0.0, length)),
        "parts": [(start, end, image(draw(line, start, end))) for start, end in spans],
        "part_length": duration(length / max(count, 1)),
    }


def close_ups(lines: Sequence[Timeline]) -> dict[str, Any]:
    """Each kind of moment that is worth a look, listed, and the longest drawn."""
    missed = [(line, event) for line in lines for event in line.missed]
    masked = [(line, run) for line in lines for run in line.replay.scorer.events if run.masked]
    false_alarms = [(line, alarm) for line in lines for alarm in line.false_alarms]
    unlabelled = [line for line in lines if not line.labelled]
    alarms = [(line, alarm) for line in unlabelled for alarm in line.replay.scorer.alarms]
    labelled = len(unlabelled) < len(lines)
    return {
        "missed": _listed(missed, MAX_MISSED) if labelled else None,
        "masked": _listed(masked, MAX_ALARMS) if labelled else None,
        "false_alarms": _listed(false_alarms, MAX_ALARMS) if labelled else None,
        "unlabelled": _listed(alarms, MAX_ALARMS) if unlabelled else None,
    }


def _listed(moments: Sequence[Moment], most: int) -> dict[str, Any]:
    header = ("Recording", "Label", "Start, s", "End, s", "Highest contact score")
    longest = sorted(moments, key=lambda moment: moment[1].start - moment[1].end)[:most]
    return {
        "table": Table(header, [_row(*moment) for moment in moments], text_columns=2),
        "figures": [_close_up(*moment) for moment in longest],
    }


def _row(line: Timeline, run: Run) -> list[str]:
    first, last = np.searchsorted(line.time, (run.start, run.end))
    peak = line.rows["contact_score"][first : last + 1].max()
    name = Path(line.replay.name).name
    return [name, ", ".join(run.labels), f"{run.start:.2f}", f"{run.end:.2f}", f"{peak:.1f}"]


def _close_up(line: Timeline, run: Run) -> dict[str, str]:
    caption = f"{', '.join(run.labels)} at {run.start:.2f} s in {Path(line.replay.name).name}"
    figure = draw(line, max(run.start - CONTEXT_S, 0.0), run.end + CONTEXT_S, close_up=True)
    return {"caption": caption, "plot": image(figure)}


def drift_table(lines: Sequence[Timeline]) -> Table:
    rows = [
        (
            Path(line.replay.name).name,
            ("allowed for" if event.wear else "model replaced") if event.swapped else "alarm",
            event.cause,
            ("" if event.swapped else worn_in_words(event.wear)) or ", ".join(event.joints),
            f"{time:.2f}",
        )
        for line in lines
        for time, event in line.replay.trace.drift
    ]
    return Table(("Recording", "What", "Cause", "Joints", "Time, s"), rows, text_columns=4)
