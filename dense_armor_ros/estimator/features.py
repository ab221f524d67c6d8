"""From a reading to the evidence of a touch. No threshold and no alarm has a say in it."""

from dataclasses import dataclass

import numpy as np

from .alarm.status import MOST_DULLNESS, status_of
from .classifiers import build_codebook
from .explain.evidence import evidence_of
from .explain.generator import ResidualGenerator
from .explain.load import LoadMemory
from .intake.reading import Reading
from .labels import NO_DATA, OK, WARMING_UP
from .learning.gate import MARGIN_S
from .learning.learning import Learning
from .learning.weight import may_be_weight
from .model.bank import PayloadBank
from .model.novelty import NoveltyDetector
from .model.rigid.stage import UrdfStage
from .monitors.efforts import EffortMonitors
from .parameters import Parameters
from .sample import Array
from .signals.lag import Lag
from .signals.motion import MotionFilter, MotionState
from .signals.residual import LOW, Residual
from .signals.score import CLEAR_SCORE
from .signals.units import AngleUnit

UNFAMILIAR_DEVIATION = 4.0
"""A predictive deviation of this many times the noise, on any joint, is unfamiliar ground."""

# Breaking away takes this long, and on any joint at most this share of the arm's effort.
_FIRST_MOVE_S, _MOST_FRICTION = 0.2, 0.3

_STILL_LEARNING = "still learning the arm; keep it moving through its task, or standing, untouched"


@dataclass(slots=True, eq=False)
class Observation:
    """All that the alarm is decided from."""

    evidence: Array | None
    """`None` if the status allows no answer, for the `reason`."""
    held_score: float = 0.0
    """Of the load that may still be there."""
    status: str = OK
    reason: str = "no label has been taught yet"


class RawFeatures:
    """For `features.type: raw`, in which the efforts are the evidence."""

    def observe(self, reading: Reading, *_: object) -> Observation:
        return Observation(reading.effort)


