"""Learn a model from recordings. Labels are used where there are any.

Two to five minutes of varied motion are enough; occasional touches in them do no harm.
It ends with the rate of false stops to expect, from parts of the input that it holds out.
"""

import argparse

from ..estimator import InputError
from ..offline.forecast import forecast
from ..offline.progress import progress
from ..offline.tables import printable, wrapped
from ..offline.training import train
from ..offline.wording import counted
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_recording_options(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the .npz to write")
    parser.add_argument("--no-labels", action="store_true", help="ignore the labels")
    parser.add_argument(
        "--no-forecast", action="store_true", help="save half the time: skip the held-out test"
    )
    options.add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    overrides, recordings = options.checked_inputs(args)
    skips: list[str] = []
    try:
        estimator = train(recordings, overrides, not args.no_labels, progress, skips)
    except InputError as error:
        if str(error).startswith(tuple(str(recording.path) for recording in recordings)):
            raise
        raise InputError(f"{', '.join(args.recordings)}: {error}") from error
    estimator.save(args.output)
    options.warn(warning for recording in recordings for warning in recording.warnings)
    options.warn(skips)
    decider = "the label-free rule"
    if estimator.taught:
        decider = f"{estimator.parameters['classifier.type']}, taught the labels"
    print(f"Wrote {printable(args.output)} from {counted(len(recordings), 'recording')}.")
    print(f"Joints: {printable(', '.join(estimator.joints))}")
    print(f"Classes: {printable(', '.join(estimator.classes))}")
    print(f"Decides by: {decider}", flush=True)
    if not args.no_forecast:
        expected = forecast(recordings, overrides, not args.no_labels)
        print("", *map(wrapped, expected.sentences()), sep="\n")
    return 0
