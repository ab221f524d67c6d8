"""What a model holds, for `inspect`."""

import time
from datetime import datetime
from pathlib import Path
from typing import Any

from ..estimator import StateEstimator
from ..estimator.contents import contents_of
from ..estimator.storage.previous import previous_of
from .tables import Table, printable
from .wording import counted, duration


def summary_of(path: Path) -> dict[str, Any]:
    """Ready for JSON. Raises `InputError` if the file is no model."""
    contents = contents_of(StateEstimator.load(path))
    written, previous = path.stat().st_mtime, previous_of(path)
    return {
        "model": str(path),
        "written": datetime.fromtimestamp(written).astimezone().isoformat(" ", "seconds"),
        "age_s": max(time.time() - written, 0.0),
        "previous": str(previous) if previous.is_file() else None,
        **contents,
    }


def summary_text(summary: dict[str, Any]) -> str:
    facts = {
        "model": summary["model"],
        "written": f"{summary['written']}, {_age(summary['age_s'])} ago",
        "previous": summary["previous"],
        "joints": ", ".join(summary["joints"]) or "none yet",
        "features": summary["features"] + (", with a URDF" if summary["urdf"] else ""),
        "samples by": summary["learner"],
        "events by": summary["event_learner"],
    }
    classes = [
        (
            name + (" (harmless)" if one["harmless"] else ""),
            *(
                "-" if one[key] is None else f"{one[key]:,}"
                for key in ("events", "marked", "samples")
            ),
        )
        for name, one in summary["classes"].items()
    ]
    payloads = [
        (name or "(none named)", "yes" if one["warm"] else "no", f"{one['samples']:,}")
        for name, one in summary["payloads"].items()
    ]
    tables = (
        Table(("class", "example events", "of them marks", "samples for detection"), classes),
        Table(("payload", "warmed up", "kept samples"), payloads, text_columns=2),
        Table(("marked incident", "mark"), list(summary["marks"].items()), text_columns=2),
    )
    head = "\n".join(f"{name:<11}{printable(fact)}" for name, fact in facts.items() if fact)
    return "\n\n".join([head, *(str(table) for table in tables if table.rows)])


def _age(seconds: float) -> str:
    if seconds < 2 * 3600:
        return duration(seconds)
    hours = round(seconds / 3600)
    return counted(hours, "hour") if hours < 48 else counted(hours // 24, "day")
