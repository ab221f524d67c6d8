"""The one place where the model of free motion learns, after a sample has been answered."""

from ..explain.generator import ResidualGenerator
from ..explain.load import LoadMemory
from ..labels import FREE, NO_DATA, OK
from ..model.bank import PayloadBank
from ..model.free_effort import INERTIAL
from ..model.novelty import NoveltyDetector
from ..monitors.efforts import EffortMonitors
from ..parameters import Parameters
from ..sample import DriftEvent
from ..signals.lag import Lag
from ..signals.motion import LOW_PASS_S, MotionState
from ..signals.residual import Residual
from .adaptation import ModelAdaptation
from .relearning import Relearning
from .wear import WearAlarm


class Learning:
    """Nothing is learned from announced contact or from efforts that are at fault."""

    def __init__(
        self,
        joints: tuple[str, ...],
        bank: PayloadBank,
        generator: ResidualGenerator,
        novelty: NoveltyDetector,
        monitors: EffortMonitors,
        lag: Lag,
        load: LoadMemory,
        history_s: float,
    ) -> None:
        self._bank, self._generator, self._novelty = bank, generator, novelty
        self._monitors, self._lag, self._load = monitors, lag, load
        self.adaptation = ModelAdaptation(bank, generator, history_s)
        self.relearning = Relearning(joints, bank, generator, self.adaptation.gate)
        self.wear = WearAlarm(joints)

    def update(
        self,
        motion: MotionState,
        residual: Residual,
        status: str,
        ready: bool,
        novel: bool,
        alarmed: bool,
        expected: bool,
        label: str | None,
        clock: float,
        parameters: Parameters,
    ) -> list[DriftEvent]:
        """Returns the drift alarms, which are raised even while nothing may be learned."""
        adaptation, relearning = self.adaptation, self.relearning
        events: list[DriftEvent] = []
        if motion.restarted:
            adaptation.gate.break_off()
        if self._monitors.mismatch.problem:
            relearning.abandon()
        if expected or self._monitors.fault or self._bank.problem:
            adaptation.gate.note_touch(clock)
            return events
        if motion.tick_s:
            events = self._watch(motion, residual, ready, novel, clock, parameters)
        change = relearning.change
        unsettled = self._generator.settling or self._generator.causes.grips.handover_s
        barred = status == NO_DATA or change.no_weight
        if barred or change.drift.raised or unsettled:
            adaptation.gate.note_touch(clock)
        if barred or not parameters["learning.enabled"]:
            return events
        adaptation.note(motion, residual, alarmed, label, clock, parameters)
        if motion.tick_s:
            self._learn(motion, residual, status == OK, ready, alarmed, label, clock, parameters)
        if motion.fresh:
            trial = change.background
            adaptation.refit(self._bank.model if trial is None else trial.model, motion)
        return events

    def learn_lag(self, motion: MotionState, residual: Residual) -> None:
        """Take a tick."""
        if motion.moving and self._bank.model.dynamics.fitted:
            parts, filtered = self._generator.free_effort.parts, self._generator.filter.state
            # A filter's rate is that of half a step ago, so the residual must be as well.
            low = residual.low_band - (filtered[1] - filtered[2]) * (0.5 * motion.dt / LOW_PASS_S)
            rate = (parts[1, INERTIAL] - parts[2, INERTIAL]) / LOW_PASS_S
            unit = residual.scale + self._generator.free_effort.stuck_band
            self._lag.learn(low / unit, rate / unit, motion.tick_s)

    def _watch(
        self,
        motion: MotionState,
        residual: Residual,
        ready: bool,
        novel: bool,
        clock: float,
        parameters: Parameters,
    ) -> list[DriftEvent]:
        self.relearning.check_new_payload(motion)
        if not ready:
            return []
        events = self.relearning.update(motion, residual, clock, parameters)
        if events and events[-1].swapped:
            self._monitors.mismatch.gains.reset()
            self._load.forget()
        if motion.moving:
            events += self.wear.update(self._generator.free_effort, residual.scale, motion.tick_s)
        if self._novelty.lasts(novel, motion.tick_s, parameters["drift.novelty_after_s"]):
            events.append(DriftEvent("novelty"))
        return events

    def _learn(
        self,
        motion: MotionState,
        residual: Residual,
        ok: bool,
        ready: bool,
        alarmed: bool,
        label: str | None,
        clock: float,
        parameters: Parameters,
    ) -> None:
        data, novelty = self._bank.model.data, self._novelty
        self.learn_lag(motion, residual)
        if ready or not alarmed:
            data.warm_up.advance(motion, motion.tick_s, self._bank.model.warm_up_s(parameters))
        # New motion may be noisier, but all motion is new to a replacement at first.
        data.bounded = ready and not (novelty.alarmed and not data.new_replacement)
        eager = not ok or data.has_prior
        sample = self.adaptation.learn(motion, residual, label == FREE, eager, clock)
        if sample:
            novelty.remember(sample)
        if sample or eager:
            novelty.rehearse()
