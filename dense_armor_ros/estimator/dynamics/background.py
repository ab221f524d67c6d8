"""The model that is learned after a drift alarm, to replace the one in force."""

import numpy as np

from ..sample import Array
from ..signals.motion import MotionState
from .drift import WINDOW_S
from .gate import TrainingGate
from .payload import PayloadModel

_LAG_S = 1.0
_LEARNING_S = 5.0
_TRIAL_S = 4.0
_GIVE_UP_S = 40.0
_BETTER_SHARE = 0.45
_GOOD_ENOUGH_Z = 2.0


class BackgroundModel:
    """A model on trial.

    It learns each sample only a while after being scored on it. Without that lag, a flexible
    model would seem to predict any slow residual, a long push included.
    """

    def __init__(self, current: PayloadModel, clock: float) -> None:
        self.model = current.fork(current.data.buffer.capacity)
        self.learned_until = clock - WINDOW_S
        self.trial_s = 0.0
        self.errors = np.zeros(2)
        self.miss = np.zeros_like(current.miss)

    @property
    def expired(self) -> bool:
        """Whether it has had so long that a fresh start is the better bet."""
        return self.model.data.warm_up.motion_s > _GIVE_UP_S

    def learn(self, gate: TrainingGate, clock: float, wanted: bool) -> None:
        """Learn the samples that are old enough, or pass them over."""
        if wanted:
            for sample in gate.held_back(self.learned_until, clock - _LAG_S):
                self.model.learn(sample)
        self.learned_until = clock - _LAG_S

    def wins(self, motion: MotionState, load: Array, residual: Array, noise: Array) -> bool:
        """Score a tick in motion. True once it predicts clearly better than the old model.

        Both errors are in the old noise scale, so it cannot win by widening its own.
        """
        model, data, table = self.model, self.model.data, motion.filtered
        data.warm_up.motion_s += motion.tick_s
        if data.warm_up.motion_s < _LEARNING_S:
            return False
        self.trial_s += motion.tick_s
        gain = motion.tick_s / min(self.trial_s, _TRIAL_S + motion.tick_s)
        errors = np.array([residual, model.residual(table)])
        self.miss += gain * (np.abs(errors[1]) - data.noise.predict(table, load)[0] - self.miss)
        model.miss = np.maximum(self.miss, 0.0)
        # The mean of logarithms, so that a push during the trial does not decide it. The joints
        # that carry most count most; a wrist takes longer, and its `miss` covers it meanwhile.
        weights = data.effort_size / data.effort_size.sum()
        scores = 0.5 * np.log1p((errors / noise) ** 2) @ weights
        self.errors += gain * (scores - self.errors)
        old, new = np.exp(self.errors)
        good = new < _BETTER_SHARE * old or new < min(_GOOD_ENOUGH_Z, 0.85 * old)
        return bool(self.trial_s > _TRIAL_S and good)
