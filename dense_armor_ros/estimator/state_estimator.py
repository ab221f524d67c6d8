"""The estimator that the node and the offline commands share: parameters, labels and files."""

import math
import os
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from .alarm.expectation import Expectation
from .alarm.latch import Latch
from .alarm.limits import check_limits
from .errors import InputError
from .explain.load import Carried, check_carried
from .intake import Intake, Reading, Skip
from .labels import FREE, NO_DATA, OK, canonical
from .model.rigid.description import parse_description
from .model.rigid.stage import UrdfStage
from .parameters import SCHEMA, check_parameters, override, resolve_parameters
from .pipeline import Pipeline
from .sample import Estimate, JointSample, Wear
from .storage.fields import Malformed
from .storage.file import damaged, read_model, write_model
from .storage.snapshot import Snapshot, restore_snapshot, take_snapshot
from .stream import Stream
from .teaching.event_examples import Example


class StateEstimator:
    """Tells free motion, contact and collision from a stream of joint samples.

    It takes its time from the samples, so a replay gives the answers that the robot gave.
    `parameters` maps dotted or nested names to values; a bad one raises `InputError`.
    """

    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self._parameters = resolve_parameters(parameters or {})
        check_limits(self._parameters["contact.effort_limits"], self._parameters["joints"])
        self._latch = Latch(released=not self._parameters["decision.latch_collision"])
        self.urdf = UrdfStage()
        """The robot's description in use, its `warnings`, and how well it fits."""
        self.urdf.description = self.urdf.check(self._parameters, reread=True)
        self._stream = Stream(Pipeline((), self._parameters, self._latch))
        self.reset()
        # The first call of a NumPy routine is slow, which the first sample should not pay for.
        reading = Reading(0.0, 0.01, True, np.ones(1), np.ones(1), np.ones(1), False)
        Pipeline(("joint",), self._parameters, Latch(True)).step(reading, None, None, False)

    def update(self, sample: JointSample, label: str | None = None) -> Estimate:
        """Estimate the state at this sample, and then learn from it and its true `label`."""
        return self._stream.update(sample, None if label is None else self.checked_label(label))

    def checked_label(self, label: str | None) -> str | None:
        """A label's canonical spelling, or `None` for none. Raises `InputError` for a bad one."""
        if label is None or label == "":
            return None
        label = canonical(label) if isinstance(label, str) else label
        self.pipeline.teaching.check_class(label)
        return label

    def take_in(self, sample: JointSample) -> Reading | Skip:
        """The first stage of `update` alone: check a sample, and move the clock on to it."""
        return self._stream.take_in(sample)

    def no_data(self, reason: str) -> Estimate:
        """The answer for a timer to give when the input has stopped."""
        self._stream.last = self.pipeline.skip(self.latest.time, reason, ())
        return self.latest

    def exceeds_limits(self, sample: JointSample) -> bool:
        """Whether an effort of a sample is past `contact.effort_limits`. Changes nothing."""
        limits = self.pipeline.limits
        return bool(limits.exceeded_by(limits.efforts_in(sample)))

    def teach_interval(self, start: float, end: float, label: str) -> int:
        """Label what happened between two times. Returns how many samples were still at hand."""
        return sum(self.teach_in_steps(start, end, label))

    def teach_in_steps(self, start: float, end: float, label: str) -> Iterator[int]:
        """`teach_interval`, pausing after every few samples to yield their number."""
        if not (math.isfinite(start) and math.isfinite(end) and start <= end):
            raise InputError(f"an interval cannot start at {start} and end at {end}")
        checked, pipeline = self.checked_label(label), self.pipeline
        if checked is None:
            raise InputError("an interval needs a label")
        for past in pipeline.teaching.history.parts(start, end):
            if not self._parameters["learning.enabled"]:
                return
            pipeline.teach_past(past, checked)
            yield len(past.clocks)

    def teach(self, time: float, label: str) -> None:
        """Label the past sample whose estimate had this time."""
        self.teach_interval(time, time, label)

    def new_stretch(self) -> None:
        """Let the next sample start a new stretch of time, as a new recording does."""
        self.intake.new_stretch()
        self.pipeline.new_stretch()
        self._stream.payload = self._stream.payload and ""

    def reset(self) -> None:
        """Forget all that was learned. The parameters, the latch and an alarm stay."""
        carried = self.carried_alarm
        self._stream.start(Pipeline(self._parameters["joints"], self._parameters, self._latch))
        self.pipeline.use_urdf(self.urdf)
        self.carried_alarm = carried

    def clear_collision(self) -> None:
        """Release the latch."""
        self._latch.clear()

    def take_over_from(self, other: "StateEstimator") -> None:
        """Carry on another estimator's latch and alarm, when this one replaces it."""
        self._latch.latched, self._latch.released = other.latched, other._latch.released
        self.carried_alarm = other.carried_alarm

    @property
    def carries_alarm(self) -> bool:
        """Whether there is a `carried_alarm`."""
        return self.pipeline.carries_alarm or self._stream.awaited_alarm is not None

    @property
    def carried_alarm(self) -> Carried | None:
        """The alarm that is on and its load, as plain data. Another estimator that is given it
        holds the alarm until it has evidence that the force has gone."""
        return self._stream.carried_alarm()

    @carried_alarm.setter
    def carried_alarm(self, carried: Carried | None) -> None:
        if carried is not None:
            check_carried(carried)
        self._stream.hold_alarm(carried)

    @property
    def intake(self) -> Intake:
        """What it has accepted and skipped, and its `warnings` about the driver."""
        return self._stream.intake

    @property
    def pipeline(self) -> Pipeline:
        """The stages behind the intake."""
        return self._stream.pipeline

    @property
    def expectation(self) -> Expectation:
        """The contact that the program has announced."""
        return self._stream.expectation

    @property
    def latched(self) -> bool:
        """Whether `collision` is held until `clear_collision`."""
        return self._latch.latched

    @latched.setter
    def latched(self, latched: bool) -> None:
        self._latch.latched = latched

    @property
    def held(self) -> bool:
        """Whether `clear_collision` is awaited: after a collision, or since the start."""
        return self.latched or not self._latch.released

    @property
    def latest(self) -> Estimate:
        """The last answer that was not `ignored`."""
        return self._stream.last

    @property
    def in_degrees(self) -> bool:
        """Whether the positions were taken to be in degrees."""
        return bool(self.pipeline.arm and self.pipeline.arm.angle_unit.factor != 1.0)

    @property
    def has_only_stood(self) -> bool:
        """Whether the arm is judged only where it stands, and will warm up once it moves off."""
        return bool(self.pipeline.arm and self.pipeline.arm.bank.model.data.warm_up.only_stood)

    @property
    def awaits_first_move(self) -> bool:
        """Whether that pose is only where the arm happened to stand."""
        return bool(self.pipeline.arm and self.pipeline.arm.bank.model.data.warm_up.provisional)

    @property
    def notes(self) -> list[str]:
        """What was concluded so far: an angle unit in doubt, brakes that held, a payload that is no
        weight, and harmless classes that were never taught."""
        if not (arm := self.pipeline.arm):
            return []
        no_weight, untaught = arm.learning.relearning.change.no_weight, self.untaught_harmless
        found = arm.angle_unit.note, arm.monitors.brakes.last_cause, no_weight, untaught
        return [*filter(None, found)]

    @property
    def wear(self) -> tuple[Wear, ...]:
        """Each joint's friction, gain and offset against the model's own. Empty if that is raw."""
        arm = self.pipeline.arm
        return arm.learning.wear.of_joints(arm.generator.free_effort.nuisance) if arm else ()

    @property
    def clear_to_move(self) -> bool:
        """Whether the last answer was `free` and `ok`, by a model that has seen the arm move, and
        nothing is latched or `insensitive`."""
        clear = self.latest.label == FREE and self.latest.status == OK
        return clear and not (self.held or self.has_only_stood or self.insensitive)

    @property
    def insensitive(self) -> bool:
        """Whether the arm moves, and is not known to feel `contact.require_n` at the tool."""
        required, last = self._parameters["contact.require_n"], self.latest
        if not required or last.status == NO_DATA or not self.under_way:
            return False
        return last.sensitivity_n is None or last.sensitivity_n > required

    @property
    def under_way(self) -> bool:
        """Whether the arm or its carriage moved at the last reading. Raw features cannot tell."""
        arm, carriage = self.pipeline.arm, self.urdf.carriage
        return not arm or arm.motion.under_way or bool(carriage and carriage.under_way)

    @property
    def dullness(self) -> float | None:
        """The alarm level over its usual size, over all joints, while there is one."""
        arm = self.pipeline.arm
        judged = arm and self.latest.evidence is not None
        return arm.generator.free_effort.dullness if arm and judged else None

    @property
    def warm_up(self) -> float:
        """The warm-up's progress with the payload in force. It is 1 only once that is over."""
        if not self.pipeline.arm:
            return float(self.taught)
        model, parameters = self.pipeline.arm.bank.model, self._parameters
        learned = model.data.warm_up.progress(model.warm_up_s(parameters))
        return (
            1.0 if model.ready else min(max(learned, self.urdf.progress(model, parameters)), 0.99)
        )

    @property
    def joints(self) -> tuple[str, ...]:
        """The joints in use, in the order of every per-joint array."""
        return self._stream.pipeline.joints

    @property
    def classes(self) -> tuple[str, ...]:
        """The known labels. New ones come last, and one goes only with its last example."""
        return self.pipeline.teaching.classes

    @property
    def examples(self) -> list[Example]:
        """The labelled events, oldest first."""
        return self.pipeline.teaching.examples

    def nearest_examples(self, count: int) -> list[Example]:
        """Those most like the alarm that is on or has just ended, by the learned metric."""
        return self.pipeline.teaching.nearest(count)

    def name_source(self, name: str) -> None:
        """Say which recording the examples come from, from the next sample on."""
        if kinds := self.pipeline.teaching.kinds:
            kinds.close()
            kinds.lessons.source = name

    @property
    def untaught_harmless(self) -> str:
        """A sentence on the names in `classes.harmless` that have no example, or ""."""
        kinds = self.pipeline.teaching.kinds
        return kinds.lessons.note if kinds else ""

    @property
    def taught(self) -> bool:
        """Whether a classifier has a say in the label, rather than the rule alone."""
        return self.pipeline.teaching.classifier.decides

    @property
    def mismatch(self) -> str:
        """Why the input does not fit the model or the parameters, or ""."""
        if self.intake.missing:
            return f"the input lacks the joints {', '.join(self.intake.missing)}"
        problem = self.pipeline.limits.problem
        if problem and self.intake.settled:
            return problem
        arm = self.pipeline.arm
        return (arm.monitors.mismatch.problem if arm else "") or self.unlearned_change

    @property
    def unlearned_change(self) -> str:
        """The `mismatch` that a lasting load or change has ended as, or ""."""
        arm = self.pipeline.arm
        return arm.learning.relearning.change.mismatch if arm else ""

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
        self.pipeline.teaching.classifier.check(parameters)
        self.urdf.check(parameters, parameters["urdf.path"] != self._parameters["urdf.path"])
        return parameters

    def set_urdf(self, text: str) -> None:
        """Use this description from the next sample on, and keep what was learned."""
        self.urdf.description = parse_description(text)
        self.urdf.configure(self._parameters)

    def set_parameters(self, changes: Mapping[str, Any]) -> None:
        """Change parameters from the next sample on, all or none, and keep what was learned."""
        before, self._parameters = self._parameters, self.check_parameters(changes)
        moved = self._parameters["urdf.path"] != before["urdf.path"]
        self.urdf.description = self.urdf.check(self._parameters, reread=moved)
        self.pipeline.retune(self._parameters)
        self.intake.stale_after_s = self._parameters["stale_after_s"]
        if not self._parameters["decision.latch_collision"]:
            self.clear_collision()

    def snapshot(self) -> Snapshot:
        """A copy of the parameters and of all that was learned, for `write_model`."""
        return take_snapshot(self.pipeline)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. The previous one stays whole if this fails."""
        write_model(self.snapshot(), path)

    @classmethod
    def from_snapshot(
        cls, snapshot: Snapshot, parameters: Mapping[str, Any] | None = None
    ) -> "StateEstimator":
        """An estimator that carries on from a snapshot, with `parameters` over the saved ones."""
        pipeline = restore_snapshot(snapshot, Latch(True))
        estimator = cls(override(snapshot["parameters"], parameters or {}, pipeline.joints))
        check_limits(estimator.parameters["contact.effort_limits"], pipeline.joints)
        if pipeline.joints:
            pipeline.latch = estimator._latch
            pipeline.urdf.description = estimator.urdf.description or pipeline.urdf.description
            estimator.urdf = pipeline.urdf
            pipeline.teaching.classifier.check(estimator._parameters)
            pipeline.retune(estimator._parameters)
            pipeline.teaching.finish()
            estimator._stream.start(pipeline)
        return estimator

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], parameters: Mapping[str, Any] | None = None
    ) -> "StateEstimator":
        """Read a model file. Raises `InputError` if it is damaged or `parameters` do not fit it."""
        overrides = check_parameters(parameters or {})
        try:
            return cls.from_snapshot(read_model(path), overrides)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except Malformed as error:
            raise damaged(path, error) from error
