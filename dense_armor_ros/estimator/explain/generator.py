"""The residual generator: measured less predicted effort, and the score that no cause explains."""

from math import exp

import numpy as np

from ..model.bank import PayloadBank
from ..model.free_effort import FreeEffort
from ..model.payload import PayloadModel
from ..sample import Array
from ..signals.motion import SETTLING_S, MotionState
from ..signals.residual import LOW, Residual, ResidualFilter
from ..signals.score import ALERT_SCORE, CLEAR_SCORE, Bands, Score, filter_and_score
from .causes import Causes, unexplained
from .stall import Stall

_COLLISION_HOLD_S = 0.08
_TREND_S = 0.1


class ResidualGenerator:
    """It knows neither the thresholds nor the alarm, so its scores hold for any of them."""

    def __init__(self, joints: int) -> None:
        self.free_effort = FreeEffort(joints)
        self.filter = ResidualFilter(joints)
        self.causes = Causes(joints)
        self.stall = Stall(joints)
        self.contact_score = self.collision_score = self.recent_score = 0.0
        self.settling = False
        """The filters have only just started, and cannot yet say that nothing touches the arm."""

    @property
    def alert(self) -> bool:
        """Whether an alarm is near or on."""
        return self.contact_score > ALERT_SCORE

    def update(
        self, effort: Array, motion: MotionState, bank: PayloadBank, ready: bool, unnamed: bool
    ) -> Residual:
        """Follows `free_effort.update`. Unless the model is `ready`, nothing is scored."""
        free, dt = self.free_effort, motion.dt
        if motion.restarted:
            # One sample tells neither the acceleration nor the mean effort, so the filter starts
            # from no touch.
            self.filter.restart(-free.centre[LOW])
            self.collision_score, self.settling = 0.0, self.alert
        elif self.settling and motion.age_s >= SETTLING_S:
            # What is still there was there all along, and did not strike.
            self.filter.restart(effort - free.effort)
            self.settling = False
        values, whole = filter_and_score(self.filter.state, effort, free.effort, free.limits, dt)
        if not ready:
            whole = Score(np.zeros_like(effort), 0.0, 0.0, 0.0, 0.0)
        elif motion.age_s < SETTLING_S:
            self.settling |= whole.full > 2 * CLEAR_SCORE
            whole = Score(whole.z, whole.low, 0.0, 0.0, 0.0)
        low_band, score, grips = values[LOW], whole, self.causes.grips
        if whole.alert or grips.alert_s or grips.handover_s or self.stall.left_s:
            bands = Bands(values, free.dead_band, free.scale)
            grips.follow(bands, whole.alert, motion)
            causes = self.causes.possible(whole, motion, free, bank, unnamed)
            low_band, score = unexplained(bands, whole, causes)
            # A weight that changes hands shifts what stuck joints hold.
            self.stall.left_s *= not grips.handover_s
        # The full band is there to start an alarm early. Later it only shows the arm's rebound.
        contact = score.low if self.recent_score > CLEAR_SCORE else max(score.low, score.full)
        stall = self.stall.score(
            low_band, whole, self.recent_score, free, bank.model.data.noise, motion
        )

        self.recent_score += (self.contact_score - self.recent_score) * dt / (_TREND_S + dt)
        faded = self.collision_score * exp(-dt / _COLLISION_HOLD_S)
        self.contact_score, self.collision_score = max(contact, stall), max(faded, score.impact)
        return Residual(
            values,
            free.limits,
            score.z,
            self.contact_score,
            self.collision_score,
            self.recent_score,
            score.rise,
            score.low,
            whole.low,
        )

    def change_model(self, before: PayloadModel, after: PayloadModel, motion: MotionState) -> Array:
        """Go on as if `after` had always been in force. Returns the old effort less the new."""
        old, new = (model.dynamics.predict(motion.raw).effort for model in (before, after))
        self.filter.shift(old - new)
        self.free_effort.effort += new - old
        return old - new
