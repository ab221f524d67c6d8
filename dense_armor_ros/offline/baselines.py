"""What users do today: a fixed lower and upper limit on each joint's effort."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..estimator.labels import CONTACT, FREE, NO_DATA, OK, UNKNOWN
from ..estimator.sample import Array
from .replay import Replay
from .scoring import REACH_S, Scorer
from .trace import FREE_CODE, NO_DATA_CODE, Trace

_LABELS = np.array([FREE, CONTACT, UNKNOWN], object)
_STATUSES = np.array([OK, NO_DATA], object)


@dataclass(frozen=True)
class EffortLimits:
    joints: tuple[str, ...]
    low: Array
    high: Array

    def by_joint(self) -> dict[str, tuple[float, float]]:
        ranges = zip(self.low.tolist(), self.high.tolist(), strict=True)
        return dict(zip(self.joints, ranges, strict=True))


def fixed_threshold(replays: Sequence[Replay]) -> tuple[EffortLimits, list[Scorer]] | None:
    """The tightest limits that give no false alarm on these replays, and their score on each."""
    limits = _fit_limits(replays)
    return (limits, [_score_limits(limits, one.trace) for one in replays]) if limits else None


def _fit_limits(replays: Sequence[Replay]) -> EffortLimits | None:
    """The range of effort in free motion, or `None` if none was labelled.

    Effort rises before a label starts and rings after it ends. Samples within the scoring margin
    of an event would widen the limits for nothing, so they are left out.
    """
    joints = replays[-1].trace.joints
    low, high = np.full(len(joints), np.inf), np.full(len(joints), -np.inf)
    for one in replays:
        trace, runs = one.trace, one.scorer.events
        if trace.joints != joints:
            continue
        starts = np.array([*(run.start - REACH_S for run in runs), np.inf])
        ends = np.array([run.end + REACH_S for run in runs])
        for rows in trace.blocks():
            clear = rows["time"] < starts[np.searchsorted(ends, rows["time"])]
            free = clear & (rows["truth"] == FREE_CODE) & (rows["status"] != NO_DATA_CODE)
            low = np.fmin(low, np.fmin.reduce(rows["effort"][free], initial=np.inf))
            high = np.fmax(high, np.fmax.reduce(rows["effort"][free], initial=-np.inf))
    return EffortLimits(joints, low, high) if len(joints) and np.isfinite(low).all() else None


def _score_limits(limits: EffortLimits, trace: Trace) -> Scorer:
    """Score the limits on the samples that the estimator was scored on."""
    scorer = Scorer()
    for rows in trace.blocks() if trace.joints == limits.joints else ():
        outside = ((rows["effort"] < limits.low) | (rows["effort"] > limits.high)).any(axis=1)
        blind = rows["status"] == NO_DATA_CODE
        labels = _LABELS[np.where(blind, 2, outside)].tolist()
        statuses = _STATUSES[blind.astype(int)].tolist()
        scorer.add_many(rows["time"].tolist(), trace.decoded(rows["truth"]), labels, statuses)
    return scorer
