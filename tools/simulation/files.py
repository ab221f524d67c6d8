"""Simulated runs as files."""

import csv
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

from dense_armor_ros.estimator.atomic import replacing

from .run import Run


def write_recording(run: Run, path: Path) -> None:
    """Write `path`, and the events to the same name ending in `.events.json`."""
    columns: dict[str, Iterable[object]] = {"time": run.time}
    for quantity in ("position", "velocity", "effort"):
        for joint, values in zip(run.joints, getattr(run, quantity).round(6).T, strict=True):
            columns[f"{joint}/{quantity}"] = values
    columns["label"] = run.labels
    if run.payloads[0] is not None:
        columns["payload"] = run.payloads
    write_columns(columns, path)
    with replacing(path.with_suffix(".events.json"), "w", encoding="utf-8") as file:
        json.dump([asdict(event) for event in run.events], file, indent=1)


def write_columns(columns: Mapping[str, Iterable[object]], path: Path) -> None:
    with replacing(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
