"""The stages that a reading passes through, from the motion filter to the answer."""

from .answer import estimate_of, residual_and_alarm_level
from .classifiers import build_codebook, retune
from .detection.evidence import SUMMARY, evidence_of
from .detection.history import Past
from .detection.latch import Latch
from .detection.novelty import NoveltyDetector
from .dynamics.adaptation import ModelAdaptation
from .dynamics.bank import PayloadBank
from .dynamics.brakes import BrakeMonitor
from .dynamics.generator import ResidualGenerator
from .dynamics.mismatch import MismatchMonitor
from .dynamics.relearning import Change, Relearning
from .intake.reading import Reading
from .labels import CONTACT, FREE, NO_DATA, OK, UNKNOWN, WARMING_UP, is_alarm
from .parameters import Parameters
from .raw_pipeline import RawPipeline
from .sample import DriftEvent, Estimate
from .signals.motion import MotionFilter, MotionState
from .signals.residual import Residual
from .signals.units import AngleUnit
from .status import Health, status_of

UNFAMILIAR_DEVIATION = 4.0
"""A predictive deviation of this many times the noise, on any joint, is unfamiliar ground."""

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
        self.angle_unit = AngleUnit(parameters["features.angle_unit"], joints)
        self._build_stages()

    def step(
        self, reading: Reading, payload: str | None, label: str | None, expected: bool
    ) -> Estimate:
        motion = self.filter_motion(reading)
        residual = self.measure(reading, motion, payload, expected)
        if self.ready:
            self.brakes.update(motion, residual, self.bank.model.data.effort_size)
        events = self._monitor(motion, residual) if motion.tick_s and self.ready else []
        change = self.relearning.change
        status = status_of(self._health(change))
        known = status not in (WARMING_UP, NO_DATA)
        evidence = evidence_of(residual, motion.moving) if known else None
        decision = self._decide(reading, evidence)
        alarmed = is_alarm(decision.label)
        if self.parameters["learning.enabled"]:
            self._learn(motion, residual, change, status, alarmed, CONTACT if expected else label)
        events += self._learn_label(reading, evidence, None if expected else label)

        fields = self._fields(reading.time, decision, status, reading.effort, evidence, events)
        if known:
            self._describe(fields, residual)
            if self.urdf.observer:
                fields |= self.urdf.report(
                    motion, residual, self.generator, alarmed, self.parameters
                )
        elif fields["label"] == UNKNOWN:
            reason = self.mismatch or self.brakes.cause or self.bank.problem
            fields["reason"] = reason or _STILL_LEARNING
        return estimate_of(fields)

    def filter_motion(self, reading: Reading) -> MotionState:
        """The first stage. All that was learned is dropped if the angles change their unit."""
        restart = reading.restart
        if self.angle_unit.changes_at(reading):
            self._build_stages()
            restart = True
        if restart:
            self.adaptation.gate.break_off()
        position, velocity = self.angle_unit.in_radians(reading)
        alert = self.ready and self.generator.alert
        motion = self.motion.update(reading.effort, position, velocity, reading.dt, restart, alert)
        if self.urdf.observer:
            self.urdf.follow(motion, self.clock, self.parameters)
        return motion

    def measure(
        self, reading: Reading, motion: MotionState, payload: str | None, expected: bool = False
    ) -> Residual:
        """The second stage: choose the payload's model, and take its residual."""
        bank, generator, alarmed = self.bank, self.generator, self.detector.filter.alarmed
        switched = payload is not None and (payload != bank.name or bool(bank.problem))
        switched = switched and self._switch(payload or "", motion, alarmed and not expected)
        warm_up, codebook_excess = bank.model.data.warm_up, None
        if switched or motion.tick_s:
            self.ready = bank.model.dynamics.fitted and warm_up.covers(motion) and not bank.problem
            if self.ready:
                self.angle_unit.undecided &= not warm_up.done
                codebook_excess = self.novelty.update(motion.filtered)
        if self.urdf.observer:
            self.urdf.weigh(motion, generator, self.ready, self.parameters["payload.max_kg"])
        threshold = self.parameters["contact.threshold"]
        residual = generator.update(
            reading.effort, motion, bank, codebook_excess, alarmed, self.ready, threshold
        )
        if warm_up.provisional and generator.causes.suspect:
            warm_up.note_residual(motion, residual.z)
            self.ready = self.ready and warm_up.provisional
        return residual

    @property
    def mismatch(self) -> str:
        return self.mismatch_monitor.problem or self.relearning.failure

    @property
    def notes(self) -> list[str]:
        return [note for note in (self.angle_unit.note, self.brakes.last_cause) if note]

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
        self.mismatch_monitor = MismatchMonitor(self.joints)
        self.brakes = BrakeMonitor(self.joints)
        self.adaptation = ModelAdaptation(
            self.bank, self.generator, parameters["learning.history_s"]
        )
        self.relearning = Relearning(self.joints, self.bank, self.generator, self.adaptation.gate)
        self.ready = False
        self.use_urdf(self.urdf)

    def _describe(self, fields: dict[str, object], residual: Residual) -> None:
        threshold = self.parameters["contact.threshold"]
        fields["residual"], fields["alarm_level"] = residual_and_alarm_level(
            residual.bands, residual.dead_bands, residual.scales, threshold
        )
        fields["contact_score"] = residual.contact_score
        fields["collision_score"] = residual.collision_score
        fields["novelty"], fields["prototype"] = self.novelty.novelty, self.novelty.prototype

    def _switch(self, name: str, motion: MotionState, alarmed: bool) -> bool:
        """Returns whether the name was taken. A new one waits while the arm is clamped."""
        before, named = self.bank.model, self.bank.models.get(name)
        clamped = alarmed and not motion.moving and not self.generator.causes.gripping
        if clamped and not (named and named.data.warm_up.covers(motion)):
            return False
        self.bank.select(name, self.parameters["learning.enabled"])
        if self.bank.model is not before:
            self.generator.hand_over(before, self.bank.model, motion, alarmed)
            self.adaptation.gate.break_off()
            self.adaptation.gate.note_touch(self.clock)
        return True

    def _monitor(self, motion: MotionState, residual: Residual) -> list[DriftEvent]:
        """Watch for another unit, for new motion and for changed dynamics."""
        parameters = self.parameters
        data = self.bank.model.data
        usual, adapting = data.effort_size, data.young or bool(self.relearning.change.background)
        self.mismatch_monitor.update(motion, residual, usual, adapting)
        if self.mismatch_monitor.problem:
            self.relearning.abandon()
        if self.mismatch_monitor.problem or self.brakes.cause:
            return []
        unfamiliar, patience_s = self._is_unfamiliar(), parameters["drift.novelty_after_s"]
        adapt = parameters["drift.adapt"] and parameters["learning.enabled"]
        events = self.relearning.update(motion, residual, self.clock, adapt)
        if events and events[-1].swapped:
            self.mismatch_monitor.gains.reset()
        if self.novelty.lasts(unfamiliar, motion.tick_s, patience_s):
            events.append(DriftEvent("novelty"))
        return events

    def _health(self, change: Change) -> Health:
        return Health(
            self.ready and not self.generator.settling,
            bool(self.mismatch_monitor.problem or change.failed or self.brakes.cause),
            change.background is not None,
            self._is_unfamiliar(),
            self.detector.classifier.adapting,
        )

    def _is_unfamiliar(self) -> bool:
        unsure = self.generator.free_effort.unsureness > UNFAMILIAR_DEVIATION
        return unsure or (self.novelty.novelty > 1.0 and not self.urdf.extrapolates)

    def _learn(
        self,
        motion: MotionState,
        residual: Residual,
        change: Change,
        status: str,
        alarmed: bool,
        label: str | None,
    ) -> None:
        adaptation, model, clock = self.adaptation, self.bank.model, self.clock
        unusable = status == NO_DATA or bool(self.bank.problem)
        if unusable or change.drift.raised or self.generator.settling:
            adaptation.gate.note_touch(clock)
        if unusable:
            return
        adaptation.note(motion, alarmed, label, clock, self.parameters)
        if motion.tick_s:
            data = model.data
            data.warm_up.advance(motion, motion.tick_s, self.parameters["learning.warm_up_s"])
            # New motion may be noisier, but all motion is new to a replacement at first.
            new_motion = self.novelty.alarmed and not data.new_replacement
            data.bounded = self.ready and not new_motion
            eager = status != OK or data.has_prior
            sample = adaptation.learn(motion, residual, label == FREE, eager, clock)
            if sample:
                self.novelty.remember(sample)
            if sample or eager:
                self.novelty.rehearse()
        if motion.fresh:
            trial = change.background
            adaptation.refit(model if trial is None else trial.model, motion)
