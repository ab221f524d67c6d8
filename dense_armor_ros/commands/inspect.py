"""Show a recording's topics, joints, rate, gaps and bad values, and whether it is usable.

Of a model (.npz) it shows the classes, their examples, the payloads and the age.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from ..estimator.storage.file import is_model
from ..estimator.urdf import read_description
from ..offline.inspection import Inspection, inspect_recording
from ..offline.model_summary import summary_of, summary_text
from ..offline.progress import progress
from ..offline.tables import Table, printable, wrapped
from ..offline.urdf_fit import check_urdf
from ..recordings import open_recording
from .options import add_columns_option, warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="REC|MODEL", help="a bag, a CSV file or a model")
    parser.add_argument("--topic", help="the JointState topic, when a bag has several")
    add_columns_option(parser)
    parser.add_argument("--label-topic", metavar="TOPIC", help="a std_msgs/String topic of labels")
    parser.add_argument("--labels", metavar="FILE", help="a CSV of start,end,label in seconds")
    parser.add_argument(
        "--urdf", metavar="FILE", help="also say how well this URDF fits each joint"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    path = Path(args.recording).expanduser()
    if path.suffix.lower() == ".npz" or is_model(path):
        summary = summary_of(path)
        print(json.dumps(summary, indent=2) if args.json else summary_text(summary))
        return 0
    if args.urdf:
        read_description(args.urdf)
    recording = open_recording(
        args.recording, args.topic, args.label_topic, args.labels, columns=args.columns
    )
    found = inspect_recording(recording, progress(recording, "reading"))
    fit = check_urdf(recording, {"urdf.path": args.urdf}) if args.urdf else None
    if args.json:
        print(json.dumps(asdict(found) | ({"urdf": asdict(fit)} if fit else {}), indent=2))
    else:
        print(_as_text(found), *([fit.as_text()] if fit else []), sep="\n\n")
    warn(found.warnings)
    return 0


def _as_text(found: Inspection) -> str:
    blocks = [_summary(found)]
    if found.topics:
        rows = [(topic.name, topic.type, f"{topic.count:,}") for topic in found.topics]
        blocks.append(str(Table(("topic", "type", "messages"), rows, text_columns=2)))
    if found.effort_range:
        rows = [(name, f"{lo:.4g}", f"{hi:.4g}") for name, (lo, hi) in found.effort_range.items()]
        blocks.append(str(Table(("joint", "least effort", "most effort"), rows)))
    if found.skipped:
        lines = (f"{n:,} skipped: {found.skip_reasons[key]}" for key, n in found.skipped.items())
        blocks.append("\n".join(map(wrapped, lines)))
    verdict = "The efforts are usable." if found.usable else f"Not usable: {found.reason}."
    return "\n\n".join([*blocks, wrapped(verdict)])


def _summary(found: Inspection) -> str:
    facts: dict[str, object] = {
        "recording": found.path,
        "topic": found.topic,
        "samples": f"{found.samples:,}, of which {found.usable_samples:,} usable",
        "ignored": found.ignored and f"{found.ignored:,} parts or messages of other devices",
        "joints": ", ".join(found.joints),
        "left out": ", ".join(found.left_out),
        "labels": ", ".join(f"{label} {n:,}" for label, n in found.labels.items()) or "none",
    }
    if found.rate_hz is not None:
        facts["rate"] = f"{found.rate_hz:.4g} Hz for {found.duration_s:.1f} s"
        facts["gaps"] = f"{found.gaps}; the longest step is {found.longest_step_s:.3g} s"
        facts["jumps back"] = found.jumps_back
    return "\n".join(f"{name:<11}{printable(str(fact))}" for name, fact in facts.items() if fact)
