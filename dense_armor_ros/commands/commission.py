"""Find the least force that the arm feels along its own program, and check it against a limit.

Virtual pushes on the tool and on each link are added to an untouched recording, and replayed
through the detector. The exit status is 1 unless the required force at the tool is felt wherever
the arm moves. This is a calculation, and no replacement for a measured force test.
"""

import argparse
import json
import sys
from pathlib import Path

from ..estimator import StateEstimator
from ..offline.commissioning import DISCLAIMER, Commissioning, commission
from ..offline.preflight import check_usable
from ..offline.tables import printable, wrapped
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_recording_options(parser)
    options.add_parameter_options(parser)
    add = parser.add_argument
    add("--model", required=True, help="from train or ~/save, with a URDF or beside --urdf")
    add(
        "--require-n",
        type=options.number_between(0),
        metavar="N",
        help="the force at the tool that must be felt (default: contact.require_n)",
    )
    add("--report", metavar="OUT.html", help="write a self-contained page with the map")
    add("--json", action="store_true", help="print one JSON object instead of tables")


def run(args: argparse.Namespace) -> int:
    overrides = options.parameter_overrides(args)
    options.check_outputs([args.report], [*options.input_paths(args), args.model])
    if args.report:
        options.require_report_libraries()
    estimator = StateEstimator.load(args.model, overrides)
    recordings = options.open_recordings(args, overrides)
    check_usable(recordings, estimator.parameters, estimator.joints)
    required = (
        estimator.parameters["contact.require_n"] if args.require_n is None else args.require_n
    )
    result = commission(estimator, {str(one.path): one for one in recordings}, required)
    options.warn(warning for recording in recordings for warning in recording.warnings)
    if args.report:
        from ..offline.report.sensitivity_map import write_map

        names = ", ".join(Path(one.path).name for one in recordings)
        write_map(args.report, result, f"{names}, with the model {Path(args.model).name}.")
    if args.json:
        print(json.dumps(result.as_json(), indent=2, allow_nan=False))
        print(result.verdict(), DISCLAIMER, sep="\n", file=sys.stderr)
    else:
        print(as_text(result))
        if args.report:
            print(f"\nWrote {printable(args.report)}.")
    return 0 if result.passed else 1


def as_text(result: Commissioning) -> str:
    worst = f"Where the moving tool feels least:\n{result.worst_table()}"
    notes = map(wrapped, [*result.notes(), DISCLAIMER, result.verdict()])
    return "\n\n".join([str(result.table()), worst, *notes])
