"""Find the thresholds and smoothing that detect soonest within a rate of false alarms.

Every setting is judged on recordings, or stretches of one, that the model was not trained on.
The current values stay unless others are clearly better. The node loads the file as it is.
"""

import argparse

from ..estimator.parameters import resolve_parameters
from ..estimator.parameters.files import write_parameter_file
from ..offline import wording
from ..offline.choosing import Trial
from ..offline.tables import Table, printable, wrapped
from ..offline.tuning import Tuning, tune
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_recording_options(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="PARAMS.yaml", help="the parameter file to write"
    )
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument(
        "--max-false-alarms-per-min",
        type=options.number_between(0),
        default=1.0,
        metavar="RATE",
        help="per minute of free time (default: %(default)s)",
    )
    goal.add_argument(
        "--max-false-alarms-per-hour",
        type=options.number_between(0),
        metavar="RATE",
        help="the same goal, per hour",
    )
    parser.add_argument(
        "--best-effort",
        action="store_true",
        help="if the goal is out of reach, write the best setting found and not the current one",
    )
    options.add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    overrides, recordings = options.checked_inputs(args)
    per_hour = args.max_false_alarms_per_hour
    goal = args.max_false_alarms_per_min if per_hour is None else per_hour / 60
    tuning = tune(recordings, resolve_parameters(overrides), goal)
    written = tuning.best_effort if args.best_effort and tuning.best_effort else tuning.after
    account = "\n\n".join(
        [wrapped(_verdict(tuning, written)), wrapped(_basis(tuning)), str(_scores(tuning))]
        + _trade_off(tuning)
    )
    comment = f"Written by dense-armor-ros tune.\n\n{account}"
    write_parameter_file(args.output, {**overrides, **written.setting}, comment)
    options.warn(warning for recording in recordings for warning in recording.warnings)
    options.warn(_doubts(tuning, written))
    print(account, _settings(tuning, written), f"Wrote {printable(args.output)}.", sep="\n\n")
    return 0


def _verdict(tuning: Tuning, written: Trial) -> str:
    goal = f"the goal for false alarms (at most {60 * tuning.goal:g} an hour)"
    changed = tuning.after is not tuning.before
    if not tuning.reached:
        missed = f"The current values miss {goal}"
        if tuning.before.clearly_misses(tuning.goal):
            missed += ", and no others tried meet it and still detect."
        else:
            missed += (
                ", but by no more than chance. No others meet it without detecting later or less."
            )
        return f"{missed} {_best_effort(tuning, written)}"
    if tuning.before.worst("false_alarms_per_min") > tuning.goal:
        return f"The current values miss {goal}. The tuned ones detect soonest within it."
    if changed:
        return f"The tuned values detect clearly sooner, and meet {goal} with 95% confidence."
    return (
        f"On these recordings the current values meet {goal}. They are kept: no others detect "
        "clearly sooner and meet it with 95% confidence."
    )


def _best_effort(tuning: Tuning, written: Trial) -> str:
    if tuning.best_effort is None:
        return (
            "They are the best setting found, and are kept, also with --best-effort: no other "
            "removes enough false alarms to be worth the events that it loses."
        )
    before, best = (
        wording.rate(trial.worst("false_alarms_per_hour"))
        for trial in (tuning.before, tuning.best_effort)
    )
    found = f"The best setting found lowers the rate from {before} to {best} an hour."
    if written is tuning.best_effort:
        return f"{found} It is written."
    return f"{found} The current values are kept; --best-effort writes it instead."


def _basis(tuning: Tuning) -> str:
    events, minutes = int(tuning.before.worst("events")), tuning.before.worst("free_minutes")
    return (
        f"Judged on {wording.counted(events, 'event')} and {wording.duration(60 * minutes)} of "
        f"free time: {tuning.method}."
    )


def _doubts(tuning: Tuning, written: Trial) -> list[str]:
    doubts = []
    if written.worst("false_alarms_per_min") > tuning.goal:
        doubts.append("the goal was not reached; record more, or see why in evaluate --report")
    elif written.worst("false_alarms_per_min_upper95") > tuning.goal:
        bound = wording.rate(written.worst("false_alarms_per_hour_upper95"))
        doubts.append(
            f"this much free time only shows a rate below {bound} an hour (95% upper bound); "
            "record more to be sure of the goal"
        )
    if written.detected < tuning.before.detected:
        doubts.append("the written values miss events that the current ones detect")
    if written is not tuning.before and not written.worst("events"):
        doubts.append("the labels hold no touch, so nothing shows what the written values miss")
    return doubts


def _scores(tuning: Tuning) -> Table:
    trials = {"current": tuning.before}
    if tuning.after is not tuning.before:
        trials["tuned"] = tuning.after
    if tuning.best_effort:
        trials["best found"] = tuning.best_effort
    rows = [
        (f"{name}, trained {kind}", trial.scores[kind])
        for kind in tuning.before.scores
        for name, trial in trials.items()
    ]
    if tuning.fixed_threshold:
        rows.append(("fixed threshold, with hindsight", tuning.fixed_threshold))
    return wording.brief_table("", rows)


def _trade_off(tuning: Tuning) -> list[str]:
    if not tuning.trade_off:
        return []
    rows = []
    for trial in tuning.trade_off:
        contact, collision, smoothing, on, off = map(wording.setting, trial.setting.values())
        smoothing += f" {on} / {off}" if smoothing == "hysteresis" else ""
        rows.append([f"{contact} / {collision}", smoothing, *wording.brief(trial.worse_kind())[:4]])
    title = (
        "The trade-off, for the kind of model with more false alarms. Only the decision was "
        "redone for these, not the learning."
    )
    header = ("Thresholds", "Smoothing", *wording.BRIEF_HEADER[:4])
    return [wrapped(title), str(Table(header, rows, text_columns=2))]


def _settings(tuning: Tuning, written: Trial) -> Table:
    trials = {"Current": tuning.before, "Best found": tuning.best_effort, "Written": written}
    settings = {title: trial.setting for title, trial in trials.items() if trial}
    rows = [
        (name, *(wording.setting(setting[name]) for setting in settings.values()))
        for name in written.setting
    ]
    return Table(("Parameter", *settings), rows)
