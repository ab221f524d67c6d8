"""What the template `pages/report.html` shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...estimator.parameters import SCHEMA
from ...pages import write_page
from .. import wording
from ..comparison import Comparison
from ..evaluation import Evaluation
from ..sensitivity import sensitivity
from ..tables import Table
from ..wording import Scores, figure
from . import moments
from .charts import draw_reliability, draw_sensitivity
from .drawing import image, plot_style
from .forces import forces


def write_report(
    path: str | Path, evaluation: Evaluation, setup: str, comparison: Comparison | None = None
) -> None:
    """`evaluation` must be a detailed one. `setup` says in a sentence what was replayed how."""
    scores, parameters = evaluation.scores(), evaluation.parameters
    changed = {name: value for name, value in parameters.items() if value != SCHEMA[name].default}
    lines = moments.timelines(evaluation)
    with plot_style():
        write_page(
            path,
            "report.html",
            setup=setup,
            warnings=evaluation.warnings,
            cards=_cards(scores),
            summary=wording.summary(scores, evaluation.wear),
            timeline=moments.overview(lines),
            scores=_scores(evaluation, scores) if scores["labelled_samples"] else None,
            **moments.close_ups(lines),
            forces=forces(lines),
            drift=moments.drift_table(lines),
            wear=wording.wear_table(evaluation.wear),
            sweep=_sweep(evaluation, scores),
            samples=_per_sample(evaluation, scores) if scores["confusion"] else None,
            comparison=comparison,
            changed=_parameter_table(changed),
            parameters=_parameter_table(parameters),
        )


def _cards(scores: Scores) -> list[tuple[str, str, str]]:
    if scores["labelled_samples"]:
        remarks = [""] * len(wording.BRIEF_HEADER)
        if baseline := scores["baselines"].get("fixed_threshold"):
            remarks = [f"fixed threshold: {cell}" for cell in wording.brief(baseline)]
        cards = list(zip(wording.BRIEF_HEADER, wording.brief(scores), remarks, strict=True))
        if wording.has_classes(scores):
            right = f"{scores['events_right']} / {scores['events']}"
            cards.insert(1, ("Right class", right, "by each alarm's last label"))
        return cards
    shares = {label: count / scores["samples"] for label, count in scores["labels"].items()}
    return [
        ("Length", wording.duration(scores["duration_s"]), f"{scores['samples']:,} samples"),
        ("Alarms", f"{scores['alarms']:,}", "unbroken runs of a touch label"),
        ("Called free", f"{shares.get('free', 0.0):.1%}", "of the samples"),
        ("Called unknown", f"{shares.get('unknown', 0.0):.1%}", "of the samples"),
    ]


def _scores(evaluation: Evaluation, scores: Scores) -> dict[str, Any]:
    limits = evaluation.limits.by_joint() if evaluation.limits else {}
    rows = [(joint, f"{low:.4g}", f"{high:.4g}") for joint, (low, high) in limits.items()]
    return {
        "table": wording.score_table(scores),
        "classes": wording.confusion_table(scores, True) if wording.has_classes(scores) else None,
        "notes": wording.baseline_notes(scores),
        "limits": Table(("Joint", "Lower", "Upper"), rows),
        "recordings": wording.recordings_table(evaluation) if len(evaluation.replays) > 1 else None,
    }


def _sweep(evaluation: Evaluation, scores: Scores) -> dict[str, Any] | None:
    swept = sensitivity([one.trace for one in evaluation.replays], evaluation.parameters)
    if swept is None:
        return None
    named = [
        (f"{value:g} (in use)" if value == swept.current else f"{value:g}", one)
        for value, one in swept.scores.items()
    ]
    header: tuple[str, ...]
    if scores["events"] and scores["free_minutes"]:
        header = ("Value", *wording.BRIEF_HEADER[:4])
        rows = [(name, *wording.brief(one)[:4]) for name, one in named]
        plot = image(draw_sensitivity(swept))
    else:
        header = (swept.parameter, "Alarms", "Samples in alarm")
        rows = [
            (name, str(one["alarms"]), figure(wording.alarm_share(one), ".1%"))
            for name, one in named
        ]
        plot = None
    return {"parameter": swept.parameter, "table": Table(header, rows), "plot": plot}


def _per_sample(evaluation: Evaluation, scores: Scores) -> dict[str, Any]:
    diagram = draw_reliability([one.trace for one in evaluation.replays])
    return {"confusion": wording.confusion_table(scores), "reliability": image(diagram)}


def _parameter_table(parameters: Mapping[str, Any]) -> Table:
    rows = [(n, wording.setting(value), SCHEMA[n].description) for n, value in parameters.items()]
    return Table(("Parameter", "Value", "Meaning"), rows, text_columns=3)
