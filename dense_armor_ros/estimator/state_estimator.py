"""The pipeline that the node and the offline commands share."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from .errors import InputError
from .intake import Intake, Reading, Skip
from .knowledge import Knowledge
from .labels import ADAPTING, COLLISION, CONTACT, FREE, NO_DATA, OK, UNKNOWN, WARMING_UP, is_alarm
from .limits import EffortLimits, check_limits
from .model_file import DAMAGE, Snapshot, damaged, read_model, write_model
from .parameters import SCHEMA, check_parameters, override, resolve_parameters
from .restoring import check_state, restore_knowledge, try_out
from .sample import DriftEvent, Estimate, JointSample
from .teaching.evidence import SUMMARY, evidence_of
from .teaching.history import History


class StateEstimator:
    """Tells free motion, contact and collision from a stream of joint samples.

    It takes its time from the samples, so a replay gives the answers that the robot gave.
    `parameters` maps dotted or nested names to values; a bad one raises `InputError`.
    """

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self._parameters = resolve_parameters(parameters or {})
        check_limits(self._parameters["contact.effort_limits"], self._parameters["joints"])
        self.latched = False
        self._released = not self._parameters["decision.latch_collision"]
        self._payload: str | None = None
        self.reset()
        # The first call of a NumPy routine is slow, which the first sample should not pay for.
        try_out(Knowledge(("joint",), self._parameters), self._parameters)

    def update(self, sample: JointSample, label: str | None = None) -> Estimate:
        """Estimate the state at this sample, and then learn from it and its true `label`."""
        if label is not None and label != "":
            self.knowledge.check_class(label)
        if sample.payload is not None:
            self._payload = sample.payload
        reading = self.take_in(sample)
        if isinstance(reading, Skip):
            return self._skip(sample, reading)
        parameters, knowledge = self._parameters, self.knowledge
        features, teacher = knowledge.features, knowledge.teacher

        events: list[DriftEvent] = []
        status, evidence = OK, reading.effort
        if features is not None:
            events = features.observe(reading, self._payload, knowledge.clock, parameters)
            status, evidence = features.status, evidence_of(features.bands, features.signals.moving)
        known = status not in (WARMING_UP, NO_DATA)
        verdict = UNKNOWN
        probabilities = teacher.probabilities(evidence, parameters) if known else {}
        if probabilities:
            verdict, probabilities = knowledge.decision.step(probabilities, parameters)
        verdict, probabilities = self._limit(verdict, probabilities, reading.effort.tolist())

        self._history.add(reading.time, knowledge.clock, evidence, known)
        if parameters["learning.enabled"]:
            if features is not None:
                features.learn(knowledge.clock, is_alarm(verdict), label or None, parameters)
            if label and known:
                knowledge.teach(evidence, label, knowledge.clock, parameters)
            events += teacher.catch_up()
        status = ADAPTING if status == OK and teacher.adapting else status
        verdict, threshold = self._latch(verdict), parameters["contact.threshold"]
        self._last = knowledge.describe(reading, verdict, probabilities, status, events, threshold)
        return self._last

    def take_in(self, sample: JointSample) -> Reading | Skip:
        """The first stage of `update` alone: check a sample, and move the clock on to it."""
        reading = self.intake.accept(sample)
        if isinstance(reading, Skip):
            return reading
        if reading.rejoined and self.intake.joints != self.knowledge.joints:
            self._adopt(Knowledge(self.intake.joints, self._parameters))
        if self._limits.problem:
            return Skip(reading.time, "effort_limits", self._limits.problem)
        self.knowledge.follow(reading, resuming=self.intake.accepted == 1)
        return reading

    def no_data(self, reason: str) -> Estimate:
        """The answer for a timer to give when the input has stopped."""
        return self._unknown(self._last.time, reason, ())

    def teach_interval(self, start: float, end: float, label: str) -> int:
        """Label what happened between two times. Returns how many samples were still at hand."""
        return sum(self.teach_in_steps(start, end, label))

    def teach_in_steps(self, start: float, end: float, label: str) -> Iterator[int]:
        """`teach_interval`, pausing after every few samples to yield their number."""
        if not (math.isfinite(start) and math.isfinite(end) and start <= end):
            raise InputError(f"an interval cannot start at {start} and end at {end}")
        if not label:
            raise InputError("an interval needs a label")
        knowledge = self.knowledge
        knowledge.check_class(label)
        for past in self._history.parts(start, end):
            if not self._parameters["learning.enabled"]:
                return
            knowledge.teach_past(past, label, self._parameters)
            yield len(past.clocks)

    def teach(self, time: float, label: str) -> None:
        """Label the past sample whose estimate had this time."""
        self.teach_interval(time, time, label)

    def new_stretch(self) -> None:
        """Let the next sample start a new stretch of time, as a new recording does."""
        self.intake.new_stretch()
        self.knowledge.last_time = None
        self._history.clear()
        self._payload = self._payload and ""

    def reset(self) -> None:
        """Forget all that was learned. The parameters and the latch stay."""
        self._start(Knowledge(self._parameters["joints"], self._parameters))

    def clear_collision(self) -> None:
        """Release the latch."""
        self.latched, self._released = False, True

    def take_latch_from(self, other: "StateEstimator") -> None:
        """Carry on another estimator's latch, when this one replaces it."""
        self.latched, self._released = other.latched, other._released

    @property
    def clear_to_move(self) -> bool:
        """Whether the last answer was `free` and `ok`, and nothing is latched."""
        clear = self._last.label == FREE and self._last.status == OK
        return clear and self._released and not self.latched

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints in use, in the order of every per-joint array."""
        return self.knowledge.joints

    @property
    def classes(self) -> tuple[str, ...]:
        """The known labels. The order only ever grows at the end."""
        return self.knowledge.classes

    @property
    def taught(self) -> bool:
        """Whether a classifier has a say in the label, rather than the rule alone."""
        return self.knowledge.teacher.decides

    @property
    def mismatch(self) -> str:
        """Why the input does not fit the model or the parameters, or ""."""
        if self.intake.missing:
            return f"the input lacks the joints {', '.join(self.intake.missing)}"
        if self._limits.problem and self.intake.settled:
            return self._limits.problem
        return "" if self.knowledge.features is None else self.knowledge.features.mismatch.cause

    @property
    def parameters(self) -> Mapping[str, Any]:
        """Every parameter, by its dotted name."""
        return MappingProxyType(self._parameters)

    def check_parameters(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters as they would be after these changes. Raises `InputError` if they fail."""
        parameters = resolve_parameters(self._parameters, changes)
        for name, value in parameters.items():
            if SCHEMA[name].read_only and value != self._parameters[name]:
                raise InputError(f"{name} is read-only; it can only be set at the start")
        if parameters["contact.effort_limits"] != self._parameters["contact.effort_limits"]:
            check_limits(parameters["contact.effort_limits"], self.joints)
        return parameters

    def set_parameters(self, changes: Mapping[str, Any]) -> None:
        """Change parameters from the next sample on, all or none, and keep what was learned."""
        self._parameters = self.check_parameters(changes)
        self.knowledge.retune(self._parameters)
        self.intake.stale_after_s = self._parameters["stale_after_s"]
        self._limits = EffortLimits(self._parameters, self.joints)
        if not self._parameters["decision.latch_collision"]:
            self.clear_collision()

    def snapshot(self) -> Snapshot:
        """A copy of the parameters and of all that was learned, for `write_model`."""
        return {"parameters": dict(self._parameters), "knowledge": self.knowledge.get_state()}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. The previous one stays whole if this fails."""
        write_model(self.snapshot(), path)

    @classmethod
    def from_snapshot(
        cls, snapshot: Snapshot, parameters: Mapping[str, Any] | None = None
    ) -> "StateEstimator":
        """An estimator that carries on from a snapshot, with `parameters` over the saved ones."""
        knowledge = restore_knowledge(snapshot["knowledge"])
        estimator = cls(override(snapshot["parameters"], parameters or {}, knowledge.joints))
        check_limits(estimator.parameters["contact.effort_limits"], knowledge.joints)
        knowledge.retune(estimator.parameters)
        estimator._start(knowledge if knowledge.joints else estimator.knowledge)
        return estimator

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], parameters: Mapping[str, Any] | None = None
    ) -> "StateEstimator":
        """Read a model file. Raises `InputError` if it is damaged or `parameters` do not fit it."""
        overrides, snapshot = check_parameters(parameters or {}), read_model(path)
        try:
            check_state(snapshot["knowledge"], resolve_parameters(snapshot["parameters"]))
            return cls.from_snapshot(snapshot, overrides)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except DAMAGE as error:
            raise damaged(path, error) from error

    def _start(self, knowledge: Knowledge) -> None:
        self.intake = Intake(knowledge.joints, self._parameters["stale_after_s"])
        self.intake.needs_motion = self._parameters["features.type"] == "residual"
        self._adopt(knowledge)
        self._unknown(0.0, "no usable sample has arrived yet", ())

    def _adopt(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._limits = EffortLimits(self._parameters, knowledge.joints)
        width = len(knowledge.joints) + (0 if knowledge.features is None else SUMMARY)
        self._history = History(width, self._parameters["learning.history_s"])

    def _skip(self, sample: JointSample, skip: Skip) -> Estimate:
        if skip.ignored:
            return replace(self._last, time=skip.time, drift=None, events=(), ignored=True)
        return self._unknown(skip.time, skip.message, self._limits.efforts_in(sample))

    def _unknown(self, time: float, reason: str, effort: Sequence[float]) -> Estimate:
        label, probabilities = self._limit(UNKNOWN, {}, effort)
        self._last = Estimate(time, self._latch(label), probabilities, NO_DATA, reason=reason)
        return self._last

    def _limit(
        self, label: str, probabilities: dict[str, float], effort: Sequence[float]
    ) -> tuple[str, dict[str, float]]:
        """Apply the effort limits, and give every class its probability."""
        if self._limits.exceeded_by(effort) and not is_alarm(label):
            self.knowledge.add_class(CONTACT)
            label, probabilities = CONTACT, {CONTACT: 1.0}
        classes = self.knowledge.classes
        if label == UNKNOWN:
            return label, {name: 1.0 / len(classes) for name in classes}
        if tuple(probabilities) == classes:
            return label, probabilities
        return label, {name: probabilities.get(name, 0.0) for name in classes}

    def _latch(self, label: str) -> str:
        if label == COLLISION and self._parameters["decision.latch_collision"]:
            self.latched = True
        return COLLISION if self.latched else label
