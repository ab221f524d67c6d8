"""Everything that the estimator has learned about one set of joints."""

from ..learners.state import Stateful
from .classifiers import retune
from .decision import Decision
from .errors import InputError
from .features import ResidualFeatures
from .intake import Reading
from .labels import COLLISION, CONTACT, FREE, MAX_CLASSES, NO_DATA, UNKNOWN, WARMING_UP, check_label
from .parameters import Parameters
from .sample import Array, DriftEvent, Estimate
from .teaching.history import Past
from .teaching.rule_teacher import RuleTeacher
from .teaching.teacher import Teacher


class Knowledge(Stateful):
    """The stages after the intake. This is what a model file holds and `reset` replaces."""

    def __init__(self, joints: tuple[str, ...], parameters: Parameters) -> None:
        raw = parameters["features.type"] == "raw"
        self.joints = joints
        self.classes: tuple[str, ...] = () if raw else (FREE, CONTACT, COLLISION)
        self.features = ResidualFeatures(joints, parameters) if joints and not raw else None
        self.teacher = Teacher(parameters) if raw else RuleTeacher(parameters)
        self.decision = Decision(parameters)
        self.clock = 0.0
        self.last_time: float | None = None
        self._last_step_s = 0.0

    def follow(self, reading: Reading, resuming: bool) -> None:
        """Move the clock on. A loaded model resumes a stream that has gone on without a gap."""
        if resuming and self.last_time is not None:
            step = reading.time - self.last_time
            if 0.0 < step < 2.5 * self._last_step_s:
                reading.dt, reading.restart = step, False
        if reading.restart and self.last_time is None:
            self.decision.markov.restart()
        self.clock += reading.dt
        self.last_time, self._last_step_s = reading.time, reading.dt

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
        fields = {
            "time": reading.time,
            "label": label,
            "probabilities": probabilities,
            "status": status,
            "drift": drift,
            "effort": reading.effort,
            "events": tuple(events),
        }
        features = self.features
        if features is None or status in (WARMING_UP, NO_DATA):
            reason = "no label has been taught yet" if features is None else features.reason
            fields["reason"] = reason if label == UNKNOWN else ""
        else:
            bands, familiarity = features.bands, features.familiarity
            fields["residual"] = bands.slow.copy()
            fields["alarm_level"] = features.scale[0] * threshold
            fields["novelty"], fields["prototype"] = familiarity.novelty, familiarity.prototype
            fields["contact_score"] = bands.contact_score
            fields["collision_score"] = bands.collision_score
        # A frozen dataclass's constructor sets field after field, which would double this cost.
        estimate = object.__new__(Estimate)
        object.__setattr__(estimate, "__dict__", fields)
        return estimate

    def teach(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        """Learn that this evidence, from this time on our clock, had this label."""
        self.add_class(label)
        self.teacher.take(evidence, label, clock, parameters)

    def teach_past(self, past: Past, label: str, parameters: Parameters) -> None:
        """Apply a late label."""
        self.check_class(label)
        if self.features is not None:
            self.features.relabel(past.since, past.clocks[-1], label)
        for evidence, clock, known in zip(past.evidence, past.clocks, past.known, strict=True):
            if known:
                self.teach(evidence, label, clock, parameters)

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

    def retune(self, parameters: Parameters) -> None:
        """Pass changed parameters on to the learners, which keep their own copies."""
        self.teacher.retune(parameters)
        retune(self.decision.markov, "markov", parameters)
        if self.features is not None:
            retune(self.features.familiarity.gas, "codebook", parameters)
