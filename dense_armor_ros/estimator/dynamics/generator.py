"""The residual generator: measured effort less predicted effort, in units of its noise."""

from math import exp

import numpy as np

from ..sample import Array
from ..signals.motion import SETTLING_S, MotionState
from ..signals.residual import LOW, Residual, ResidualFilter, filter_bands
from ..signals.score import ALERT_SCORE, Bands, Score
from .bank import PayloadBank
from .clamp import ClampHold
from .free_effort import FreeEffort
from .known_causes import KnownCauses
from .payload import PayloadModel

_COLLISION_HOLD_S = 0.08
_TREND_S = 0.1
# A clamp is also looked for after a score that rose by this much, to at least the second.
_RISE, _NEAR_MISS_SCORE = 1.8, 4.0
# An unfiltered residual that is this large may be a touch that the low band has yet to show.
_SUSPICIOUS_SCORE = 15.0


class ResidualGenerator:
    """Predicts with the payload's model, and scores what no known cause explains."""

    def __init__(self, joints: int) -> None:
        self.free_effort = FreeEffort(joints)
        self.filter = ResidualFilter(joints)
        self.causes = KnownCauses(joints)
        self.clamp = ClampHold(joints)
        self.z = np.zeros(joints)
        self.contact_score = 0.0
        self.collision_score = 0.0
        self.recent_score = 0.0
        self.settling = False
        """The filters have only just started, and cannot yet say that nothing touches the arm."""

    @property
    def alert(self) -> bool:
        """Whether an alarm is near or on."""
        return self.contact_score > ALERT_SCORE

    def update(
        self,
        effort: Array,
        motion: MotionState,
        bank: PayloadBank,
        codebook_excess: float | None,
        alarmed: bool,
        ready: bool,
        threshold: float,
    ) -> Residual:
        """The residual at this sample. `alarmed` is what the detector said of the last one.

        Unless the model is `ready`, the filters run but nothing is scored. A clamp that has
        alarmed scores at least the contact `threshold`.
        """
        free = self.free_effort
        if motion.fresh:
            free.update(motion, bank.model, codebook_excess)
        if motion.restarted:
            # One sample tells neither the acceleration nor the mean effort, so the filter starts
            # from no touch, unless there was one.
            self.filter.restart(effort - free.effort if alarmed else -free.centre[LOW])
            self.collision_score = 0.0
        elif self.settling and motion.age_s >= SETTLING_S:
            # What is still there was there all along, and did not strike.
            self.filter.restart(effort - free.effort)
        values = filter_bands(self.filter.state, effort, free.effort, free.centre, motion.dt)
        bands = Bands(values, free.dead_band, free.scale)
        if not ready:
            return self._unscored(bands, motion)
        score = self.causes.score(bands, motion, free, bank, alarmed)
        self.settling = False
        if motion.age_s < SETTLING_S:
            self.settling = not alarmed and score.contact > _SUSPICIOUS_SCORE
            score = Score(score.z, min(score.contact, score.low), 0.0, 0.0)
        # The full band is there to start an alarm early. Later it only shows the arm's rebound.
        established = alarmed and self.recent_score > threshold
        contact = min(score.contact, score.low) if established else score.contact
        contact = max(contact, self._clamp_score(score, motion, bank.model, alarmed))
        clamp = self.clamp
        if (clamp.holding and clamp.alarmed) or (alarmed and clamp.undecided(motion, free)):
            contact = max(contact, threshold)

        dt, self.z = motion.dt, score.z
        self.recent_score += (self.contact_score - self.recent_score) * dt / (_TREND_S + dt)
        self.collision_score = max(
            self.collision_score * exp(-dt / _COLLISION_HOLD_S), score.impact
        )
        self.contact_score = contact
        return Residual(
            values,
            free.dead_band,
            free.scale,
            score.z,
            contact,
            self.collision_score,
            self.recent_score,
            score.rise,
        )

    def change_model(self, before: PayloadModel, after: PayloadModel, motion: MotionState) -> Array:
        """Go on as if `after` had always been in force. Returns the old effort less the new."""
        old, new = (model.dynamics.predict(motion.raw).effort for model in (before, after))
        self.filter.shift(old - new)
        self.free_effort.effort += new - old
        return old - new

    def hand_over(
        self, before: PayloadModel, after: PayloadModel, motion: MotionState, alarmed: bool
    ) -> None:
        """Another payload has been named."""
        handover = self.change_model(before, after, motion)
        self.causes.name_changed(handover, self.z, self.free_effort.scale[LOW], alarmed)

    def _unscored(self, bands: Bands, motion: MotionState) -> Residual:
        self.causes.pass_over(motion.dt)
        self.collision_score = self.recent_score = self.contact_score = self.clamp.left_s = 0.0
        self.settling, self.clamp.holding, self.z = False, False, np.zeros(len(self.z))
        return Residual(bands.values, bands.dead_band, bands.scale, self.z, 0.0, 0.0, 0.0, 0.0)

    def _clamp_score(
        self, score: Score, motion: MotionState, model: PayloadModel, alarmed: bool
    ) -> float:
        clamp, free, braking = self.clamp, self.free_effort, self.causes.braking
        if motion.tick_s:
            clamp.track(motion)
        near_miss = score.contact > _NEAR_MISS_SCORE
        rising = near_miss and score.contact > self.recent_score + _RISE
        if rising or (alarmed and (near_miss or clamp.left_s)):
            clamp.suspect(score.z, free, alarmed, motion)
        elif braking.stopping and not (braking.pending or clamp.left_s):
            # The robot may have stopped for a touch, before that showed in the residual.
            clamp.suspect(braking.velocity * np.sign(free.friction), free, alarmed, motion)
        if self.causes.handover_s and not clamp.alarmed:
            clamp.left_s, clamp.holding = 0.0, False
        if not clamp.left_s:
            return 0.0
        return clamp.score(self.causes.unexplained, free, model.data.noise, alarmed, motion.dt)
