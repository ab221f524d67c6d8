"""The model that is learned after a drift alarm, to replace the one in force."""

import numpy as np

from ..sample import Array
from ..signals.motion import MotionState
from ..signals.residual import Residual
from .drift import WINDOW_S
from .gate import TrainingGate
from .payload import PayloadModel

_LAG_S = 1.0
_LEARNING_S = 5.0
_TRIAL_S = 4.0
_GIVE_UP_S = 40.0
_BETTER_SHARE = 0.45
_GOOD_ENOUGH_Z = 2.0
_MISS_MARGIN = 1.5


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
        self.miss = np.zeros_like(current.data.effort_size)
        """Each joint's mean error during the trial, in the current noise units."""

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

    def wins(
        self, current: PayloadModel, motion: MotionState, slow_drift: Array, residual: Residual
    ) -> bool:
        """Score a tick in motion. True once it predicts clearly better than the current model.

        Both errors are in the current noise scale, so it cannot win by widening its own.
        """
        data = self.model.data
        data.warm_up.motion_s += motion.tick_s
        if data.warm_up.motion_s < _LEARNING_S:
            return False
        self.trial_s += motion.tick_s
        gain = motion.tick_s / min(self.trial_s, _TRIAL_S + motion.tick_s)
        errors = np.array([model.residual(motion.filtered) for model in (current, self.model)])
        z = np.maximum(np.abs(errors - slow_drift) - 2.0 * residual.dead_band, 0.0) / residual.scale
        # The mean of logarithms, so that a push during the trial does not decide it.
        # The joints that carry most count most; a wrist takes longer, and has its `miss` meanwhile.
        weights = data.effort_size / data.arm_size
        scores = 0.5 * np.log1p(z * z) @ weights / weights.sum()
        self.miss += gain * (z[1] - self.miss)
        self.errors += gain * (scores - self.errors)
        old, new = np.exp(self.errors)
        good = new < _BETTER_SHARE * old or new < min(_GOOD_ENOUGH_Z, 0.85 * old)
        return bool(self.trial_s > _TRIAL_S and good)

    def take_over(self) -> PayloadModel:
        """The model, whose noise is for a while no less than its error during the trial."""
        data = self.model.data
        data.noise.prior[0] *= np.maximum(_MISS_MARGIN * self.miss, 1.0)
        np.maximum(data.noise.weights, data.noise.prior, out=data.noise.weights)
        data.noise.reference[:], data.warm_up.done = 0.0, True
        return self.model
