"""The model that is learned after a drift alarm, to replace the one in force."""

import numpy as np

from ..model.noise import MOST_GROWTH, MOST_PEAK
from ..model.payload import PayloadModel
from ..sample import Array
from ..signals.motion import MotionState
from ..signals.residual import Residual
from .drift import WINDOW_S
from .gate import TrainingGate

MOST_NOISE = 3.0, 16.0
"""A replacement's noise over the old model's: for a joint that carries the arm's weight, and for
one that carries none, where a payload dwarfs all that went before."""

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
        self.model = _quietest(current).fork(current.data.buffer.capacity)
        self.model.data.replaces = True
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
        self, current: PayloadModel, motion: MotionState, correction: Array, residual: Residual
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
        z = np.maximum(np.abs(errors - correction) - 2.0 * residual.dead_band, 0.0) / residual.scale
        # The mean of logarithms, so that a push during the trial does not decide it.
        # The joints that carry most count most; a wrist takes longer, and has its `miss` meanwhile.
        weights = data.effort_size / data.arm_size
        scores = 0.5 * np.log1p(z * z) @ weights / weights.sum()
        self.miss += gain * (z[1] - self.miss)
        self.errors += gain * (scores - self.errors)
        old, new = np.exp(self.errors)
        good = new < _BETTER_SHARE * old or new < min(_GOOD_ENOUGH_Z, 0.85 * old)
        return bool(self.trial_s > _TRIAL_S and good)

    def take_over(self, current: PayloadModel) -> PayloadModel:
        """The model. For a while its noise covers its error during the trial, but it is never
        more than `MOST_NOISE` times the current model's: a worse fit must alarm, not go blind."""
        quietest = _quietest(current).data
        noise, usual = self.model.data.noise, quietest.noise
        most = np.interp(quietest.lightness, (0, 1), MOST_NOISE)
        noise.prior[0] *= np.clip(self.miss, 1.0, most)
        noise.weights[:] = np.clip(noise.weights, noise.prior, most * usual.weights)
        noise.typical[:] = np.minimum(noise.typical, most * usual.typical)
        noise.reference[:] = usual.reference * (most / MOST_GROWTH)
        noise.ceiling[:] = usual.ceiling * (most / MOST_PEAK)
        noise.reference_band[:], noise.rest_band[:] = usual.reference_band, usual.rest_band
        noise.tail = usual.tail
        self.model.data.warm_up.done = self.model.data.bounded = True
        return self.model


def _quietest(current: PayloadModel) -> PayloadModel:
    """Of a model and those before it. A replacement starts from that one and is bounded by it, or
    each change would inherit the last one's errors and multiply its noise."""
    kept = [current, *current.former]
    return min(kept, key=lambda one: np.log(one.data.noise.typical + 1e-300).sum())
