"""Models that were each trained without a part of the data, and settings tried on those parts.

One replay of the held-out data records what the classifier was shown. Settings are tried on that,
with the estimator's own probabilities and decision. A setting also changes what the estimator
learns as it runs, which only a real replay shows.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from ..estimator import Estimate, StateEstimator
from ..estimator.detector_replay import DetectorReplay
from ..estimator.parameters import Parameters
from ..estimator.sample import Array
from ..estimator.storage.snapshot import Snapshot
from .choosing import Trial
from .holdout import Fold, Stretch
from .parallel import in_parallel
from .progress import progress
from .replay import BLOCK, Replay, replay
from .scoring import Scorer
from .sensitivity import decide_again
from .spool import Spool

THRESHOLDS = ("contact.threshold", "collision.threshold")


@dataclass(frozen=True)
class _Test:
    """One held-out stretch, as a model of this `kind` replayed it."""

    kind: str
    model: Snapshot
    model_after: Snapshot
    recorded: Replay
    evidence: Spool
    """A row for each of the trace's, from the first that has any. NaN where there is none."""


class Trials:
    """`kinds` says of each kind of model, by its name, whether it is trained with labels."""

    def __init__(
        self, folds: Sequence[Fold], kinds: Mapping[str, bool], parameters: Parameters
    ) -> None:
        cases = list(product(folds, kinds))
        jobs = [partial(_record, fold, kind, kinds[kind], parameters) for fold, kind in cases]
        self._tests = [test for tests in in_parallel(jobs, "training") for test in tests]
        self._stretches = [stretch for fold, _ in cases for stretch in fold.test]
        self._touch: dict[tuple[float, ...], list[Spool]] = {}

    def recorded(self, kind: str) -> list[Replay]:
        return [test.recorded for test in self._tests if test.kind == kind]

    def as_recorded(self, setting: Parameters) -> Trial:
        """`setting` is the one that the models were trained with."""
        return self._trial(setting, (test.recorded.scorer for test in self._tests))

    def predicted(self, settings: Sequence[Parameters], description: str) -> list[Trial]:
        """With only the decision redone."""
        jobs = [
            partial(_decide, test, touch, setting)
            for setting in settings
            for test, touch in zip(self._tests, self._touches(setting, description), strict=True)
        ]
        scorers, count = in_parallel(jobs, description), len(self._tests)
        return [
            self._trial(setting, scorers[i * count : (i + 1) * count])
            for i, setting in enumerate(settings)
        ]

    def replayed(self, setting: Parameters) -> Trial:
        """From a real replay."""
        pairs = zip(self._tests, self._stretches, strict=True)
        jobs = [partial(_confirm, test, stretch, setting) for test, stretch in pairs]
        return self._trial(setting, in_parallel(jobs, "confirming"))

    def _touches(self, setting: Parameters, description: str) -> list[Spool]:
        key = tuple(setting[name] for name in THRESHOLDS)
        if key not in self._touch:
            jobs = [partial(_probabilities, test, setting) for test in self._tests]
            self._touch[key] = in_parallel(jobs, description)
        return self._touch[key]

    def _trial(self, setting: Parameters, scorers: Iterable[Scorer]) -> Trial:
        by_kind: dict[str, list[Scorer]] = {}
        for test, scorer in zip(self._tests, scorers, strict=True):
            by_kind.setdefault(test.kind, []).append(scorer)
        return Trial.of(setting, by_kind)


class _Evidence:
    """Takes each estimate of a replay."""

    def __init__(self) -> None:
        self.spool = Spool(float)
        self._block: list[Array | None] = []

    def keep(self, estimate: Estimate) -> None:
        if estimate.ignored:
            return
        if not self._block and not len(self.spool):
            if estimate.evidence is None:
                return
            self.spool = Spool((float, estimate.evidence.shape))
        self._block.append(estimate.evidence)
        if len(self._block) == BLOCK:
            self.flush()

    def flush(self) -> None:
        absent = np.full(self.spool.dtype.shape, np.nan)
        self.spool.extend(np.array([absent if row is None else row for row in self._block], float))
        self._block.clear()


def _record(fold: Fold, kind: str, use_labels: bool, parameters: Parameters) -> list[_Test]:
    model, tests = fold.train(parameters, use_labels).snapshot(), []
    for stretch in fold.test:
        estimator, evidence = StateEstimator.from_snapshot(model), _Evidence()
        samples = progress(stretch, "testing")
        recorded = replay(estimator, samples, stretch.path, on_estimate=evidence.keep)
        evidence.flush()
        tests.append(_Test(kind, model, estimator.snapshot(), recorded, evidence.spool))
    return tests


def _probabilities(test: _Test, setting: Parameters) -> Spool:
    """Of a touch, for each row of the trace. It is 1 where there was no evidence."""
    estimator, touch = StateEstimator.from_snapshot(test.model_after), Spool(float)
    detector = DetectorReplay({**estimator.parameters, **setting}, estimator)
    touch.extend(np.ones(test.recorded.scorer.samples.total() - len(test.evidence)))
    for rows in test.evidence.blocks():
        block, known = np.ones(len(rows)), ~np.isnan(rows[:, 0])
        block[known] = [detector.touch_probability(row) for row in rows[known]]
        touch.extend(block)
    return touch


def _decide(test: _Test, touch: Spool, setting: Parameters) -> Scorer:
    parameters = {**test.model["parameters"], **setting}
    return decide_again(test.recorded.trace, touch.blocks(), parameters)


def _confirm(test: _Test, stretch: Stretch, setting: Parameters) -> Scorer:
    estimator = StateEstimator.from_snapshot(test.model, setting)
    return replay(estimator, progress(stretch, "confirming"), stretch.path).scorer
