"""Options that the offline commands share, and the checks made before any long work."""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..estimator.errors import InputError
from ..estimator.labels import canonical
from ..estimator.parameters import resolve_parameters
from ..estimator.parameters.files import parse_assignment, read_parameter_file
from ..offline.preflight import check_usable
from ..recordings import Recording, open_recording
from ..recordings.incidents import is_incident, recordings_in
from ..recordings.layouts import EXAMPLE


def add_source_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recordings", nargs="+", metavar="REC", help="a bag, a CSV file or a folder of incidents"
    )
    parser.add_argument("--topic", help="the JointState topic, when a bag has several")
    add_columns_option(parser)


def add_columns_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--columns",
        metavar="KEY=TITLE,...",
        help=f"a table's own titles, with * for the joint, as in '{EXAMPLE}'",
    )


def add_recording_options(parser: argparse.ArgumentParser) -> None:
    """The source options, and where the labels are."""
    add_source_options(parser)
    parser.add_argument("--label-topic", metavar="TOPIC", help="a std_msgs/String topic of labels")
    parser.add_argument(
        "--labels",
        action="append",
        default=[],
        metavar="FILE",
        help="a CSV of start,end,label in seconds from the start; one per recording, in order",
    )


def add_parameter_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--params",
        action="append",
        default=[],
        metavar="FILE",
        help="the node's YAML parameter file; of several, the later wins",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one parameter, overriding --params; repeatable",
    )
    parser.add_argument(
        "--urdf", metavar="FILE", help="the robot's URDF, for newtons, the link and kilograms"
    )


def number_between(low: float, high: float = math.inf) -> Callable[[str], float]:
    """An argparse type for a finite number in a closed range."""

    def number(text: str) -> float:
        value = float(text)
        if not (math.isfinite(value) and low <= value <= high):
            wanted = f"from {low:g} to {high:g}" if math.isfinite(high) else f"{low:g} or more"
            raise argparse.ArgumentTypeError(f"must be {wanted}, not {text}")
        return value

    return number


def known_payload(text: str) -> tuple[str, float]:
    """An argparse type for NAME=KG."""
    name, _, kg = text.rpartition("=")
    try:
        if name.strip() and 0.0 < float(kg) < math.inf:
            return canonical(name.strip()), float(kg)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"must be a name and kilograms, such as box=2.5, not {text}")


def parameter_overrides(args: argparse.Namespace) -> dict[str, Any]:
    """Only the parameters that the user gave, so that a model's own apply to the rest."""
    overrides: dict[str, Any] = {}
    warnings: list[str] = []
    for path in args.params:
        overrides.update(read_parameter_file(path, warnings))
    warn(warnings)
    overrides.update(parse_assignment(assignment) for assignment in args.set)
    if args.urdf:
        overrides["urdf.path"] = args.urdf
    return overrides


def checked_inputs(args: argparse.Namespace) -> tuple[dict[str, Any], list[Recording]]:
    """The overrides and recordings to learn from, once they and `args.output` are checked."""
    overrides = parameter_overrides(args)
    parameters = resolve_parameters(overrides)
    check_outputs([args.output], input_paths(args))
    recordings = open_recordings(args, overrides)
    check_usable(recordings, parameters)
    return overrides, recordings


def open_recordings(args: argparse.Namespace, overrides: Mapping[str, Any]) -> list[Recording]:
    unread: list[str] = []
    paths = [path for named in args.recordings for path in recordings_in(named, unread)]
    warn(unread)
    if args.labels and len(args.labels) != len(paths):
        raise InputError(
            f"{len(args.labels)} --labels for {len(paths)} recordings: times in a labels "
            "file count from its recording's start, so give one for each, in the same order"
        )
    labels = args.labels or [None] * len(paths)
    recordings = [
        open_recording(path, args.topic, args.label_topic, intervals, columns=args.columns)
        for path, intervals in zip(paths, labels, strict=True)
    ]
    if args.topic is None and "input.topic" in overrides:
        for recording in recordings:
            _note_other_topic(recording, overrides["input.topic"])
    return recordings


def _note_other_topic(recording: Recording, heard: str) -> None:
    """A preset's topic is relative to the robot's namespace, so it is matched by its end."""
    ending = f"/{heard.lstrip('/')}"
    meant = [topic.name for topic in recording.topics if f"/{topic.name}".endswith(ending)]
    if meant and recording.topic not in meant:
        recording.warnings.append(
            f"{recording.path}: input.topic is only for the node; to read it rather than "
            f"{recording.topic}, add --topic {meant[0]}"
        )


def input_paths(args: argparse.Namespace) -> list[str]:
    return [*args.recordings, *args.labels, *args.params, *filter(None, [args.urdf])]


def check_outputs(outputs: Iterable[str | None], inputs: Sequence[str | None] = ()) -> None:
    """Raise `InputError` if an output cannot be written, or would replace an input or another."""
    sources = [Path(path).expanduser().resolve() for path in inputs if path]
    # A bag is its whole folder, also when it is named by its metadata file.
    sources = [path.parent if path.name == "metadata.yaml" else path for path in sources]
    targets: list[Path] = []
    for output in outputs:
        if output is None:
            continue
        try:
            target = Path(output).expanduser().resolve()
            if target in targets:
                raise InputError(f"{output}: named for two outputs")
            if output.endswith("/") or (target.exists() and not target.is_file()):
                raise InputError(f"{output}: cannot write: it is not a regular file")
            if target.exists() and any(_belongs_to(target, source) for source in sources):
                raise InputError(f"{output}: is an input of this command; choose another output")
            tempfile.TemporaryFile(dir=target.parent).close()
        except OSError as error:
            raise InputError(f"{output}: cannot write: {error.strerror}") from error
        targets.append(target)


def _belongs_to(target: Path, source: Path) -> bool:
    if source.is_dir():
        is_bags = target.suffix in (".yaml", ".db3", ".mcap", ".zstd")
        return target.parent == source and (is_bags or is_incident(target))
    return source.exists() and target.samefile(source)


def warn(messages: Iterable[str]) -> None:
    for message in dict.fromkeys(messages):
        print(f"warning: {message}", file=sys.stderr)


def require_report_libraries() -> None:
    for library in ("matplotlib", "jinja2"):
        if find_spec(library) is None:
            raise InputError(f"the report needs {library}: pip install {library}")
