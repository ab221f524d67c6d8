"""The stages that a reading passes through, from the motion filter to the answer."""

from .classifiers import build_codebook, retune
from .detection.evidence import SUMMARY, evidence_of
from .detection.history import Past
from .detection.latch import Latch
from .detection.novelty import NoveltyDetector
from .dynamics.adaptation import ModelAdaptation
from .dynamics.bank import PayloadBank
from .dynamics.generator import ResidualGenerator
from .dynamics.mismatch import MismatchMonitor
from .intake import Reading
from .labels import CONTACT, NO_DATA, OK, UNKNOWN, WARMING_UP, is_alarm
from .parameters import Parameters
from .raw_pipeline import RawPipeline
from .sample import DriftEvent, Estimate
from .signals.motion import MotionFilter, MotionState
from .signals.residual import Residual
from .signals.units import AngleUnit
from .status import Health, status_of

_STILL_LEARNING = "still learning the arm; keep it moving through its task, or standing, untouched"


def build_pipeline(joints: tuple[str, ...], parameters: Parameters, latch: Latch) -> RawPipeline:
    """One that has learned nothing. Until the joints are known it has no stages to model them."""
    raw = parameters["features.type"] == "raw" or not joints
    return (RawPipeline if raw else Pipeline)(joints, parameters, latch)


class Pipeline(RawPipeline):
    """The pipeline of `features.type: residual` and `external`.

    The filters run on every sample, and the slower checks on a tick 10 to 20 times a second.
    """

    def __init__(self, joints: tuple[str, ...], parameters: Parameters, latch: Latch) -> None:
        super().__init__(joints, parameters, latch, SUMMARY)
        self.angle_unit = AngleUnit(parameters["features.angle_unit"])
        self._build_stages()

    def step(
        self, reading: Reading, payload: str | None, label: str | None, expected: bool
    ) -> Estimate:
        motion = self.filter_motion(reading)
        residual = self.measure(reading, motion, payload)
        events = self._monitor(motion, residual) if motion.tick_s and self.ready else []
        status = status_of(self._health())
        known = status not in (WARMING_UP, NO_DATA)
        evidence = evidence_of(residual, motion.moving) if known else None
        decision = self._decide(reading, evidence)
        if self.parameters["learning.enabled"]:
            alarmed = is_alarm(decision.label)
            self._learn(motion, residual, status, alarmed, CONTACT if expected else label)
        events += self._learn_label(reading, evidence, None if expected else label)

        fields = self._fields(reading, decision, status, evidence, events)
        if known:
            fields["residual"] = residual.low_band.copy()
            fields["alarm_level"] = residual.scale * self.parameters["contact.threshold"]
            fields["novelty"], fields["prototype"] = self.novelty.novelty, self.novelty.prototype
            fields["contact_score"] = residual.contact_score
            fields["collision_score"] = residual.collision_score
            alarmed = is_alarm(decision.label)
            fields |= self.urdf.report(motion, residual, self.generator, alarmed, self.parameters)
        elif fields["label"] == UNKNOWN:
            fields["reason"] = self.mismatch or self.bank.problem or _STILL_LEARNING
        return Estimate.of(fields)

    def filter_motion(self, reading: Reading) -> MotionState:
        """The first stage. All that was learned is dropped if the angles turn out to be degrees."""
        restart = reading.restart
        if self.angle_unit.changes_at(reading):
            self._build_stages()
            restart = True
        if restart:
            self.adaptation.gate.break_off()
        position, velocity = self.angle_unit.in_radians(reading)
        alert = self.generator.alert
        motion = self.motion.update(reading.effort, position, velocity, reading.dt, restart, alert)
        self.urdf.follow(motion, self.clock, self.parameters)
        return motion

    def measure(self, reading: Reading, motion: MotionState, payload: str | None) -> Residual:
        """The second stage: choose the payload's model, and take its residual."""
        bank, codebook_excess = self.bank, None
        switched = payload is not None and (payload != bank.name or bool(bank.problem))
        if switched:
            self._switch(payload or "", motion)
        model = bank.model
        if switched or motion.tick_s:
            warm = model.dynamics.fitted and model.data.warm_up.covers(motion)
            self.ready = warm and not bank.problem
            if self.ready:
                self.angle_unit.undecided = False
                codebook_excess = self.novelty.update(motion.filtered)
        self.urdf.weigh(motion, self.generator, self.ready, self.parameters["payload.max_kg"])
        return self.generator.update(reading.effort, motion, model, switched, codebook_excess)

    @property
    def mismatch(self) -> str:
        return self.mismatch_monitor.cause

    def teach_past(self, past: Past, label: str) -> None:
        super().teach_past(past, label)
        self.adaptation.relabel(past.since, past.clocks[-1], label)

    def retune(self, parameters: Parameters) -> None:
        super().retune(parameters)
        retune(self.novelty.gas, "codebook", parameters)

    def _build_stages(self) -> None:
        count, parameters = len(self.joints), self.parameters
        self.motion = MotionFilter(count)
        self.bank = PayloadBank(count, external=parameters["features.type"] == "external")
        self.generator = ResidualGenerator(count)
        self.novelty = NoveltyDetector(count, build_codebook(parameters))
        self.mismatch_monitor = MismatchMonitor()
        self.adaptation = ModelAdaptation(self.joints, self.bank, parameters["learning.history_s"])
        self.ready = False
        self.use_urdf(self.urdf)

    def _switch(self, name: str, motion: MotionState) -> None:
        before = self.bank.model
        self.bank.select(name, self.parameters["learning.enabled"])
        if self.bank.model is not before:
            self.generator.hand_over(before, self.bank.model, motion)
            self.adaptation.gate.break_off()
            self.adaptation.gate.note_touch(self.clock)
            self.adaptation.abandon()

    def _monitor(self, motion: MotionState, residual: Residual) -> list[DriftEvent]:
        """Watch for another unit, for new motion and for changed dynamics."""
        parameters = self.parameters
        self.mismatch_monitor.update(motion, residual, self.bank.model.data.effort_size)
        if self.mismatch:
            self.adaptation.abandon()
            return []
        unfamiliar, patience_s = self._health().unfamiliar, parameters["drift.novelty_after_s"]
        events = self.adaptation.watch(motion, residual, self.generator, self.clock, parameters)
        if self.novelty.lasts(unfamiliar, motion.tick_s, patience_s):
            events.append(DriftEvent("novelty"))
        return events

    def _health(self) -> Health:
        return Health(
            self.ready,
            bool(self.mismatch_monitor.cause),
            self.adaptation.background is not None,
            self.generator.uncertain or (self.novelty.novelty > 1.0 and not self.urdf.extrapolates),
            self.detector.classifier.adapting,
        )

    def _learn(
        self, motion: MotionState, residual: Residual, status: str, alarmed: bool, label: str | None
    ) -> None:
        if status == NO_DATA or self.bank.problem:
            self.adaptation.gate.note_touch(self.clock)
            return
        eager = status != OK or self.bank.model.data.has_prior
        sample = self.adaptation.learn(
            motion, residual, self.generator, alarmed, label, eager, self.clock, self.parameters
        )
        if sample:
            self.novelty.remember(sample)
        if sample or (eager and motion.tick_s):
            self.novelty.rehearse()
