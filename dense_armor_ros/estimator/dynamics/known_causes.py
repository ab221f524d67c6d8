"""Residuals that are no touch: a grip, the robot's own jolts, cold gears, a known false alarm."""

import numpy as np

from ..sample import Array
from ..signals.motion import SETTLING_S, MotionState, top_speed
from ..signals.residual import FULL, LOW
from ..signals.score import ALERT_SCORE, Bands, Score
from .at_rest import STANDING_RAD_S, PushAtRest
from .bank import PayloadBank
from .braking import Braking
from .false_alarms import SPREAD, FalseAlarms
from .free_effort import INERTIAL, FreeEffort
from .lead import HARDEST_SCORE, EffortLead

WEIGHT_AFTER_NAME_S = 1.0
NAME_AFTER_WEIGHT_S = 0.2
UNNAMED_GRIP_S = 0.18, 0.32
"""After a residual begins, an unnamed weight that was carried before is looked for."""
FIRST_MOVE_S = 0.2
"""To a model that has only seen its arm stand, breaking away looks like a push for this long."""

_NOTHING = 0.0, 0.0
_NO_CAUSES = np.zeros(0)

# Grips.
_RINGING_S = 0.3
_GRIPPING_RAD_S = 0.1
_OVERSHOOT = 1.3
_MOST_OTHER_PAYLOADS = 8
# Of the arm's effort, on a joint whose friction has never been seen.
_MOST_FRICTION = 0.3
# What the robot's own stop may leave in each band, as shares of the effort that it takes.
_SHARE_OF_STOP = np.array([[0.3], [1.5], [1.5]])


