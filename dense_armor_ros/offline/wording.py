"""Scores as tables and sentences, the same in the terminal and in the report."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..estimator import Wear
from ..estimator.labels import ADAPTING, FREE, NO_DATA, UNFAMILIAR, UNKNOWN, WARMING_UP, is_alarm
from ..estimator.teaching.event_examples import BUILT_IN
from .evaluation import Evaluation
from .tables import Table

Scores = Mapping[str, Any]

BASELINES = {
    "fixed_threshold": (
        "Fixed threshold",
        "a lower and an upper limit on each joint's effort, set with hindsight to the tightest "
        "that give no false alarm on these recordings.",
    ),
    "repeat_last_label": (
        "Repeat last label",
        "answers with the last true label that the estimator had been given, and ignores the "
        "robot. It scores well when labels are instant, so judge --learn against it.",
    ),
}
_STATUSES = {
    WARMING_UP: "it was still warming up and answered unknown",
    UNFAMILIAR: "the motion was unfamiliar, so the answers are less certain",
    ADAPTING: "it was adapting after a drift alarm",
    NO_DATA: "there was no usable data",
}
BRIEF_HEADER = ("Events detected", "Median delay", "False alarms / h", "Clear", "Balanced accuracy")


def figure(value: float | None, form: str, unit: str = "") -> str:
    return "-" if value is None else f"{value:{form}}{unit}"


def rate(value: float | None) -> str:
    """At least two significant digits, and no exponent."""
    return figure(value, ",.0f" if value and value >= 10 else ".2g")


def clear_share(scores: Scores) -> str:
    """Rounded down, so that 100% means all of the time."""
    share = scores["clear_share"]
    return figure(share and math.floor(round(share * 1e4, 6)) / 1e4, ".2%")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def setting(value: Any) -> str:
    """A parameter's value as it would be typed."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(setting, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def alarm_share(scores: Scores) -> float:
    return sum(n for label, n in scores["labels"].items() if is_alarm(label)) / scores["samples"]


def brief(scores: Scores) -> list[str]:
    """The cells under `BRIEF_HEADER`."""
    masked = f" ({scores['events_masked']} masked)" if scores["events_masked"] else ""
    return [
        f"{scores['events_detected']} / {scores['events']}{masked}",
        figure(scores["median_delay_ms"], ".0f", " ms"),
        rate(scores["false_alarms_per_hour"]),
        clear_share(scores),
        figure(scores["balanced_accuracy"], ".3f"),
    ]


def brief_table(title: str, rows: Iterable[tuple[str, Scores]]) -> Table:
    return Table((title, *BRIEF_HEADER), [(name, *brief(scores)) for name, scores in rows])


def score_table(scores: Scores) -> Table:
    """Every score, with a column for each baseline."""
    columns = [scores, *scores["baselines"].values()]
    cells = [_score_cells(column) for column in columns]
    rows = [[title, *(column[title] for column in cells)] for title in cells[0]]
    return Table(["", "Estimator", *(BASELINES[name][0] for name in scores["baselines"])], rows)


def _score_cells(scores: Scores) -> dict[str, str]:
    return {
        "Events detected": f"{scores['events_detected']} / {scores['events']}",
        "Events masked by a false alarm": str(scores["events_masked"]),
        "Events given the right class": f"{scores['events_right']} / {scores['events']}",
        "Median delay": figure(scores["median_delay_ms"], ".0f", " ms"),
        "95th percentile delay": figure(scores["p95_delay_ms"], ".0f", " ms"),
        "Longest delay": figure(scores["max_delay_ms"], ".0f", " ms"),
        "False alarms": str(scores["false_alarms"]),
        "Minutes of free time observed": figure(scores["free_minutes"], ".1f"),
        "False alarms / min": figure(scores["false_alarms_per_min"], ".2f"),
        "False alarms / h": rate(scores["false_alarms_per_hour"]),
        "False alarms / h, 95% upper bound": rate(scores["false_alarms_per_hour_upper95"]),
        "Free time clear": clear_share(scores),
        "Free time in alarm": figure(scores["false_alarm_share"], ".1%"),
        "Free time unknown": figure(scores["unknown_share"], ".1%"),
        "Balanced accuracy": figure(scores["balanced_accuracy"], ".3f"),
        "Accuracy": figure(scores["accuracy"], ".3f"),
        "Log loss": figure(scores["log_loss"], ".3f"),
    }


def recordings_table(evaluation: Evaluation) -> Table:
    rows = []
    for index, replay in enumerate(evaluation.replays):
        name, one = replay.name, evaluation.scores(index)
        rows.append([name, duration(one["duration_s"]), str(one["alarms"]), *brief(one)])
        for key, baseline in one["baselines"].items() if one["labelled_samples"] else ():
            title = f"  {BASELINES[key][0].lower()}"
            rows.append([title, "", str(baseline["alarms"]), *brief(baseline)])
    return Table(("Recording", "Length", "Alarms", *BRIEF_HEADER), rows)


def labels_table(scores: Scores) -> Table:
    """How often each label was given, which is all there is to count without true labels."""
    counts = scores["labels"]
    return Table(
        ("Estimated", "Samples", "Share"),
        [
            (label, f"{counts[label]:,}", f"{counts[label] / scores['samples']:.1%}")
            for label in in_order(counts)
        ],
    )


