"""What the Now view shows."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from ..ros.conditions import LATCHED, SLOW
from ..ros.guard.machine import RUNNING, SLOWED
from .headline import headline

Summary = Mapping[str, Any]
Card = tuple[str, str, str]

_DRIFT = {
    "dynamics": "The arm or its load has changed",
    "novelty": "The arm keeps moving in new ways",
    "loss": "The taught classes are named wrongly more often",
}


def now_view(
    summary: Summary | None,
    guard: Mapping[str, Any] | None,
    had_guard: bool,
    lately: Collection[Summary],
) -> dict[str, Any]:
    """The values of `panel/now.html`. A silent node is `None`, and `lately` its last summaries."""
    if guard and guard["state"] in (RUNNING, SLOWED):
        slow_for = SLOW & {word for one in lately for word in one["conditions"]}
        if slow_for := slow_for.union(guard["slow_for"]):
            guard = {**guard, "state": SLOWED, "slow_for": sorted(slow_for)}
    view = {"headline": headline(summary, guard, had_guard), "guard": guard, "summary": summary}
    if summary is None:
        return view
    return view | {
        "latched": LATCHED in summary["conditions"],
        "figures": [_sensitivity(summary, lately), _warm_up(summary), _last_alarm(summary)],
        "closer": [_force(summary), _payload(summary)],
        "drift": [_drift(one) for one in summary["drift"]],
    }


def _sensitivity(summary: Summary, lately: Collection[Summary]) -> Card:
    if not summary["alarm_level"]:
        return "Sensitivity", "None", "No touch would be felt"
    if summary["no_forces"]:
        dullest = max(one["dullness"] or 0.0 for one in (summary, *lately))
        figure = f"{dullest:.1f}x" if dullest else "–"
        return "Sensitivity", figure, "The alarm level against its usual size"
    worst = max(one["sensitivity_n"] or math.inf for one in (summary, *lately))
    if worst == math.inf:
        return "Sensitivity", "Not known", "Some force on the tool would go unfelt here"
    return "Sensitivity", f"{math.ceil(worst)} N", "A harder push on the tool alarms"


def _warm_up(summary: Summary) -> Card:
    if (progress := summary["warm_up"]) < 1.0:
        return "Warm-up", f"{math.floor(100 * progress)}%", "It advances while the arm moves"
    return "Warm-up", "Done", "The arm has been learned"


def _last_alarm(summary: Summary) -> Card:
    if not (alarm := summary["last_alarm"]):
        return "Last alarm", "None", "Since the estimator started"
    contact = alarm["contact"] or {}
    where = contact.get("link") or ", ".join(alarm["joints"])
    parts = (_ago(alarm["age_s"]), contact.get("force"), where and f"on {where}")
    return "Last alarm", alarm["label"], ", ".join(filter(None, parts))


def _force(summary: Summary) -> Card:
    if not (contact := summary["contact"]):
        return "Force", "–", _why_none(summary) or "Shown during an alarm"
    link = contact["link"]
    return "Force", contact["force"], f"On {link}" if link else "The link is not known"


def _payload(summary: Summary) -> Card:
    if (kg := summary["payload_kg"]) is None:
        return "Payload", "–", _why_none(summary) or "Not weighed yet"
    return "Payload", f"{round(kg, 1) + 0.0:.1f} kg", "Beyond the lightest load that was learned"


def _why_none(summary: Summary) -> str:
    return summary["no_forces"] and f"Not known: {summary['no_forces']}"


def _drift(event: Mapping[str, Any]) -> str:
    where = f" ({', '.join(event['joints'])})" if event["joints"] else ""
    what = "The change has been learned" if event["swapped"] else _DRIFT[event["cause"]]
    return f"{what}{where}, {_ago(event['age_s'])}"


def _ago(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"
