"""Train and evaluate on the shipped recordings of a simulated arm, and write a report."""

import argparse
from pathlib import Path

from .. import demo_data
from ..estimator.parameters.files import read_parameter_file
from ..offline.evaluation import evaluate
from ..offline.progress import progress
from ..offline.tables import wrapped
from ..offline.training import train
from ..recordings import open_recording
from . import options
from .evaluate import as_text

SETUP = (
    "A simulated six-joint arm picks and places a named part, and is pushed and struck. The model "
    "was trained on one recording and is tested on another. The labels are simulated too."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report",
        default="demo_report.html",
        metavar="OUT.html",
        help="where to write the report (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    options.check_outputs([args.report], [str(demo_data.TRAIN), str(demo_data.TEST)])
    options.require_report_libraries()
    from ..offline.report import write_report

    training, test = (
        open_recording(path, label_topic=demo_data.LABEL_TOPIC)
        for path in (demo_data.TRAIN, demo_data.TEST)
    )
    print(wrapped(SETUP), end="\n\n", flush=True)
    described = read_parameter_file(demo_data.URDF_PARAMETERS) | {"urdf.path": demo_data.URDF}
    evaluation = evaluate(train([training], described, progress=progress), [test], detailed=True)
    options.warn(evaluation.warnings)
    write_report(args.report, evaluation, SETUP)
    print(*as_text(evaluation), sep="\n\n")
    print(f"\nOpen the report: {Path(args.report).expanduser().resolve().as_uri()}")
    return 0