def has_classes(scores: Scores) -> bool:
    """Whether the events have, or were given, a class of the user's own."""
    confusion = scores["event_confusion"]
    return bool({*confusion, *(name for row in confusion.values() for name in row)} - {*BUILT_IN})


def confusion_table(scores: Scores, by_event: bool = False) -> Table:
    confusion = scores["event_confusion" if by_event else "confusion"]
    labels = in_order([*confusion, *(label for row in confusion.values() for label in row)])
    return Table(
        ["Events: true \\ given" if by_event else "True \\ estimated", *labels],
        [
            [truth, *(f"{confusion[truth].get(label, 0):,}" for label in labels)]
            for truth in in_order(confusion)
        ],
    )


def in_order(labels: Iterable[str]) -> list[str]:
    """Each once: `free`, `contact`, the other touches, `unknown`."""
    return sorted(set(labels), key=lambda n: (n != FREE, n == UNKNOWN, n != "contact", n))


def baseline_notes(scores: Scores) -> list[str]:
    return [": ".join(BASELINES[name]) for name in scores["baselines"]]


def summary(scores: Scores, wear: Sequence[Wear] = ()) -> list[str]:
    """The result in plain words."""
    if scores["labelled_samples"]:
        sentences = [detection(scores), *_classes(scores), *_false_alarms(scores)]
    else:
        sentences = [
            f"The estimator raised {counted(scores['alarms'], 'alarm')} in "
            f"{duration(scores['duration_s'])}, covering {alarm_share(scores):.1%} of the "
            "samples. There are no true labels, so nothing is scored."
        ]
    for status, meaning in _STATUSES.items():
        if count := scores["statuses"].get(status):
            share = count / scores["samples"]
            percent = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
            sentences.append(f"For {counted(count, 'sample')} ({percent}) {meaning}.")
    if scores["statuses"].get(WARMING_UP, 0) > scores["samples"] / 2:
        sentences.append("To get answers from the first sample on, train a model and pass --model.")
    if scores["drift_alarms"]:
        sentences.append(f"It raised {counted(scores['drift_alarms'], 'drift alarm')}.")
    if worn := [one.joint for one in wear if one.worn]:
        sentences.append(
            f"The friction, gain or offset of {', '.join(worn)} ended far from the model's own, as "
            "on a worn, cold or other arm. The estimator allowed for that."
        )
    return sentences


def wear_table(wear: Sequence[Wear]) -> Table:
    def multiple(times: float | None) -> str:
        return "not seen" if times is None else f"{times:.2f}x"

    rows = [
        (
            f"{one.joint} (far off)" if one.worn else one.joint,
            *map(multiple, (one.dry_friction, one.viscous_friction, one.gain)),
            f"{one.offset:+.2g}",
        )
        for one in wear
    ]
    return Table(("Against the model", "Dry friction", "Viscous friction", "Gain", "Offset"), rows)


def detection(scores: Scores) -> str:
    if not scores["events"]:
        return "The labels hold no event, so this says nothing about detection."
    text = f"The estimator detected {scores['events_detected']:,} of "
    text += counted(scores["events"], "event")
    if scores["median_delay_ms"] is not None:
        text += f", typically after {scores['median_delay_ms']:.0f} ms"
        text += f" and at worst after {scores['max_delay_ms']:.0f} ms"
    if masked := scores["events_masked"]:
        text += (
            f". Of the others, {masked:,} began inside an older false alarm, so nothing shows "
            "whether such a masked event was noticed. An alarm that runs into an event is not "
            "counted among the false ones"
        )
    return text + "."


def _classes(scores: Scores) -> list[str]:
    if not has_classes(scores):
        return []
    text = f"It gave {scores['events_right']:,} of {counted(scores['events'], 'event')} the right "
    text += f"class ({scores['event_accuracy']:.0%})."
    errors = [
        (count, truth, given)
        for truth, row in scores["event_confusion"].items()
        for given, count in row.items()
        if given != truth
    ]
    if errors:
        count, truth, given = max(errors)
        text += f" Its commonest error was to call {truth} {given}, {counted(count, 'time')}."
    return [text]


def _false_alarms(scores: Scores) -> list[str]:
    if scores["false_alarms_per_min"] is None:
        return ["The labels hold no free time, so this says nothing about false alarms."]
    sentences = [
        f"It raised {counted(scores['false_alarms'], 'false alarm')} in "
        f"{duration(60 * scores['free_minutes'])} of free time, which is "
        f"{rate(scores['false_alarms_per_hour'])} false stops an hour. The true rate may be as "
        f"high as {rate(scores['false_alarms_per_hour_upper95'])} (95% upper bound).",
        f"It was clear (free, with the status ok) for {clear_share(scores)} of the free time.",
    ]
    if scores["false_alarm_share"] > 0.1:
        sentences.append(
            f"It was in alarm for {scores['false_alarm_share']:.0%} of the free time: a long "
            "alarm that touches an event is not counted as false, but it stops the robot too."
        )
    return sentences
