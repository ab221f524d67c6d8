"""Find the thresholds and smoothing that detect soonest within a rate of false alarms.

Every setting is judged on recordings, or stretches of one, that the model was not trained on.
The current values stay unless others are clearly better. The node loads the file as it is.
"""

import argparse

from ..estimator.parameters import resolve_parameters
from ..estimator.parameters.files import write_parameter_file
from ..offline import wording
from ..offline.tables import Table, printable, wrapped
from ..offline.tuning import Tuning, tune
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_recording_options(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="PARAMS.yaml", help="the parameter file to write"
    )
    parser.add_argument(
        "--max-false-alarms-per-min",
        type=options.number_between(0),
        default=1.0,
        metavar="RATE",
        help="per minute of free time (default: %(default)s)",
    )
    options.add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    overrides, recordings = options.checked_inputs(args)
    tuning = tune(recordings, resolve_parameters(overrides), args.max_false_alarms_per_min)
    account = "\n\n".join(
        [wrapped(_verdict(tuning)), wrapped(_basis(tuning)), str(_scores(tuning))]
    )
    comment = f"Written by dense-armor-ros tune.\n\n{account}"
    write_parameter_file(args.output, {**overrides, **tuning.after.setting}, comment)
    options.warn(warning for recording in recordings for warning in recording.warnings)
    options.warn(_doubts(tuning))
    print(account, _settings(tuning), f"Wrote {printable(args.output)}.", sep="\n\n")
    return 0


def _verdict(tuning: Tuning) -> str:
    goal = f"the goal for false alarms (at most {tuning.goal:g} a minute)"
    changed = tuning.after is not tuning.before
    if tuning.before.worst("false_alarms_per_min") > tuning.goal:
        if changed:
            return f"The current values miss {goal}. The tuned ones detect soonest within it."
        if not tuning.before.clearly_misses(tuning.goal):
            return (
                f"The current values miss {goal}, but by no more than chance. They are kept: no "
                "others meet it without detecting later or less."
            )
        return f"The current values miss {goal}, and so did all others tried. They are kept."
    if changed:
        return f"The tuned values detect clearly sooner, and meet {goal} with 95% confidence."
    return (
        f"The current values meet {goal}. They are kept: no others detect clearly sooner and "
        "meet it with 95% confidence."
    )


def _basis(tuning: Tuning) -> str:
    events, minutes = int(tuning.before.worst("events")), tuning.before.worst("free_minutes")
    return (
        f"Judged on {wording.counted(events, 'event')} and {wording.duration(60 * minutes)} of "
        f"free time: {tuning.method}."
    )


def _doubts(tuning: Tuning) -> list[str]:
    doubts = []
    bound = tuning.after.worst("false_alarms_per_min_upper95")
    if tuning.after.worst("false_alarms_per_min") > tuning.goal:
        doubts.append("the goal was not reached; record more, or see why in evaluate --report")
    elif bound > tuning.goal:
        doubts.append(
            f"this much free time only shows a rate below {bound:.2f} a minute (95% upper bound); "
            "record more to be sure of the goal"
        )
    if tuning.after.detected < tuning.before.detected:
        doubts.append("meeting the goal misses events that the current values detect")
    return doubts


def _scores(tuning: Tuning) -> Table:
    trials = {"current": tuning.before}
    if tuning.after is not tuning.before:
        trials["tuned"] = tuning.after
    rows = [
        (f"{name}, trained {kind}", trial.scores[kind])
        for kind in tuning.before.scores
        for name, trial in trials.items()
    ]
    if tuning.fixed_threshold:
        rows.append(("fixed threshold, with hindsight", tuning.fixed_threshold))
    return wording.brief_table("", rows)


def _settings(tuning: Tuning) -> Table:
    rows = [
        (name, wording.setting(value), wording.setting(tuning.after.setting[name]))
        for name, value in tuning.before.setting.items()
    ]
    return Table(("Parameter", "Current", "Written"), rows)
