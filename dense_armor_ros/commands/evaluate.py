"""Replay recordings in order through one estimator, and score it where there are labels.

Labels are hidden from the estimator unless --learn is given. Evaluate on recordings that the
model was not trained on.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..estimator import InputError, StateEstimator
from ..offline import wording
from ..offline.comparison import Comparison, compare
from ..offline.evaluation import Evaluation, evaluate
from ..offline.predictions import writing_predictions
from ..offline.preflight import check_usable
from ..offline.replay import LabelFeeder
from ..offline.tables import printable, wrapped
from ..recordings import Recording
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_recording_options(parser)
    options.add_parameter_options(parser)
    add = parser.add_argument
    add("--model", help="from train or ~/save; without it, start cold as the node would")
    add("--predictions", metavar="OUT.csv", help="write one row per input sample")
    add("--report", metavar="OUT.html", help="write a self-contained page with plots")
    add("--compare", action="store_true", help="also rank every classifier, on held-out data")
    add("--learn", action="store_true", help="predict each sample, then learn its label")
    add(
        "--label-delay",
        type=options.number_between(0),
        default=0.0,
        metavar="SECONDS",
        help="with --learn, each label arrives this late",
    )
    add(
        "--label-share",
        type=options.number_between(0, 1),
        default=1.0,
        metavar="FRACTION",
        help="with --learn, only this share of the labels arrives",
    )
    add("--json", action="store_true", help="print one JSON object instead of tables")


def run(args: argparse.Namespace) -> int:
    overrides = options.parameter_overrides(args)
    outputs = [args.predictions, args.report]
    options.check_outputs(outputs, [*options.input_paths(args), args.model])
    if args.report:
        options.require_report_libraries()
    if args.model is None:
        estimator = StateEstimator(overrides)
        options.warn(_cold_start_doubts(estimator.parameters, args.learn))
    else:
        estimator = StateEstimator.load(args.model, overrides)
    recordings = options.open_recordings(args, overrides)
    feeder = _feeder(args, estimator, recordings)
    check_usable(recordings, estimator.parameters, estimator.joints)

    with ExitStack() as stack:
        write = None
        if args.predictions:
            urdf = estimator.urdf.description is not None
            write = stack.enter_context(writing_predictions(args.predictions, urdf))
        comparison = compare(recordings, estimator.parameters, feeder) if args.compare else None
        evaluation = evaluate(estimator, recordings, feeder, bool(args.report), write)
        if args.report:
            from ..offline.report import write_report

            write_report(args.report, evaluation, _setup(args), comparison)

    options.warn(evaluation.warnings)
    if args.json:
        result = evaluation.as_json() | ({"compare": comparison.as_json()} if comparison else {})
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print(_setup(args), *as_text(evaluation, comparison), sep="\n\n")
        if written := [path for path in outputs if path]:
            print(f"\nWrote {' and '.join(written)}.")
    return 0


def _cold_start_doubts(parameters: Mapping[str, Any], learn: bool) -> Iterator[str]:
    if path := parameters["model_path"]:
        yield f"model_path is only for the node; to start from {printable(path)}, add --model"
    if parameters["features.type"] == "raw" and not learn:
        yield "features.type raw answers unknown until it is taught; add --learn or --model"


def _feeder(
    args: argparse.Namespace, estimator: StateEstimator, recordings: Sequence[Recording]
) -> LabelFeeder | None:
    if not args.learn:
        if args.label_delay or args.label_share < 1.0:
            raise InputError("--label-delay and --label-share need --learn")
        return None
    history_s = estimator.parameters["learning.history_s"]
    if args.label_delay >= history_s:
        raise InputError(
            f"--label-delay {args.label_delay:g} is past the {history_s:g} s that the estimator "
            "remembers; raise learning.history_s"
        )
    if not any(recording.labelled for recording in recordings):
        options.warn(["--learn has no effect: there are no labels"])
    elif not estimator.parameters["learning.enabled"]:
        options.warn(["--learn has no effect: learning.enabled is false"])
    return LabelFeeder(args.label_delay, args.label_share)


def _setup(args: argparse.Namespace) -> str:
    names = [Path(path).name for path in args.recordings]
    subject = ", ".join(names) if len(names) <= 4 else f"{len(names)} recordings"
    start = f"with the model {Path(args.model).name}" if args.model else "from a cold start"
    labels = "No label was shown to the estimator."
    if args.learn:
        share = "Labels were" if args.label_share == 1 else f"{args.label_share:.1%} of labels were"
        when = f"{args.label_delay:g} s" if args.label_delay else "right"
        labels = f"{share} taught {when} after each prediction."
    return printable(f"Replayed {subject} {start}. {labels}")


def as_text(evaluation: Evaluation, comparison: Comparison | None = None) -> list[str]:
    """The result as paragraphs and tables."""
    scores = evaluation.scores()
    blocks = ["\n".join(map(wrapped, wording.summary(scores, evaluation.wear)))]
    if any(one.worn for one in evaluation.wear):
        blocks.append(str(wording.wear_table(evaluation.wear)))
    if scores["labelled_samples"]:
        blocks.append(str(wording.score_table(scores)))
        blocks += map(wrapped, wording.baseline_notes(scores))
        blocks.append(str(wording.confusion_table(scores)))
        if wording.has_classes(scores):
            blocks.append(str(wording.confusion_table(scores, by_event=True)))
    else:
        blocks.append(str(wording.labels_table(scores)))
    if len(evaluation.replays) > 1:
        blocks.append(str(wording.recordings_table(evaluation)))
    if comparison:
        blocks += [wrapped(comparison.method), str(comparison.table())]
    return blocks
