"""One recording through the estimator, as the node would have seen it."""

import random
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..estimator import Estimate, InputError, JointSample, StateEstimator
from ..estimator.labels import FREE, NO_DATA, UNKNOWN
from .scoring import ROUNDING_S, Scorer
from .trace import Trace

Samples = Iterable[tuple[JointSample, str | None]]


class LabelFeeder:
    """Gives the estimator a seeded `share` of the true labels, each `delay_s` after its sample."""

    def __init__(self, delay_s: float = 0.0, share: float = 1.0) -> None:
        self.delay_s = delay_s
        self.share = share
        self.last_label = UNKNOWN
        self._random = random.Random(0)
        self._waiting: deque[tuple[float, str]] = deque()

    def update(self, estimator: StateEstimator, sample: JointSample, truth: str | None) -> Estimate:
        """Predict, then teach whatever is due."""
        label = truth if self.share >= 1.0 or self._random.random() < self.share else None
        if not self.delay_s:
            self.last_label = label or self.last_label
            return estimator.update(sample, label)
        estimate = estimator.update(sample)
        if estimate.ignored or estimate.status == NO_DATA:
            return estimate
        if self._waiting and estimate.time < self._waiting[-1][0]:
            # The clock jumped back, so these times no longer name their samples.
            self._waiting.clear()
        if label is not None:
            self._waiting.append((estimate.time, label))
        self.teach_until(estimator, estimate.time - self.delay_s + ROUNDING_S)
        return estimate

    def teach_until(self, estimator: StateEstimator, time: float) -> None:
        while self._waiting and self._waiting[0][0] <= time:
            past, self.last_label = self._waiting.popleft()
            estimator.teach(past, self.last_label)


@dataclass(frozen=True)
class Replay:
    name: str
    scorer: Scorer
    trace: Trace
    repeated: Scorer | None
    """The score of repeating the last label, when labels were taught."""
    ignored: int
    """Messages that were another device's. They are not scored."""


def replay(
    estimator: StateEstimator,
    samples: Samples,
    name: str,
    feeder: LabelFeeder | None = None,
    detailed: bool = False,
    on_estimate: Callable[[Estimate], None] | None = None,
) -> Replay:
    """Replay a new stretch of time. Without a `feeder` the estimator never sees a label."""
    estimator.new_stretch()
    scorer, trace = Scorer(), Trace(detailed)
    repeated = Scorer() if feeder else None
    ignored = 0
    for number, (sample, truth) in enumerate(samples, 1):
        last_label = feeder.last_label if feeder else UNKNOWN
        taught = detailed and estimator.taught
        try:
            if feeder:
                estimate = feeder.update(estimator, sample, truth)
            else:
                estimate = estimator.update(sample)
        except InputError as error:
            raise InputError(f"{name}, sample {number}: {error}") from error
        if on_estimate:
            on_estimate(estimate)
        if estimate.ignored:
            ignored += 1
            continue
        if estimate.excused and truth == FREE:  # It stops nothing, so it is no false stop.
            truth = None
        scorer.add(estimate.time, truth, estimate.label, estimate.status, estimate.probabilities)
        trace.add(scorer.elapsed, truth, estimate, estimator.joints, taught)
        if repeated:
            repeated.add(estimate.time, truth, last_label, estimate.status)
    if feeder:
        feeder.teach_until(estimator, float("inf"))
    return Replay(name, scorer, trace, repeated, ignored)
