"""The report from top to bottom."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...estimator.parameters import SCHEMA
from .. import wording
from ..comparison import Comparison
from ..evaluation import Evaluation
from ..sensitivity import sensitivity
from ..tables import Table
from ..wording import Scores, figure
from . import moments
from .charts import draw_reliability, draw_sensitivity
from .drawing import image, plot_style
from .forces import force_sections
from .markup import Html, folded, join, note, section, table, tag, write_page

TITLE = "Contact detection report"


def write_report(
    path: str | Path, evaluation: Evaluation, setup: str, comparison: Comparison | None = None
) -> None:
    """`evaluation` must be a detailed one. `setup` says in a sentence what was replayed how."""
    with plot_style():
        body = _body(evaluation, setup, comparison)
    write_page(path, TITLE, body)


def _body(evaluation: Evaluation, setup: str, comparison: Comparison | None) -> Html:
    scores = evaluation.scores()
    lines = moments.timelines(evaluation)
    parts = [
        tag("h1", TITLE),
        note(setup),
        *(tag("p", warning, class_="warning") for warning in evaluation.warnings),
        _cards(scores),
        section("Summary", tag("ul", *(tag("li", line) for line in wording.summary(scores)))),
        moments.timeline_section(lines),
    ]
    if scores["labelled_samples"]:
        parts += [_scores(evaluation, scores), moments.missed_section(lines)]
        parts += [moments.masked_section(lines), moments.false_alarm_section(lines)]
    if unlabelled := [line for line in lines if not line.labelled]:
        parts.append(moments.detected_section(unlabelled))
    parts += [force_sections(lines), moments.drift_section(lines), _sensitivity(evaluation, scores)]
    if scores["confusion"]:
        parts.append(_per_sample(evaluation, scores))
    if comparison:
        parts.append(section("Classifiers", note(comparison.method), table(comparison.table())))
    parts += [
        _parameters(evaluation.parameters),
        note("dense_armor_ros is not safety-rated. Keep the robot's own collision thresholds on."),
    ]
    return tag("main", *parts)


def _cards(scores: Scores) -> Html:
    if scores["labelled_samples"]:
        remarks = [""] * len(wording.BRIEF_HEADER)
        if baseline := scores["baselines"].get("fixed_threshold"):
            remarks = [f"fixed threshold: {cell}" for cell in wording.brief(baseline)]
        cards = list(zip(wording.BRIEF_HEADER, wording.brief(scores), remarks, strict=True))
    else:
        shares = {label: count / scores["samples"] for label, count in scores["labels"].items()}
        cards = [
            ("Length", wording.duration(scores["duration_s"]), f"{scores['samples']:,} samples"),
            ("Alarms", f"{scores['alarms']:,}", "unbroken runs of a touch label"),
            ("Called free", f"{shares.get('free', 0.0):.1%}", "of the samples"),
            ("Called unknown", f"{shares.get('unknown', 0.0):.1%}", "of the samples"),
        ]
    return tag(
        "div",
        *(
            tag("div", title, tag("b", value), tag("small", remark), class_="card")
            for title, value, remark in cards
        ),
        class_="cards",
    )


def _scores(evaluation: Evaluation, scores: Scores) -> Html:
    parts = [
        note(
            "An event is an unbroken run of true labels other than free. An alarm between its "
            "start and 0.3 s after its end detects it. An alarm more than 0.3 s from every event "
            "is false. An event is masked if the alarm had begun on free time more than 0.3 s "
            "before it. Delays are those of the events that were detected and not masked. Clear "
            "means free with the status ok. Balanced accuracy is the mean of the shares of free "
            "and of touched samples that were called so."
        ),
        table(wording.score_table(scores)),
        *map(note, wording.baseline_notes(scores)),
    ]
    if evaluation.limits:
        limits = evaluation.limits.by_joint()
        rows = [(joint, f"{low:.4g}", f"{high:.4g}") for joint, (low, high) in limits.items()]
        parts.append(folded("Those limits", table(Table(("Joint", "Lower", "Upper"), rows))))
    if len(evaluation.replays) > 1:
        parts += [tag("h3", "By recording"), table(wording.recordings_table(evaluation))]
    return section("Scores", *parts)


def _sensitivity(evaluation: Evaluation, scores: Scores) -> Html:
    swept = sensitivity([one.trace for one in evaluation.replays], evaluation.parameters)
    if swept is None:
        return join()
    names = [f"{v:g} (in use)" if v == swept.current else f"{v:g}" for v in swept.scores]
    explanation = note(
        f"What other values of {swept.parameter} would have given; lower is more sensitive. Only "
        "the decision is redone, not the learning that an alarm pauses. To choose a value, use "
        "dense-armor-ros tune, which checks it on data that it did not train on."
    )
    if not scores["events"] or not scores["free_minutes"]:
        rows = [
            (name, str(one["alarms"]), figure(wording.alarm_share(one), ".1%"))
            for name, one in zip(names, swept.scores.values(), strict=True)
        ]
        header = (swept.parameter, "Alarms", "Samples in alarm")
        return section("Sensitivity", explanation, table(Table(header, rows)))
    rows_scored = [
        (name, *wording.brief(one)[:4])
        for name, one in zip(names, swept.scores.values(), strict=True)
    ]
    listed = Table(("Value", *wording.BRIEF_HEADER[:4]), rows_scored)
    plot = image(draw_sensitivity(swept), "Median delay against false alarms per hour")
    return section(
        "Delay against false alarms",
        explanation,
        tag("div", tag("div", plot), tag("div", table(listed)), class_="pair"),
    )


def _per_sample(evaluation: Evaluation, scores: Scores) -> Html:
    diagram = draw_reliability([one.trace for one in evaluation.replays])
    confusion = tag(
        "div",
        tag("h3", "Confusion matrix"),
        note("Samples by true label (rows) and estimated label (columns), without no_data."),
        table(wording.confusion_table(scores)),
    )
    reliability = tag(
        "div",
        tag("h3", "Reliability of the probabilities"),
        note("On the dashed line they can be taken at face value. Above it they are too low."),
        image(diagram, "Reliability diagram"),
    )
    return section("Sample by sample", tag("div", confusion, reliability, class_="pair"))


def _parameters(parameters: Mapping[str, Any]) -> Html:
    def listing(names: list[str]) -> Html:
        rows = [(n, wording.setting(parameters[n]), SCHEMA[n].description) for n in names]
        return table(Table(("Parameter", "Value", "Meaning"), rows, text_columns=3))

    changed = [name for name, value in parameters.items() if value != SCHEMA[name].default]
    return section(
        "Parameters",
        tag("p", "These differ from the defaults:" if changed else "All are at their defaults."),
        listing(changed) if changed else "",
        folded(f"All {len(parameters)} parameters", listing(list(parameters))),
    )
