"""Everything that the estimator has learned about one set of joints."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..learners.state import State, Stateful, decode
from .classifiers import retune
from .decision import Decision
from .errors import InputError
from .features import ResidualFeatures
from .intake import Reading
from .labels import COLLISION, CONTACT, FREE, MAX_CLASSES, NO_DATA, UNKNOWN, WARMING_UP, check_label
from .sample import DriftEvent, Estimate
from .teaching.rule_teacher import RuleTeacher
from .teaching.teacher import Teacher


class Knowledge(Stateful):
    """The stages after the intake. This is what a model file holds and `reset` replaces."""

    def __init__(self, joints: tuple[str, ...], parameters: Mapping[str, Any]) -> None:
        raw = parameters["features.type"] == "raw"
        self.joints = joints
        self.classes: tuple[str, ...] = () if raw else (FREE, CONTACT, COLLISION)
        self.features = ResidualFeatures(joints, parameters) if joints and not raw else None
        self.teacher = Teacher(parameters) if raw else RuleTeacher(parameters)
        self.decision = Decision(parameters)
        self.clock = 0.0
        self.last_time: float | None = None

    def follow(self, reading: Reading, resuming: bool) -> None:
        """Move the clock on. A loaded model resumes a stream that has gone on without a gap."""
        if resuming and self.last_time is not None and self.features is not None:
            step = reading.time - self.last_time
            if 0.0 < step < 2.5 * self.features.signals.sample_s:
                reading.dt, reading.restart = step, False
        if reading.restart and self.last_time is None:
            self.decision.markov.restart()
        self.clock += reading.dt
        self.last_time = reading.time

    def describe(
        self,
        reading: Reading,
        label: str,
        probabilities: dict[str, float],
        status: str,
        events: list[DriftEvent],
        threshold: float,
    ) -> Estimate:
        """The estimate for the reading that the stages have just seen."""
        drift = (
            next((event.cause for event in events if not event.swapped), None) if events else None
        )
        answer = reading.time, label, probabilities, status, drift
        features = self.features
        if features is None or status == WARMING_UP or status == NO_DATA:
            reason = "no label has been taught yet" if features is None else features.reason
            reason = reason if label == UNKNOWN else ""
            return Estimate(*answer, effort=reading.effort, events=tuple(events), reason=reason)
        bands, familiarity = features.bands, features.familiarity
        return Estimate(
            *answer,
            residual=bands.slow.copy(),
            novelty=familiarity.novelty,
            prototype=familiarity.prototype,
            alarm_level=features.scale[0] * threshold,
            effort=reading.effort,
            contact_score=bands.contact_score,
            collision_score=bands.collision_score,
            events=tuple(events),
        )

    def check_class(self, label: str) -> None:
        """Raise `InputError` unless this label is a class already, or may become one."""
        if label not in self.classes:
            check_label(label)
            if len(self.classes) >= MAX_CLASSES:
                raise InputError(f"label {label!r} is past the limit of {MAX_CLASSES} classes")

    def add_class(self, label: str) -> None:
        """Classes only grow at the end, so that published arrays keep their meaning."""
        if label not in self.classes:
            self.classes += (label,)

    def retune(self, parameters: Mapping[str, Any]) -> None:
        """Pass changed parameters on to the learners, which keep their own copies."""
        self.teacher.retune(parameters)
        retune(self.decision.markov, "markov", parameters)
        if self.features is not None:
            retune(self.features.familiarity.gas, "codebook", parameters)


def restore_knowledge(state: State) -> Knowledge:
    """The inverse of `Knowledge.get_state`. It builds this package's own classes only."""
    knowledge = decode(state, {kind.__name__: kind for kind in _own_subclasses(Stateful)})
    if not isinstance(knowledge, Knowledge):
        raise TypeError("the state is not an estimator's")
    return knowledge


def _own_subclasses(base: type) -> Iterator[type]:
    for kind in base.__subclasses__():
        if kind.__module__.startswith("dense_armor_ros."):
            yield kind
            yield from _own_subclasses(kind)
