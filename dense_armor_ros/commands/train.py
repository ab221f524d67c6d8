"""Learn a model from recordings. Labels are used where there are any.

Two to five minutes of varied motion are enough; occasional touches in them do no harm.
It ends with the rate of false stops to expect, from parts of the input that it holds out.
With --model it adds to that model instead, as for incidents that have been marked or have
lost their mark. A model that is written over is kept beside the new one.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..estimator import InputError, StateEstimator
from ..estimator.classifiers import learner_name
from ..estimator.marks import Mark, MarksTaught, teach_marks
from ..estimator.storage.previous import keep_previous, previous_of
from ..estimator.teaching.event_examples import BUILT_IN
from ..estimator.urdf import calibrate_gains
from ..incidents.columns import mark_of
from ..incidents.folder import read_facts
from ..incidents.marks import near_miss
from ..offline.adding import add_to
from ..offline.forecast import forecast
from ..offline.preflight import check_usable
from ..offline.progress import progress
from ..offline.tables import printable, wrapped
from ..offline.training import train
from ..offline.urdf_fit import UrdfFit
from ..offline.wording import counted
from ..recordings import Recording
from ..recordings.incidents import is_incident, without_mark
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_recording_options(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the .npz to write")
    parser.add_argument("--model", help="add to what this model knows; it may be the output too")
    parser.add_argument("--no-labels", action="store_true", help="ignore the labels")
    parser.add_argument(
        "--no-forecast", action="store_true", help="save half the time: skip the held-out test"
    )
    parser.add_argument(
        "--known-payload",
        action="append",
        default=[],
        type=options.known_payload,
        metavar="NAME=KG",
        help="with a URDF, calibrate the gains from this named payload's mass; repeatable",
    )
    options.add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    overrides = options.parameter_overrides(args)
    start = StateEstimator.load(args.model, overrides) if args.model else StateEstimator(overrides)
    if args.known_payload and not start.urdf.description:
        raise InputError("--known-payload needs --urdf")
    if args.model and _same_file(args.model, previous_of(args.output)):
        raise InputError(f"{args.model}: {args.output} would be kept there; rename it first")
    options.check_outputs([args.output], options.input_paths(args))
    recordings = options.open_recordings(args, overrides)
    fitted, added, incidents = _split(recordings, args, start.parameters["features.type"] == "raw")
    if fitted or added:
        check_usable(fitted + added, start.parameters, start.joints)
    skips: list[str] = []
    estimator = _fit(fitted, overrides, args, skips) if fitted else start
    if added:
        estimator = add_to(estimator, added, not args.no_labels)
    marks = teach_marks(estimator.snapshot(), incidents) if incidents else MarksTaught()
    if marks.changed:
        marks.apply(estimator)
    elif not (fitted or added or any(one.label for one in incidents)):
        raise InputError("no incident is marked; mark one with: incidents FOLDER --label ID=free")
    if args.known_payload:
        calibrate_gains(estimator.urdf, dict(args.known_payload))
    # Teaching the same marks twice must not cost the model from before them.
    as_it_was = not (fitted or added or marks.changed) and _same_file(args.model, args.output)
    previous = None if as_it_was else keep_previous(args.output)
    estimator.save(args.output)

    options.warn(warning for recording in fitted + added for warning in recording.warnings)
    options.warn([*skips, *estimator.urdf.warnings, *marks.warnings, *_doubts(estimator)])
    decider = "the label-free rule"
    if estimator.taught:
        decider = f"{learner_name(estimator.parameters)}, taught the labels"
    source = f"{printable(args.model)} and " if args.model else ""
    source += counted(len(recordings), "recording")
    print(f"Wrote {printable(args.output)} from {source}.")
    if previous:
        print(f"The model before is kept as {printable(str(previous))}, for ~/roll_back.")
    print(f"Joints: {printable(', '.join(estimator.joints))}")
    print(f"Angles: {'degrees' if estimator.in_degrees else 'radians'}")
    print(f"Classes: {printable(', '.join(_classes(estimator)))}")
    if (fit := UrdfFit.of(estimator)).fits and not estimator.urdf.no_forces:
        print(fit.gains_text())
    print(f"Decides by: {decider}")
    if unmarked := sum(not one.label for one in incidents):
        print(f"Left out {counted(unmarked, 'incident')} without a mark.")
    if incidents:
        print(*marks.lines(), sep="\n")
    sys.stdout.flush()
    if fitted and not args.no_forecast:
        expected = forecast(fitted, overrides, not args.no_labels)
        print("", *map(wrapped, expected.sentences()), sep="\n")
    return 0


def _same_file(first: str, second: str | Path) -> bool:
    return Path(first).expanduser().resolve() == Path(second).expanduser().resolve()


def _classes(estimator: StateEstimator) -> Iterator[str]:
    counts = Counter(one.label for one in estimator.examples)
    for name in estimator.classes:
        own = counts[name] and name not in BUILT_IN
        yield f"{name} ({counted(counts[name], 'event')})" if own else name


def _doubts(estimator: StateEstimator) -> Iterator[str]:
    classes = estimator.classes
    for number, name in enumerate(classes):
        if other := near_miss(name, classes[:number]):
            yield f"the classes {other!r} and {name!r} are nearly one name; is one a typing error?"
    if estimator.untaught_harmless:
        yield estimator.untaught_harmless


def _split(
    recordings: list[Recording], args: argparse.Namespace, raw: bool
) -> tuple[list[Recording], list[Recording], list[Mark]]:
    """Those to fit a new model to, those to add to a model, and the incidents, for their marks."""
    incidents = [one for one in recordings if is_incident(one.path)]
    others = [one for one in recordings if not is_incident(one.path)]
    if args.no_labels and args.model and not others:
        raise InputError("with --no-labels, incidents add nothing to a model")
    if not (others or args.model):
        options.warn(["a new model will know only these incidents; to add to one, give --model"])
        others = incidents if raw else [without_mark(one) for one in incidents]
    elif raw:  # It has no events, and learns a mark as it does any label.
        others += [one for one in incidents if one.labelled]
    kept = [_mark(one) for one in incidents]
    kept = [] if args.no_labels or raw else kept
    return ([], others, kept) if args.model else (others, [], kept)


def _mark(incident: Recording) -> Mark:
    """Its samples are read as any recording's are, so a spreadsheet may have saved them."""
    mark = mark_of(read_facts(incident.path.with_suffix(".json")), incident.path)
    return replace(mark, samples=lambda: (sample for sample, _ in incident))


def _fit(
    recordings: list[Recording],
    overrides: dict[str, Any],
    args: argparse.Namespace,
    skips: list[str],
) -> StateEstimator:
    try:
        return train(recordings, overrides, not args.no_labels, progress, skips)
    except InputError as error:
        if str(error).startswith(tuple(str(recording.path) for recording in recordings)):
            raise
        raise InputError(f"{', '.join(args.recordings)}: {error}") from error
