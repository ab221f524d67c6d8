"""The stages that a reading passes through, from its features to the answer."""

from math import inf
from typing import Any

from .alarm.episodes import Episodes
from .alarm.latch import Latch
from .alarm.light_forces import without_light_force
from .alarm.limits import EffortLimits
from .alarm.machine import Alarm
from .answer import estimate_of, residual_and_alarm_level
from .classifiers import retune
from .explain.evidence import CONTACT_SCORE, blame
from .explain.load import Carried
from .features import Observation, RawFeatures, ResidualFeatures
from .intake.reading import Reading
from .labels import ADAPTING, CONTACT, FREE, NO_DATA, OK, UNKNOWN
from .model.rigid.stage import UrdfStage
from .parameters import Parameters
from .sample import Array, Estimate, Values, drift_of
from .teaching.event_classifier import Kind
from .teaching.history import Past
from .teaching.teacher import Teaching

# A loaded model goes on without a restart if no more than this many periods have passed.
_RESUMING_PERIODS = 2.5


class Pipeline:
    """One that has learned nothing. Until the joints are known it has no model of them."""

    def __init__(self, joints: tuple[str, ...], parameters: Parameters, latch: Latch) -> None:
        self.joints, self.parameters, self.latch = joints, parameters, latch
        self.urdf = UrdfStage()
        self.arm: ResidualFeatures | None = None
        """The features, unless they are raw."""
        if joints and parameters["features.type"] != "raw":
            self.arm = ResidualFeatures(joints, parameters, self.urdf)
        self.features = self.arm or RawFeatures()
        self.teaching = Teaching(len(joints), parameters, self.arm)
        self.alarm = Alarm(parameters)
        self.limits = EffortLimits(parameters, joints)
        self.episodes = Episodes()
        self.clock = 0.0
        """Seconds of input, which run on across gaps, restarts and saves."""
        self.last_time: float | None = None
        self.last_step_s = 0.0

    def step(
        self, reading: Reading, payload: str | None, label: str | None, expected: bool
    ) -> Estimate:
        """Answer a reading, and then learn from it. Nothing is learned from `expected` contact."""
        arm, parameters, clock = self.arm, self.parameters, self.clock
        seen = self.observe(reading, payload, expected)
        fields = self._decide(reading.time, seen, reading.effort, reading.position)
        alarmed, events = fields["verdict"] not in (FREE, UNKNOWN), []
        if arm:
            if seen.evidence is not None:
                self._describe(fields, arm, alarmed)
            if parameters["contact.ignore_below_n"]:
                # A force that is ignored is still no free motion to learn from.
                alarmed |= arm.residual.contact_score > parameters["contact.threshold"]
            state = arm.motion, arm.residual, seen.status, arm.ready, arm.novel
            events = arm.learning.update(*state, alarmed, expected, label, clock, parameters)
        label = None if expected else label
        time, dt = reading.time, reading.dt
        events += self.teaching.update(time, seen.evidence, label, clock, dt, parameters)
        fields["effort"] = reading.effort
        if events:
            fields["events"], fields["drift"] = tuple(events), drift_of(events)
        return estimate_of(fields)

    def would_alarm(self, reading: Reading, payload: str | None) -> bool:
        """`step` as far as the alarm, for a copy that tries a virtual push and learns nothing."""
        self.clock += reading.dt
        self.judge(self.observe(reading, payload, False), self.alarm)
        return self.alarm.on

    def judge(self, seen: Observation, alarm: Alarm) -> tuple[str, dict[str, float], str]:
        """Move an alarm on. Returns its verdict and probabilities, and any reason why this sample
        had no say in them."""
        parameters, classifier, evidence = self.parameters, self.teaching.classifier, seen.evidence
        said = {} if evidence is None else classifier.probabilities(evidence, parameters)
        verdict, probabilities = alarm.update(said, seen.held_score, parameters)
        return verdict, probabilities, "" if said else seen.reason

    def skip(self, time: float, reason: str, effort: Values) -> Estimate:
        """The answer when there is no reading. A load, the limits and the latch still hold."""
        load = self.arm.load if self.arm else None
        seen = Observation(None, load.score if load and load.remembers else 0.0, NO_DATA, reason)
        return estimate_of(self._decide(time, seen, effort, None))

    def follow(self, reading: Reading, resuming: bool) -> None:
        """Move the clock on. A loaded model resumes a stream that has gone on without a gap."""
        if reading.restart:
            gap_s = inf if self.last_time is None else reading.time - self.last_time
            if resuming and 0.0 < gap_s < _RESUMING_PERIODS * self.last_step_s:
                reading.dt, reading.restart = gap_s, False
            elif self.arm:
                if resuming:
                    self.teaching.new_stretch()
                known = gap_s > 0.0 and not resuming
                self.arm.generator.free_effort.nuisance.wait(gap_s if known else inf)
            if self.last_time is None:
                self.alarm.markov.restart()
        self.clock += reading.dt
        self.last_time, self.last_step_s = reading.time, reading.dt

    def new_stretch(self) -> None:
        """Let the next reading start a new stretch of time."""
        self.last_time = None
        self.teaching.new_stretch()

    @property
    def carries_alarm(self) -> bool:
        """Whether an alarm is on, with a load that is known."""
        return bool(self.arm and self.alarm.on and self.arm.load.known)

    def carried_alarm(self) -> Carried | None:
        """The alarm that is on, as plain data for `hold_alarm` in another pipeline."""
        return self.arm.load.carried(self.joints) if self.arm and self.alarm.on else None

    def hold_alarm(self, carried: Carried | None) -> None:
        """Go on with that alarm, or with none."""
        if self.arm and carried:
            self.arm.load.take_over(carried, self.joints)
        elif self.arm:
            self.arm.load.forget()
        self.alarm.on, self.alarm.kind = bool(self.arm and self.arm.load.remembers), CONTACT

    def teach_past(self, past: Past, label: str) -> None:
        """Apply a late label."""
        self.teaching.learn_past(past, label, self.parameters)
        if self.arm:
            self.arm.learning.adaptation.relabel(past.since, past.clocks[-1], label)

    def retune(self, parameters: Parameters) -> None:
        """Apply changed parameters, and keep what was learned."""
        self.parameters, self.limits = parameters, EffortLimits(parameters, self.joints)
        self.teaching.retune(parameters)
        retune(self.alarm.markov, "markov", parameters)
        if self.arm:
            self.arm.parameters = parameters
            retune(self.arm.novelty.gas, "codebook", parameters)
        self.urdf.configure(parameters)

    def use_urdf(self, stage: UrdfStage) -> None:
        """Carry on with another pipeline's description."""
        self.urdf = stage
        if self.arm:
            self.arm.use_urdf(stage)
        else:
            stage.bind(self.joints, None)
            stage.configure(self.parameters)

    def observe(self, reading: Reading, payload: str | None, expected: bool) -> Observation:
        """What the alarm is decided from, live and in training alike."""
        seen = self.features.observe(reading, payload, expected, self.clock)
        if (light_n := self.parameters["contact.ignore_below_n"]) and self.arm:
            return without_light_force(seen, self.arm, light_n)
        return seen

    def _decide(
        self, time: float, seen: Observation, effort: Values, position: Array | None
    ) -> dict[str, Any]:
        """The fields of an `Estimate` that the alarm gives. The effort limits overrule it."""
        parameters, teaching, evidence = self.parameters, self.teaching, seen.evidence
        was_on, kinds, harmless = self.alarm.on, teaching.kinds, False
        verdict, probabilities, reason = self.judge(seen, self.alarm)
        past_limits = self.limits.exceeded_by(effort)
        if kinds and (self.alarm.on or kinds.events.open):
            # Nothing is known of how an alarm began that was carried over.
            excusable = not (past_limits or (was_on and not kinds.events.open))
            alarm = Kind(verdict, probabilities, excusable)
            kind = kinds.classify(alarm, evidence, time, self.clock, parameters)
            verdict, probabilities, harmless = kind
        if verdict in (FREE, UNKNOWN) and past_limits:
            teaching.add_class(CONTACT)
            verdict, probabilities = CONTACT, {CONTACT: 1.0}
        if verdict in (FREE, UNKNOWN):
            episode = self.episodes.close(time)
        else:
            score, joints = blame(evidence if self.arm else None, self.joints)
            episode = self.episodes.extend(time, verdict, score, past_limits or joints, position)
        adapting = seen.status == OK and teaching.classifier.adapting
        return {
            "excused": harmless,
            "harmless": harmless,
            "time": time,
            "label": self.latch.apply(verdict, parameters["decision.latch_collision"]),
            "probabilities": teaching.of_every_class(probabilities),
            "status": ADAPTING if adapting else seen.status,
            "verdict": verdict,
            "over_limit": bool(past_limits),
            "episode": episode,
            "evidence": evidence,
            "held_score": seen.held_score,
            "reason": reason,
        }

    def _describe(self, fields: dict[str, Any], arm: ResidualFeatures, alarmed: bool) -> None:
        residual, threshold = arm.residual, self.parameters["contact.threshold"]
        fields["residual"], fields["alarm_level"] = residual_and_alarm_level(
            residual.bands, residual.limits, threshold
        )
        fields["contact_score"] = fields["evidence"].item(CONTACT_SCORE)
        fields["collision_score"] = residual.collision_score
        fields["novelty"], fields["prototype"] = arm.novelty.novelty, arm.novelty.prototype
        if self.urdf.observer:
            motion, free = arm.motion, arm.generator.free_effort
            excused = arm.generator.causes.steady(motion) if motion.tick_s else []
            fields |= self.urdf.report(motion, residual, free, excused, alarmed, self.parameters)
            if contact := fields.get("contact"):
                fields["episode"] = self.episodes.locate(fields["time"], contact)
