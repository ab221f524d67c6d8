"""Makes a model agree with the marks. Each mark is one example, and teaches nothing else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf

import numpy as np

from .errors import InputError
from .explain import false_alarms
from .labels import FREE, is_alarm
from .sample import Estimate, JointSample
from .state_estimator import StateEstimator
from .storage.snapshot import Snapshot
from .teaching.event_examples import MARKED, MOST_MARKS, Example
from .teaching.event_model import EventModel
from .teaching.events import GAP_S
from .teaching.trace import LONGEST_S
from .text import printable


@dataclass(frozen=True)
class Mark:
    """A recorded alarm, and what it really was. The label is "" if nobody has said."""

    id: str
    label: str
    start: float
    end: float | None
    joints: tuple[str, ...]
    samples: Callable[[], Iterable[JointSample]]


@dataclass
class MarksTaught:
    marks: list[Example] = field(default_factory=list)
    """All that the model is to have, if any has `changed`."""
    model: EventModel | None = None
    taught: int = 0
    removed: int = 0
    answers: list[tuple[Mark, str, str]] = field(default_factory=list)
    """Before and after, for each incident that has a mark or has lost one."""
    warnings: list[str] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return bool(self.taught or self.removed)

    def warn(self, mark: Mark, problem: str) -> None:
        self.warnings.append(f"incident {mark.id}: {problem}")

    def apply(self, estimator: StateEstimator) -> None:
        """Give a model these marks in place of its own. Its other examples stay."""
        teaching, waiting = estimator.pipeline.teaching, {one.source: one for one in self.marks}
        kept = [waiting.pop(one.source, None) if one.marked else one for one in teaching.examples]
        teaching.set_examples([*filter(None, kept), *waiting.values()], self.model)

    def lines(self) -> list[str]:
        if not self.changed:
            return ["No mark was taught or taken away."]
        changes = [
            f"  {one.id} ({one.label or 'no mark'}): {before} -> {after}"
            for one, before, after in self.answers
            if before != after
        ]
        total = (
            f"Marks taught: {self.taught}. Taken away: {self.removed}. "
            f"Answers changed: {len(changes)} of {len(self.answers)}."
        )
        return [total, *map(printable, changes)]


def teach_marks(snapshot: Snapshot, given: Sequence[Mark]) -> MarksTaught:
    """Works on a copy. The mark of an incident that is not among these stays as it is."""
    estimator = StateEstimator.from_snapshot(snapshot, {"learning.enabled": False})
    teaching = estimator.pipeline.teaching
    if teaching.kinds is None:
        raise InputError("marks need a model of free motion; this one has none, or is raw")
    examples = {one.source: one for one in teaching.examples if one.marked}
    concerned = [one for one in given if one.label or one.id in examples]
    news = [
        one for one in concerned if one.id not in examples or one.label != examples[one.id].label
    ]
    result = MarksTaught()
    if not news:
        return result
    before = [_answer(estimator, one) for one in concerned]
    # No mark may hide the alarm of another, or taking one away would take both.
    teaching.kinds.arm.generator.causes.false_alarms.mark([])
    for mark in news:
        if mark.label and (example := _example(estimator, mark)):
            teaching.check_class(mark.label)
            teaching.add_class(mark.label)
            examples[mark.id] = example
            result.taught += 1
            continue
        result.removed += examples.pop(mark.id, None) is not None
        if mark.label:
            result.warn(mark, "this model does not alarm there, so its mark teaches nothing")
    if len(examples) > MOST_MARKS:
        raise InputError(f"a model holds {MOST_MARKS} marks at most; take some away")
    result.marks = list(examples.values())
    result.apply(estimator)
    teaching.finish()
    result.model = teaching.kinds.lessons.model
    for mark, old in zip(concerned, before, strict=True):
        result.answers.append((mark, old, new := _answer(estimator, mark)))
        if mark.label == FREE and is_alarm(new):
            result.warn(mark, "still alarms where it is marked free; mark more of its group")
    return result


def _replay(estimator: StateEstimator, mark: Mark) -> Iterator[Estimate]:
    """The answers from shortly before the alarm to its end. No other alarm was marked."""
    estimator.new_stretch()
    estimator.carried_alarm = None
    end = mark.start + LONGEST_S if mark.end is None else mark.end
    if lacking := ", ".join(sorted(set(estimator.joints) - set(mark.joints))):
        raise InputError(f"incident {mark.id}: it lacks the model's joints {lacking}")
    for sample in mark.samples():
        if sample.time >= end:
            break
        estimate = estimator.update(sample)
        if sample.time >= mark.start - false_alarms.LEAD_S and not sample.expect_contact:
            yield estimate
    if estimator.mismatch:
        raise InputError(f"incident {mark.id}: {estimator.mismatch}")


def _answer(estimator: StateEstimator, mark: Mark) -> str:
    """The label that the incident would now have."""
    answer = FREE
    for estimate in _replay(estimator, mark):
        if estimate.time >= mark.start and estimate.episode:
            answer = estimate.episode.label
    return answer


def _example(estimator: StateEstimator, mark: Mark) -> Example | None:
    kinds = estimator.pipeline.teaching.kinds
    assert kinds is not None
    arm, event, noted_at = kinds.arm, None, -inf
    places, bands = [], []
    for estimate in _replay(estimator, mark):
        if estimate.evidence is None or not is_alarm(estimate.verdict):
            continue
        if estimate.time >= mark.start - GAP_S:
            event = kinds.events.open or event
        if mark.label == FREE and estimate.time - noted_at >= false_alarms.SPACING_S:
            noted_at, size = estimate.time, arm.bank.model.data.arm_size
            places.append(false_alarms.place_of(arm.motion))
            bands.append(false_alarms.excusable(arm.residual.bands, size))
    if event is None:
        return None
    excused = false_alarms.Remembered(np.array(places, np.float32), np.array(bands, np.float32))
    return Example(mark.label, event.trace, mark.id, MARKED, excused if places else None)