class KnownCauses:
    """Takes out of the residual what one of them explains, and nothing else.

    Where the cause shows only a moment later, the alarm is deferred, and raised if it does not.
    """

    def __init__(self, joints: int) -> None:
        self.braking = Braking(joints)
        self.lead = EffortLead(joints)
        self.at_rest = PushAtRest(joints)
        self.false_alarms = FalseAlarms(joints)
        self.handover = np.zeros(joints)
        """The effort of the payload named before, less that of the one named now."""
        self.handover_s = 0.0
        """For how much longer any blend of the two may be held."""
        self.names_come_late = False
        """Whether this application has ever named a payload just after its weight."""
        self.alert_s = 0.0
        self.began_standing = False
        """Whether the arm stood as the alert began, and so cannot have driven into anything."""
        self.deferred = _NOTHING
        """The highest contact and impact scores that have been held back."""
        self.unexplained = np.zeros((3, joints))
        """The latest bands, less any handover."""
        self.suspect: Score | None = None
        """Their score, if they nearly alarm for all that labels have said."""

    @property
    def gripping(self) -> bool:
        """Whether the residual is so new that it may be a weight whose name is still to come."""
        return 0.0 < self.alert_s < NAME_AFTER_WEIGHT_S

    @property
    def gripped(self) -> bool:
        """Whether the residual may be an unnamed weight that has just arrived in full."""
        return self.began_standing and UNNAMED_GRIP_S[0] < self.alert_s < UNNAMED_GRIP_S[1]

    def weight_known(self, handover: Array) -> None:
        """The residual that has waited was a grip."""
        self.deferred, self.began_standing = _NOTHING, False
        self.handover, self.handover_s = handover, _RINGING_S

    def name_changed(self, handover: Array, z: Array, scale: Array, alarmed: bool) -> None:
        """Another payload has been named. An older alarm is not excused by that."""
        late = self.gripping and z.dot(handover / scale) < 0.0
        if late:
            self.names_come_late, self.deferred = True, _NOTHING
        if late or not alarmed:
            self.handover, self.handover_s = handover, WEIGHT_AFTER_NAME_S

    def pass_over(self, dt: float) -> None:
        """Let a sample go by that is not scored."""
        self.alert_s, self.deferred, self.suspect = 0.0, _NOTHING, None
        self.handover_s = max(self.handover_s - dt, 0.0)
        self.at_rest.unsettle()

    def score(
        self, bands: Bands, motion: MotionState, free: FreeEffort, bank: PayloadBank, alarmed: bool
    ) -> Score:
        if self.handover_s:
            bands, old_share = bands.without(self.handover[None, None])
            # Once the weight has followed the name, only its ringing is waited for.
            left_s = max(self.handover_s - motion.dt, 0.0)
            self.handover_s = left_s if old_share > 0.5 else min(left_s, _RINGING_S)
        self.unexplained, named = bands.values, self.handover_s > 0.0
        score = self.at_rest.added_to(bands.score(), bands.values, motion, free, named)
        if score.alert or self.alert_s or self.braking.stopping or self.lead.active:
            return self._explain(bands, score, motion, free, bank, alarmed)
        self.suspect = None
        self.braking.remember(motion)
        return score

    def _explain(
        self,
        bands: Bands,
        score: Score,
        motion: MotionState,
        free: FreeEffort,
        bank: PayloadBank,
        alarmed: bool,
    ) -> Score:
        began = score.alert and not (self.alert_s or alarmed)
        if not self.alert_s:
            self.began_standing = began and top_speed(motion.filtered) < STANDING_RAD_S
        waiting = score.alert or (self.alert_s and any(self.deferred))
        self.alert_s = self.alert_s + motion.dt if waiting else 0.0
        remembered = self.false_alarms.near(motion) if score.alert else _NO_CAUSES
        if len(remembered):
            bands = bands.without(remembered, SPREAD)[0]
            score = bands.score()
        self.suspect = score if score.alert else None
        cold = free.slow_drift.if_cold(motion, free.frictions) if score.alert else None
        if cold is not None:
            contact = bands.without(cold[None, None])[0].score().contact
            score = Score(score.z, contact, score.impact, score.rise)

        braking, lead, inertial = self.braking, self.lead, free.parts[0, INERTIAL]
        if motion.fresh:
            dynamics = bank.model.dynamics
            begins = _jolted(score, motion) and braking.may_begin(motion, bands, dynamics)
            braking.update(motion, inertial, bands.scale[LOW], begins)
        if lead.active:
            lead.update(motion.dt, inertial, bands.scale[FULL], score.contact)
        elif began and score.contact < HARDEST_SCORE:
            lead.begin(bands, free.filtered[INERTIAL], inertial, motion.dt)
        if lead.active and not lead.pending:
            self.deferred, score = _NOTHING, lead.taken_from(bands).score()

        # The stop that an alarm brings about makes no collision of it, and does not end it.
        kept = score.contact * alarmed
        if braking.pending:
            return self._defer(score, Score(score.z, kept, 0.0, 0.0))
        if braking.stopping:
            self.deferred, rest = _NOTHING, bands.widened(_SHARE_OF_STOP * braking.jolt).score()
            return Score(score.z, kept, rest.impact, rest.rise) if alarmed else rest
        if self.alert_s and not alarmed:
            data = bank.model.data
            if data.warm_up.provisional and self.alert_s < FIRST_MOVE_S:
                friction = _MOST_FRICTION * data.arm_size
                return self._defer(score, bands.widened(friction).score())
            weights = self._unnamed_weights(motion, bank)
            if len(weights):
                return self._defer(score, bands.without(weights)[0].score())
        if lead.pending:
            return self._defer(score, lead.taken_from(bands).score())
        (contact, impact), self.deferred = self._highest(score), _NOTHING
        return Score(score.z, contact, impact, score.rise)

    def _highest(self, score: Score) -> tuple[float, float]:
        return max(self.deferred[0], score.contact), max(self.deferred[1], score.impact)

    def _defer(self, score: Score, meanwhile: Score) -> Score:
        self.deferred = self._highest(score)
        return Score(score.z, meanwhile.contact, meanwhile.impact, meanwhile.rise)

    def _unnamed_weights(self, motion: MotionState, bank: PayloadBank) -> Array:
        """What each other payload would add to the effort, while its grip may still show."""
        others = []
        if self.names_come_late and self.gripping and top_speed(motion.filtered) < _GRIPPING_RAD_S:
            others = [one for one in bank.models.values() if one is not bank.model and one.ready]
        if self.began_standing and self.alert_s < UNNAMED_GRIP_S[1]:
            others += bank.model.former
        if not others:
            return _NO_CAUSES
        now = bank.model.dynamics.predict(motion.raw).effort
        efforts = [
            one.dynamics.predict(motion.raw).effort for one in others[-_MOST_OTHER_PAYLOADS:]
        ]
        return _OVERSHOOT * np.array([[effort - now] for effort in efforts])


def _jolted(score: Score, motion: MotionState) -> bool:
    """A jolt shows in the faster bands before the low one."""
    ahead = score.alert and score.low < 0.5 * score.contact
    return (ahead or score.impact > 2 * ALERT_SCORE) and motion.age_s >= SETTLING_S
