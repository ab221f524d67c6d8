"""Which setting to prefer. The best of many owes something to luck, so a change must be clear."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammainc as poisson_at_least

from .scoring import Scorer, summarise

MISS_S = 1.0
"""A missed or masked event counts as one detected this late."""
CLEAR_GAIN_S = 0.003
CLEAR_STANDARD_ERRORS = 2.0
MORE_TIME_IN_ALARM = 0.02
"""Alarms that never end are never false, so their share of free time is bounded too."""
LOST_EVENT_WEIGHT = 2.0
"""Short of the goal, losing a tenth of the events must remove more than a fifth of the alarms."""


@dataclass(frozen=True)
class Trial:
    """One setting on the held-out data. Each mapping is by kind of model."""

    setting: Mapping[str, Any]
    scores: Mapping[str, Mapping[str, Any]]
    delays: Sequence[float]
    """For each event, the mean over the kinds of model."""

    @classmethod
    def of(cls, setting: Mapping[str, Any], scorers: Mapping[str, Sequence[Scorer]]) -> "Trial":
        delays = [
            [MISS_S if d is None else min(d, MISS_S) for one in kind for d in one.unmasked_delays()]
            for kind in scorers.values()
        ]
        scores = {kind: summarise(parts) for kind, parts in scorers.items()}
        return cls(setting, scores, np.mean(delays, axis=0).tolist())

    def worst(self, score: str) -> float:
        return max(scores[score] for scores in self.scores.values())

    def worse_kind(self) -> Mapping[str, Any]:
        """The scores of the kind of model with more false alarms, or else with fewer events."""
        return max(self.scores.values(), key=lambda s: (s["false_alarms"], -s["events_detected"]))

    def clearly_misses(self, goal: float) -> bool:
        """Whether a true rate of `goal` would give this many false alarms less than 5% of times."""
        return any(
            poisson_at_least(count, goal * scores["free_minutes"]) < 0.05
            for scores in self.scores.values()
            if (count := scores["false_alarms"])
        )

    @property
    def detected(self) -> int:
        return sum(scores["events_detected"] for scores in self.scores.values())


def better_than(current: Trial, trials: Sequence[Trial], goal: float) -> list[Trial]:
    """The trials that should replace `current` for `goal` false alarms a minute, best first."""
    trials = _without_lingering(current, trials)
    if current.worst("false_alarms_per_min") > goal:
        useful = [trial for trial in trials if trial.detected or not current.detected]
        chosen = [trial for trial in useful if trial.worst("false_alarms_per_min") <= goal]
        if not current.clearly_misses(goal):
            chosen = [trial for trial in chosen if _no_worse(trial, current)]
    else:
        chosen = [
            trial
            for trial in trials
            if trial.worst("false_alarms_per_min_upper95") <= goal and _sooner(trial, current)
        ]
    return _keenest_first(current, chosen)


def best_efforts(current: Trial, trials: Sequence[Trial]) -> list[Trial]:
    """The trials whose fewer false alarms are worth the events that they lose, best first."""

    def gain(trial: Trial) -> float:
        removed = 1 - trial.worst("false_alarms") / current.worst("false_alarms")
        lost = max(current.detected - trial.detected, 0) / max(current.detected, 1)
        return removed - LOST_EVENT_WEIGHT * lost

    worthwhile = [trial for trial in _without_lingering(current, trials) if gain(trial) > 0]
    return sorted(_keenest_first(current, worthwhile), key=gain, reverse=True)


def trade_off(current: Trial, trials: Sequence[Trial]) -> list[Trial]:
    """From the most events to the fewest, each trial with fewer false alarms than all before it."""
    ordered = _keenest_first(current, _without_lingering(current, trials))
    ordered.sort(key=lambda trial: (-trial.detected, trial.worst("false_alarms")))
    steps: list[Trial] = []
    for trial in ordered:
        if not steps or trial.worst("false_alarms") < steps[-1].worst("false_alarms"):
            steps.append(trial)
    return steps


def _without_lingering(current: Trial, trials: Sequence[Trial]) -> list[Trial]:
    most_share = current.worst("false_alarm_share") + MORE_TIME_IN_ALARM
    return [trial for trial in trials if trial.worst("false_alarm_share") <= most_share]


def _keenest_first(current: Trial, trials: Sequence[Trial]) -> list[Trial]:
    return sorted(
        trials,
        key=lambda trial: (
            -trial.detected,
            round(float(np.mean(trial.delays)), 3) if trial.delays else 0.0,
            sum(value != current.setting[name] for name, value in trial.setting.items()),
            trial.setting["contact.threshold"],
        ),
    )


def _no_worse(trial: Trial, current: Trial) -> bool:
    """No kind of model detects fewer events, or later."""
    for kind, before in current.scores.items():
        after = trial.scores[kind]
        if after["events_detected"] < before["events_detected"]:
            return False
        if before["events_detected"] and after["median_delay_ms"] > before["median_delay_ms"]:
            return False
    return True


def _sooner(trial: Trial, current: Trial) -> bool:
    """Clearly so, event by event."""
    gains = np.subtract(current.delays, trial.delays)
    if len(gains) < 2 or not _no_worse(trial, current):
        return False
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return bool(gains.mean() >= max(CLEAR_GAIN_S, CLEAR_STANDARD_ERRORS * error))
