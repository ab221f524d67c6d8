"""Keeps the models fitted: feeds them through the gate, and replaces one after a drift."""

from ..labels import FREE
from ..parameters import Parameters
from ..sample import DriftEvent
from ..signals.motion import MotionState
from ..signals.residual import Residual
from .background import BackgroundModel
from .bank import PayloadBank
from .buffer import CleanSample
from .drift import DynamicsDriftDetector
from .gate import INTERVAL_S, MARGIN_S, MOVING_WEIGHT, TrainingGate
from .generator import ResidualGenerator

_REFIT_GAP_S = 0.0095
_MOST_STEPS_AT_ONCE = 3.0
_LONGEST_INTERVAL_S = 30.0
_FAINT_SCORE = 12.0
_BRIEF_S = 1.5


class ModelAdaptation:
    """All that changes a model while the robot runs."""

    def __init__(self, joints: tuple[str, ...], bank: PayloadBank, history_s: float) -> None:
        self._joints = joints
        self._bank = bank
        self.gate = TrainingGate(len(joints), history_s)
        self.drift = DynamicsDriftDetector(len(joints))
        self.background: BackgroundModel | None = None
        self.steps_allowed = 0.0
        self.quiet_at = 0.0

    def abandon(self) -> None:
        """Drop the drift alarm and its background model."""
        self.background = None
        self.drift.reset()

    def watch(
        self,
        motion: MotionState,
        residual: Residual,
        generator: ResidualGenerator,
        clock: float,
        parameters: Parameters,
    ) -> list[DriftEvent]:
        """One tick of looking for a lasting change, and of the trial that follows it."""
        drift, bank = self.drift, self._bank
        events = [self._event()] if drift.update(motion, residual) else []
        if not (drift.raised and parameters["drift.adapt"] and parameters["learning.enabled"]):
            self.background = None
        elif self.background is None or self.background.expired:
            self.background = BackgroundModel(bank.model, clock)
        else:
            self.background.learn(self.gate, clock, wanted=not drift.dragged)
            if (motion.moving and not drift.dragged) and self.background.wins(
                motion, generator.load, residual.low_band, generator.noise[0]
            ):
                events.append(self._event(swapped=True))
                bank.models[bank.name] = self.background.model
                bank.model.data.warm_up.done = True
                self.abandon()
                self.gate.break_off()
                generator.swap(bank.model, motion)
        return events

    def learn(
        self,
        motion: MotionState,
        residual: Residual,
        generator: ResidualGenerator,
        alarmed: bool,
        label: str | None,
        eager: bool,
        clock: float,
        parameters: Parameters,
    ) -> CleanSample | None:
        """Learn from a sample, and return the earlier one that the gate has now let through.

        A label overrules the alarm. Unless `eager`, samples are thinned, most of all at rest.
        """
        model, gate, sample = self._bank.model, self.gate, None
        if not alarmed:
            self.quiet_at = clock
        # A brief, faint alarm in motion may be the model's own error, which it could never mend
        # if it did not see it. The fit still discounts what it cannot explain.
        faint = residual.contact_score < _FAINT_SCORE and clock - self.quiet_at < _BRIEF_S
        touched = alarmed and not (faint and motion.moving)
        if self.drift.raised or (touched if label is None else label != FREE):
            gate.note_touch(clock)
        if motion.tick_s:
            model.data.warm_up.advance(motion, motion.tick_s, parameters["learning.warm_up_s"])
            interval_s = INTERVAL_S if eager else max(2 * INTERVAL_S, motion.still_s / 10)
            gap_s = min(interval_s, _LONGEST_INTERVAL_S) - 0.02
            gate.offer(motion, generator.load, residual.high_band, clock, label == FREE, gap_s)
            if sample := gate.release(clock):
                if model.dynamics.fitted and sample.weight == MOVING_WEIGHT:
                    model.note_miss(sample.table.astype(float))
                model.learn(sample)
                model.data.period_s += 0.01 * (motion.period_s - model.data.period_s)
        if motion.fresh:
            self._refit(motion)
        return sample

    def relabel(self, start: float, end: float, label: str) -> None:
        """Apply a late label to this stretch of the estimator's clock."""
        model = self._bank.model
        if label == FREE:
            for sample in self.gate.release_as_free(start, end):
                model.learn(sample)
        else:
            self.gate.discard(start - MARGIN_S, end + MARGIN_S)
            model.data.buffer.forget(start - MARGIN_S, end + MARGIN_S)

    def _refit(self, motion: MotionState) -> None:
        """One step for each 10 ms of input, and at speed none on a sample with slower checks."""
        model = self._bank.model if self.background is None else self.background.model
        earned = motion.period_s / _REFIT_GAP_S
        if earned < 1.0:
            allowed = min(self.steps_allowed + earned, 1.0)
        else:
            allowed = min(earned, _MOST_STEPS_AT_ONCE)
        if not (motion.tick_s and earned < 2.0):
            while allowed >= 1.0 and model.owed_steps >= 1.0:
                allowed -= 1.0
                model.refit()
        self.steps_allowed = allowed

    def _event(self, swapped: bool = False) -> DriftEvent:
        return DriftEvent("dynamics", tuple(self._joints[i] for i in self.drift.suspects), swapped)
