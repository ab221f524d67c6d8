"""Keeps the model in force fitted, within bounds."""

from ..explain.generator import ResidualGenerator
from ..labels import FREE
from ..model.bank import PayloadBank
from ..model.buffer import CleanSample
from ..model.free_effort import LOAD
from ..model.nuisance import take_step
from ..model.payload import PayloadModel
from ..parameters import Parameters
from ..signals.motion import MotionState
from ..signals.residual import Residual
from .gate import INTERVAL_S, MARGIN_S, MOVING_WEIGHT, TrainingGate

# Refitting.
_REFIT_GAP_S = 0.0095
_MOST_STEPS_AT_ONCE = 3.0

# Sampling.
_LONGEST_INTERVAL_S = 30.0
_TURNOVER = 3  # Times the buffer's capacity. By then it holds the rare motion, too.
_YOUNG_SAMPLES = 600  # Until then, what a program repeats is taken for the arm's own.
_UNSURE = 1.0  # The predictive deviation over the noise.


class ModelAdaptation:
    """Learns until the replay buffer has turned over, and then only where the model is unsure.

    More of a familiar cycle could add nothing but whatever has crept into it. What does change
    slowly is left to `Nuisance`, which is bounded.
    """

    def __init__(self, bank: PayloadBank, generator: ResidualGenerator, history_s: float) -> None:
        self._bank = bank
        self._generator = generator
        self.gate = TrainingGate(len(generator.free_effort.effort), history_s)
        self.steps_allowed = 0.0

    def note(
        self,
        motion: MotionState,
        residual: Residual,
        alarmed: bool,
        label: str | None,
        clock: float,
        parameters: Parameters,
    ) -> None:
        """Tell the gate whether something touches the arm. A label overrules the alarm."""
        if alarmed if label is None else label != FREE:
            self.gate.note_touch(clock)
        causes = self._generator.causes
        if alarmed or residual.contact_score > parameters["contact.threshold"]:
            causes.false_alarms.note(motion, residual.bands, self._bank.model.data.arm_size, clock)
        if label is not None:
            causes.false_alarms.label(clock, clock, label == FREE)
            # An arm that is taught touches where it stands is meant to be judged there.
            self._bank.model.data.warm_up.provisional &= label == FREE

    def learn(
        self,
        motion: MotionState,
        residual: Residual,
        labelled_free: bool,
        eager: bool,
        clock: float,
    ) -> CleanSample | None:
        """Take a tick. Returns the earlier sample that the gate has now let through.

        Unless `eager`, samples are thinned, most of all at rest.
        """
        model, free = self._bank.model, self._generator.free_effort
        data, nuisance = model.data, free.nuisance
        if data.bounded and clock - self.gate.touched_at > MARGIN_S:
            take_step(nuisance, residual.z * residual.scale, data.arm_size, motion.tick_s)
        interval_s = INTERVAL_S if eager else max(2 * INTERVAL_S, motion.still_s / 10)
        gap_s = min(interval_s, _LONGEST_INTERVAL_S) - 0.035
        drift, load = nuisance.correction(free.regressors), free.filtered[LOAD]
        self.gate.offer(motion, drift, load, residual.high_band, clock, labelled_free, gap_s)
        sample = self.gate.release(clock)
        if sample is None:
            return None
        disputed = sample.labelled_free and self._generator.alert
        routine = data.buffer.added >= _TURNOVER * data.buffer.capacity and not (eager or disputed)
        if not routine or free.unsureness > _UNSURE:
            model.learn(sample, routine)
            if sample.weight == MOVING_WEIGHT and data.buffer.added < _YOUNG_SAMPLES:
                data.buffer.pair_latest()
            data.period_s += 0.01 * (motion.period_s - data.period_s)
        return sample

    def relabel(self, start: float, end: float, label: str) -> None:
        """Apply a late label to this stretch of the estimator's clock."""
        model = self._bank.model
        self._generator.causes.false_alarms.label(start, end, label == FREE)
        if label != FREE:
            self.gate.discard(start - MARGIN_S, end + MARGIN_S)
            model.data.buffer.forget(start - MARGIN_S, end + MARGIN_S)
            return
        for sample in self.gate.release_as_free(start, end):
            model.learn(sample)

    def refit(self, model: PayloadModel, motion: MotionState) -> None:
        """One step for each 10 ms of input, and at speed none on a sample with slower checks."""
        if model.owed_steps < 1.0:
            return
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
