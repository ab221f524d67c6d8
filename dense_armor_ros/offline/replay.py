"""One recording through the estimator, as the node would have seen it."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from ..estimator import DriftEvent, Estimate, InputError, JointSample, StateEstimator
from ..estimator.labels import FREE, NO_DATA, UNKNOWN
from .answers import Answers
from .scoring import ROUNDING_S, Scorer
from .trace import Trace

Samples = Iterable[tuple[JointSample, str | None]]

BLOCK = 2048
"""The estimator takes each sample alone. This many answers are scored at a time."""
_READ_AHEAD = 64
"""More samples would keep enough objects alive to wake the garbage collector."""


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
    tally = _Tally(Trace(detailed), repeats=feeder is not None)
    ignored = 0
    for number, (sample, truth) in enumerate(_read_ahead(samples), 1):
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
        if not tally.answers.room or estimator.joints is not tally.joints or taught != tally.taught:
            tally.next_block(estimator.joints, taught)
        tally.answers.add(truth, estimate)
        if detailed:
            tally.estimates.append(estimate)
        if feeder:
            tally.last_labels.append(last_label)
        if estimate.events:
            tally.events[BLOCK - tally.answers.room - 1] = estimate.events
    tally.next_block((), False)
    if feeder:
        feeder.teach_until(estimator, float("inf"))
    return Replay(name, tally.scorer, tally.trace, tally.repeated, ignored)


def _read_ahead(samples: Samples) -> Iterator[tuple[JointSample, str | None]]:
    """Taking turns on every sample, the reader and the estimator would evict each other's code
    from the processor's caches."""
    remaining = iter(samples)
    return chain.from_iterable(iter(lambda: list(islice(remaining, _READ_AHEAD)), []))


class _Tally:
    """Scores and traces the answers in blocks, within which the joints and the decider stay."""

    def __init__(self, trace: Trace, repeats: bool) -> None:
        self.scorer, self.trace = Scorer(), trace
        self.repeated = Scorer() if repeats else None
        self._begin((), False)

    def next_block(self, joints: tuple[str, ...], taught: bool) -> None:
        columns = self.answers.columns()
        if columns.times:
            times, truths, labels, statuses, shares, *_ = columns
            moments = self.scorer.add_many(times, truths, labels, statuses, shares)
            self.trace.extend(
                columns._replace(times=moments), self.joints, self.estimates, self.taught
            )
            self.trace.drift += [(moments[i], e) for i in self.events for e in self.events[i]]
            if self.repeated:
                self.repeated.add_many(times, truths, self.last_labels, statuses)
        self._begin(joints, taught)

    def _begin(self, joints: tuple[str, ...], taught: bool) -> None:
        self.joints, self.taught = joints, taught
        self.answers = Answers(BLOCK, len(joints))
        self.estimates: list[Estimate] = []
        """Only for a detailed trace."""
        self.last_labels: list[str] = []
        """Only while labels are taught."""
        self.events: dict[int, tuple[DriftEvent, ...]] = {}
        """By the answer's place in the block."""
