"""Notices a lasting change in the dynamics, and learns the model that will replace the old one."""

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .admission import Admission
from .model import FreeMotionModel
from .signals import POSITION, VELOCITY, Signals
from .terms import Indices

_SUSPECT = 5.5
_WINDOW_S = 4.0
_LASTING_SHARE = 0.8
_OVER_SHARE = 0.2
_TRAVEL_RAD = 0.3
_DRAG_SHARE = 0.6
_SLOW_BAND_S = 0.25

_LAG_S = 1.0
_STUDY_S = 5.0
_TRIAL_S = 4.0
_GIVE_UP_S = 40.0
_BETTER = 0.45
_GOOD_ENOUGH = 2.0


class ChangeWatch(Stateful):
    """Tells a changed arm from a touched one.

    A change leaves a residual that lasts while the joints concerned travel, and that gives back
    the work it takes. A clamp fails the first test and a drag the second. Only time in motion
    counts, so standing still neither raises the suspicion nor clears it.
    """

    def __init__(self, joints: int) -> None:
        self.raised = False
        self._slow = np.zeros(joints)
        self._blame = np.zeros(joints)
        self._share = 0.0
        self._work = 0.0
        self._gross_work = 0.0
        self._lowest = np.zeros(joints)
        self._highest = np.zeros(joints)

    def reconsider(self) -> None:
        """Drop the suspicion, because another model is now in force."""
        self.raised = False
        self._share = self._slow[:] = 0.0

    @property
    def dragged(self) -> bool:
        """Whether the residual has kept to one side of the motion."""
        return abs(self._work) > _DRAG_SHARE * self._gross_work

    @property
    def suspects(self) -> Indices:
        """Indices of the joints that carry the residual."""
        return np.flatnonzero(self._blame >= 0.4 * self._blame.max())

    def step(self, signals: Signals, residual: Array, z: Array, elapsed_s: float) -> bool:
        """True once when a change is certain. `raised` then holds until the residual has gone."""
        self._slow += (z - self._slow) * (elapsed_s / (_SLOW_BAND_S + elapsed_s))
        if not signals.moving:
            return False
        gain = elapsed_s / (_WINDOW_S + elapsed_s)
        suspect = float(self._slow @ self._slow) * min(1.0, 6 / len(z)) > _SUSPECT**2
        self._share += gain * (suspect - self._share)
        position = signals.now[POSITION]
        if self._share < _OVER_SHARE:
            self.raised = False
            self._lowest[:] = self._highest[:] = position
            self._work = self._gross_work = self._blame[:] = 0.0
            return False
        np.minimum(self._lowest, position, out=self._lowest)
        np.maximum(self._highest, position, out=self._highest)
        power = float(residual @ signals.smooth[VELOCITY])
        self._work += 0.5 * gain * (power - self._work)
        self._gross_work += 0.5 * gain * (abs(power) - self._gross_work)
        self._blame += gain * (np.abs(self._slow) - self._blame)
        if self.raised or self._share < _LASTING_SHARE or self.dragged:
            return False
        self.raised = bool((self._highest - self._lowest)[self.suspects].max() > _TRAVEL_RAD)
        return self.raised


class Candidate(Stateful):
    """A background model on trial.

    It learns each moment only a while after being scored on it. Without that lag, a flexible
    model would seem to predict any slow residual, a long push included.
    """

    def __init__(self, current: FreeMotionModel, clock: float) -> None:
        self.model = current.fork(current.memory.capacity)
        self._learned_until = clock - _WINDOW_S
        self._trial_s = 0.0
        self._errors = np.zeros(2)
        self._miss = np.zeros_like(current.miss)

    @property
    def hopeless(self) -> bool:
        """Whether it has had so long that a fresh start is the better bet."""
        return self.model.warm_up.motion_s > _GIVE_UP_S

    def study(self, admission: Admission, clock: float, wanted: bool) -> None:
        """Learn the moments that are old enough, or pass them over."""
        if wanted:
            admission.lend(self.model, self._learned_until, clock - _LAG_S)
        self._learned_until = clock - _LAG_S

    def wins(self, table: Array, residual: Array, noise: Array, elapsed_s: float) -> bool:
        """Score a moment in motion. True once it predicts clearly better than the old model.

        Both errors are in the old noise scale, so it cannot win by widening its own.
        """
        model = self.model
        model.warm_up.motion_s += elapsed_s
        if model.warm_up.motion_s < _STUDY_S:
            return False
        self._trial_s += elapsed_s
        gain = elapsed_s / min(self._trial_s, _TRIAL_S + elapsed_s)
        errors = np.array([residual, model.residual(table)])
        self._miss += gain * (np.abs(errors[1]) - model.noise.predict(table)[0] - self._miss)
        model.miss = np.maximum(self._miss, 0.0)
        # The mean of logarithms, so that a push during the trial does not decide it. The joints
        # that carry most count most; a wrist takes longer, and its `miss` covers it meanwhile.
        weights = model.effort_size / model.effort_size.sum()
        scores = 0.5 * np.log1p((errors / noise) ** 2) @ weights
        self._errors += gain * (scores - self._errors)
        old, new = np.exp(self._errors)
        good = new < _BETTER * old or new < min(_GOOD_ENOUGH, 0.85 * old)
        return bool(self._trial_s > _TRIAL_S and good)
