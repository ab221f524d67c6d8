"""Learn a model from recordings. Labels are used where there are any.

Two to five minutes of varied motion are enough; occasional touches in them do no harm.
It ends with the rate of false stops to expect, from parts of the input that it holds out.
With --model it adds to that model instead, as for incidents that have been marked.
"""

import argparse
from typing import Any

from ..estimator import InputError, StateEstimator
from ..estimator.urdf import calibrate_gains
from ..offline.adding import add_to, still_alarms
from ..offline.forecast import forecast
from ..offline.preflight import check_usable
from ..offline.progress import progress
from ..offline.tables import printable, wrapped
from ..offline.training import train
from ..offline.urdf_fit import UrdfFit
from ..offline.wording import counted
from ..recordings import Recording
from ..recordings.incidents import is_incident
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
    options.check_outputs([args.output], options.input_paths(args))
    fitted, added = _split(options.open_recordings(args, overrides), args)
    check_usable(fitted + added, start.parameters, start.joints)
    skips: list[str] = []
    estimator = _fit(fitted, overrides, args, skips) if fitted else start
    if added:
        estimator = add_to(estimator, added, not args.no_labels)
    if args.known_payload:
        calibrate_gains(estimator.urdf, dict(args.known_payload))
    estimator.save(args.output)

    options.warn(warning for recording in fitted + added for warning in recording.warnings)
    options.warn([*skips, *estimator.urdf.warnings])
    decider = "the label-free rule"
    if estimator.taught:
        decider = f"{estimator.parameters['classifier.type']}, taught the labels"
    source = f"{printable(args.model)} and " if args.model else ""
    source += counted(len(fitted + added), "recording")
    print(f"Wrote {printable(args.output)} from {source}.")
    print(f"Joints: {printable(', '.join(estimator.joints))}")
    print(f"Angles: {'degrees' if estimator.in_degrees else 'radians'}")
    print(f"Classes: {printable(', '.join(estimator.classes))}")
    if (fit := UrdfFit.of(estimator)).fits:
        print(fit.gains_text())
    print(f"Decides by: {decider}", flush=True)
    options.warn(
        f"{one.path}: still alarms where it is marked free; mark more of its group"
        for one in added
        if is_incident(one.path) and still_alarms(estimator, one)
    )
    if fitted and not args.no_forecast:
        expected = forecast(fitted, overrides, not args.no_labels)
        print("", *map(wrapped, expected.sentences()), sep="\n")
    return 0


def _split(
    recordings: list[Recording], args: argparse.Namespace
) -> tuple[list[Recording], list[Recording]]:
    """Those to fit a new model to, and those to add to a model."""
    incidents = [one for one in recordings if is_incident(one.path)]
    others = [one for one in recordings if not is_incident(one.path)]
    if not (others or args.model):
        options.warn(["a new model will know only these incidents; to add to one, give --model"])
        return incidents, []
    marked = [] if args.no_labels else [one for one in incidents if one.labelled]
    if not (marked or others):
        raise InputError("no incident is marked; mark one with: incidents FOLDER --label ID=free")
    if unmarked := len(incidents) - len(marked):
        print(f"Left out {counted(unmarked, 'incident')} without a mark.")
    return ([], others + marked) if args.model else (others, marked)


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