class ResidualFeatures:
    """For `features.type: residual` and `external`.

    The filters run on every sample, and the slower checks on a tick, about ten times a second.
    """

    motion: MotionState
    residual: Residual
    """Of the latest reading, as is the motion."""

    def __init__(self, joints: tuple[str, ...], parameters: Parameters, urdf: UrdfStage) -> None:
        self.joints, self.parameters, self.urdf = joints, parameters, urdf
        self.angle_unit = AngleUnit(parameters["features.angle_unit"], joints)
        self.load = LoadMemory(len(joints))
        self._build_stages()

    def observe(
        self, reading: Reading, payload: str | None, expected: bool, clock: float
    ) -> Observation:
        effort = self.filter_motion(reading, clock)
        motion, generator = self.motion, self.generator
        if payload is not None and (payload != self.bank.name or self.bank.problem):
            self._switch(payload)
        elif motion.tick_s:
            self._check_ready()
        if motion.fresh:
            self._predict()
            if self.urdf.carriage:
                generator.free_effort.dead_band[:] += self.urdf.carriage.doubt
        bank, unnamed = self.bank, self.parameters["payload.unnamed"]
        residual = self.residual = generator.update(effort, motion, bank, self.ready, unnamed)
        data, change = bank.model.data, self.learning.relearning.change
        if motion.tick_s:
            # The doubt may narrow only on a residual that has settled, and that could be followed.
            score = max(residual.whole_score, self.load.score)
            quiet = motion.age_s > MARGIN_S and score < CLEAR_SCORE
            generator.free_effort.weigh_nuisance(
                residual, motion.tick_s, self.ready and quiet and not expected
            )
        self.monitors.update(motion, residual, data, self.ready, expected or change.adapting)

        fault = self.monitors.fault or change.mismatch or ("" if self.ready else change.no_weight)
        ready = self.ready and not generator.settling
        if ready and data.warm_up.provisional and generator.alert:
            ready = not self._may_be_first_move()
        adapting = change.adapting or bool(change.no_weight)
        status = status_of(ready, bool(fault), adapting, self.novel, self.dull, data.has_prior)
        if status in (WARMING_UP, NO_DATA):
            self.load.pass_over(motion)
            reason = fault or bank.problem or _STILL_LEARNING
            return Observation(None, self.load.score, status, reason)
        friction = generator.free_effort.friction
        self.load.update(residual, generator.stall, friction, data.noise.typical, motion)
        return Observation(evidence_of(residual, motion.moving), self.load.score, status)

    def filter_motion(self, reading: Reading, clock: float) -> Array:
        """Set `motion`, and return the effort of the same moment.

        All that was learned is dropped if the angles turn out to have another unit.
        """
        restart = reading.restart
        if self.angle_unit.undecided and self.angle_unit.changes_at(reading):
            self._build_stages()
            restart = True
        effort, (position, velocity) = reading.effort, self.angle_unit.in_radians(reading)
        if self.lag.delay_s > 0.0:
            effort = self.lag.delayed(effort, reading.dt, restart)
        elif self.lag.delay_s and velocity is not None:
            velocity = self.lag.delayed(velocity, reading.dt, restart)
        if self.urdf.carriage and position is not None and velocity is not None:
            effort = effort - self.urdf.carried_effort(position, velocity, reading.dt)
        self.motion = self.motion_filter.update(effort, position, velocity, reading.dt, restart)
        if self.urdf.observer:
            self.urdf.follow(self.motion, self.load.score, clock, self.parameters)
        return effort

    def use_urdf(self, stage: UrdfStage) -> None:
        self.urdf = stage
        stage.bind(self.joints, self.bank)
        stage.configure(self.parameters)

    def _build_stages(self) -> None:
        count, parameters = len(self.joints), self.parameters
        self.lag = Lag()
        self.motion_filter = MotionFilter(count)
        self.bank = PayloadBank(count, external=parameters["features.type"] == "external")
        self.generator = ResidualGenerator(count)
        self.novelty = NoveltyDetector(count, build_codebook(parameters))
        self.monitors = EffortMonitors(self.joints)
        stages = self.bank, self.generator, self.novelty, self.monitors, self.lag, self.load
        self.learning = Learning(self.joints, *stages, parameters["learning.history_s"])
        self.ready = self.novel = self.dull = False
        self.use_urdf(self.urdf)

    def _check_ready(self) -> None:
        model = self.bank.model
        warm_up = model.data.warm_up
        self.ready = model.dynamics.fitted and warm_up.covers(self.motion) and not self.bank.problem
        self.angle_unit.undecided &= not (self.ready and warm_up.done)

    def _predict(self) -> None:
        motion, free = self.motion, self.generator.free_effort
        if self.urdf.observer:
            self.urdf.weigh(motion, free, self.ready, self.parameters["payload.max_kg"])
        if not (motion.tick_s and self.ready):
            free.update(motion, self.bank.model, None)
            return
        self.novelty.update(motion.filtered)
        free.update(motion, self.bank.model, self.novelty)
        far = self.novelty.novelty > 1.0 and not self.urdf.extrapolates
        self.novel = far or free.unsureness > UNFAMILIAR_DEVIATION
        self.dull = free.dullness > MOST_DULLNESS or self.monitors.frozen.unproven

    def _switch(self, name: str) -> None:
        """A name ends no alarm. The efforts do that, by the named payload's model."""
        before, load, generator = self.bank.model, self.load, self.generator
        self.bank.select(name, self.parameters["learning.enabled"])
        self._check_ready()
        if self.bank.model is before:
            return
        # A new model can tell nothing yet, so only a weight on an arm that stood is let go.
        if not self.ready and (load.remembers or load.seen_s):
            load.keep()
            if not load.driven and may_be_weight(before, load.load):
                load.forget()
        free = generator.free_effort
        low, scale = generator.filter.low_band + free.centre[LOW], free.scale[LOW]
        handover = generator.change_model(before, self.bank.model, self.motion)
        generator.causes.grips.named(handover, low, scale)
        self.learning.adaptation.gate.break_off()

    def _may_be_first_move(self) -> bool:
        """To a model that has only seen its arm stand, breaking away looks like a push."""
        data = self.bank.model.data
        data.warm_up.note_residual(self.motion, self.residual.z)
        if not data.warm_up.provisional:
            self.ready = False
            self.load.forget()
            return True
        young = self.generator.causes.grips.alert_s < _FIRST_MOVE_S
        young = young and self.residual.contact_score > CLEAR_SCORE
        return young and bool(
            (np.abs(self.residual.low_band) < _MOST_FRICTION * data.arm_size).all()
        )
