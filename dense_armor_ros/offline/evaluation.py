"""Recordings replayed in order through one estimator, with the baselines beside it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ..estimator import Estimate, InputError, StateEstimator, Wear
from ..recordings import Recording
from .baselines import EffortLimits, fixed_threshold
from .inspection import skip_warnings
from .progress import progress
from .replay import LabelFeeder, Replay, replay
from .scoring import Scorer, summarise


@dataclass(frozen=True)
class Evaluation:
    replays: Sequence[Replay]
    parameters: Mapping[str, Any]
    joints: tuple[str, ...]
    baselines: Mapping[str, Sequence[Scorer]]
    """By name, one scorer for each replay."""
    limits: EffortLimits | None
    warnings: Sequence[str]
    wear: Sequence[Wear]
    """At the end of the last replay."""

    def scores(self, index: int | None = None) -> dict[str, Any]:
        """Those of one replay, or of all together."""
        part = slice(None) if index is None else slice(index, index + 1)
        replays = self.replays[part]
        scores = summarise(one.scorer for one in replays)
        scores["ignored_samples"] = sum(one.ignored for one in replays)
        scores["drift_alarms"] = sum(
            not event.swapped for one in replays for _, event in one.trace.drift
        )
        scores["baselines"] = {
            name: summarise(scorers[part]) for name, scorers in self.baselines.items()
        }
        return scores

    def as_json(self) -> dict[str, Any]:
        return {
            "total": self.scores(),
            "recordings": [
                {"path": one.name, **self.scores(index)} for index, one in enumerate(self.replays)
            ],
            "joints": list(self.joints),
            "wear": [asdict(one) for one in self.wear],
            "fixed_threshold_limits": self.limits.by_joint() if self.limits else None,
            "parameters": dict(self.parameters),
            "warnings": list(self.warnings),
        }


def evaluate(
    estimator: StateEstimator,
    recordings: Sequence[Recording],
    feeder: LabelFeeder | None = None,
    detailed: bool = False,
    on_estimate: Callable[[Estimate], None] | None = None,
) -> Evaluation:
    """`detailed` keeps what a report needs. Raises `InputError` if the model does not fit."""
    replays, warnings = [], []
    for recording in recordings:
        name = str(recording.path)
        samples = progress(recording, f"replaying {recording.path.name}")
        skipped_before = estimator.intake.skipped.copy()
        replays.append(replay(estimator, samples, name, feeder, detailed, on_estimate))
        # A load that stays, or joints that fall silent before the end, only cost those samples.
        if estimator.unlearned_change:
            warnings.append(f"{name}: {estimator.unlearned_change}")
        elif estimator.mismatch and not estimator.intake.missing:
            raise InputError(f"{name}: does not fit the model: {estimator.mismatch}")
        warnings += recording.warnings
        skipped = estimator.intake.skipped - skipped_before
        warnings += [f"{name}: {line}" for line in skip_warnings(estimator.intake, skipped)]
    warnings += estimator.urdf.warnings
    warnings += estimator.intake.warnings + estimator.notes
    limits, baselines = None, {}
    if fixed := fixed_threshold(replays):
        limits, baselines["fixed_threshold"] = fixed
    if feeder:
        baselines["repeat_last_label"] = [one.repeated for one in replays if one.repeated]
    parameters, joints = dict(estimator.parameters), tuple(estimator.joints)
    return Evaluation(replays, parameters, joints, baselines, limits, warnings, estimator.wear)
