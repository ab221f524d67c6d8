"""Finds the thresholds and smoothing that detect soonest within a rate of false alarms.

Settings are tried on a recorded replay of held-out data, and a real one has the last word.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..estimator import InputError
from ..estimator.labels import FREE
from ..estimator.parameters import SCHEMA, Parameters
from ..recordings import Recording
from .baselines import fixed_threshold
from .choosing import Trial, best_efforts, better_than, trade_off
from .holdout import split
from .scoring import summarise
from .trials import THRESHOLDS, Trials

SMOOTHING = ("decision.filter", "decision.on_probability", "decision.off_probability")
_KEENER = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4)
_DULLER = (1.1, 1.2, 1.35, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 6.0)
_HYSTERESES = ((0.3, 0.03), (0.3, 0.1), (0.5, 0.03), (0.5, 0.1), (0.5, 0.3), (0.7, 0.1), (0.9, 0.1))
_MOST_CONFIRMATIONS = 2


@dataclass(frozen=True)
class Tuning:
    """`before` and `after` come from real replays. They are the same if nothing was changed."""

    goal: float
    method: str
    before: Trial
    after: Trial
    fixed_threshold: Mapping[str, Any] | None
    best_effort: Trial | None = None
    """Where the goal is missed: the best step towards it, if any, also from a real replay."""
    trade_off: Sequence[Trial] = ()
    """Where the goal is missed: what fewer false alarms cost, as tried on the recorded replay."""

    @property
    def reached(self) -> bool:
        return self.after.worst("false_alarms_per_min") <= self.goal


def tune(recordings: Sequence[Recording], parameters: Parameters, goal: float) -> Tuning:
    """Search from the complete `parameters`, for models trained with labels and without."""
    # A latch would hold the first collision to the end, and hide every difference.
    parameters = {**parameters, "decision.latch_collision": False}
    parts = split(recordings)
    if FREE not in parts.labels:
        raise InputError(f"{recordings[0].path}: nothing is labelled free, so no alarm is false")
    raw = parameters["features.type"] == "raw"
    kinds = {"with labels": True} | ({} if raw else {"without labels": False})
    tests = Trials(parts.folds, kinds, parameters)
    current = {name: parameters[name] for name in (*THRESHOLDS, *SMOOTHING)}
    before = tests.as_recorded(current)
    if not before.worst("free_minutes") or before.worst("unknown_share") > 0.5:
        raise InputError(
            f"{recordings[0].path}: too little to tune on: the estimator answered unknown for most "
            "of the free time; record a few minutes of varied motion"
        )
    trials = _search(tests, before, goal, raw)
    replayed: list[Trial] = []

    def confirmed(rank: Callable[[Sequence[Trial]], list[Trial]]) -> Trial | None:
        # Near twins would fail their confirmation alike, so each threshold gets one chance.
        distinct: dict[float, Parameters] = {}
        for trial in rank(trials):
            distinct.setdefault(trial.setting["contact.threshold"], trial.setting)
        for setting in list(distinct.values())[:_MOST_CONFIRMATIONS]:
            if setting not in [trial.setting for trial in replayed]:
                replayed.append(tests.replayed(setting))
            if passed := rank(replayed):
                return passed[0]
        return None

    after = confirmed(partial(better_than, before, goal=goal)) or before
    fixed = fixed_threshold(tests.recorded("with labels"))
    tuning = Tuning(goal, parts.method, before, after, summarise(fixed[1]) if fixed else None)
    if tuning.reached:
        return tuning
    best = confirmed(partial(best_efforts, before))
    return replace(tuning, best_effort=best, trade_off=trade_off(before, trials))


def _search(tests: Trials, before: Trial, goal: float, raw: bool) -> list[Trial]:
    """Thresholds first, then smoothing at the current ones, the best and its neighbours."""
    # Thresholds move away from the current ones only until the rate has crossed the goal.
    too_many = before.worst("false_alarms_per_min") > goal
    factors = () if raw else _DULLER if too_many else _KEENER
    trials = [before]
    for factor in factors:
        trials += tests.predicted([_scaled(before.setting, factor)], "trying a threshold")
        if (trials[-1].worst("false_alarms_per_min") > goal) != too_many:
            break
    scaled = [trial.setting for trial in trials]
    ranked = better_than(before, trials, goal) or (best_efforts(before, trials) if too_many else [])
    middle = scaled.index(ranked[0].setting) if ranked else 0
    smoothings: list[Parameters] = [{"decision.filter": "markov"}]
    smoothings += [dict(zip(SMOOTHING, ("hysteresis", *h), strict=True)) for h in _HYSTERESES]
    near = sorted({0, max(middle - 1, 0), middle, min(middle + 1, len(scaled) - 1)})
    settings = [{**scaled[i], **smoothing} for i in near for smoothing in smoothings]
    settings.append({**scaled[middle], THRESHOLDS[1]: before.setting[THRESHOLDS[1]]})
    settings = [setting for setting in settings if setting not in scaled]
    return trials + tests.predicted(settings, "trying smoothing")


def _scaled(setting: Parameters, factor: float) -> Parameters:
    """The collision threshold only rises with the other: a lower one would call pushes impacts."""
    scaled = dict(setting)
    for name, by in zip(THRESHOLDS, (factor, max(factor, 1.0)), strict=True):
        if by != 1.0:
            limits = SCHEMA[name].minimum, SCHEMA[name].maximum
            scaled[name] = float(f"{np.clip(setting[name] * by, *limits):.3g}")
    return scaled
