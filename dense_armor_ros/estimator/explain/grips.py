"""A weight that comes or goes: around its name, and with `payload.unnamed` without one."""

import numpy as np

from ..model.bank import PayloadBank
from ..sample import Array
from ..signals.motion import MotionState
from ..signals.score import Bands

WEIGHT_AFTER_NAME_S = 1.0
NAME_AFTER_WEIGHT_S = 0.2
UNNAMED_GRIP_S = 0.18, 0.32
"""After a residual begins, an unnamed weight that was carried before is looked for."""

_RINGING_S = 0.3
_OVERSHOOT = 1.3
_MOST_OTHER_PAYLOADS = 8


class Grips:
    """While a weight changes hands, the arm may hold any blend of two payloads' efforts."""

    def __init__(self, joints: int) -> None:
        self.handover = np.zeros(joints)
        """The effort of the payload named before, less that of the one named now."""
        self.handover_s = 0.0
        """For how much longer any blend of the two may be held."""
        self.names_come_late = False
        """Whether this application has ever named a payload just after its weight."""
        self.alert_s = 0.0
        """For how long there has been a residual."""
        self.began_standing = False
        """Whether the arm stood as that began, and so cannot have driven into anything."""

    @property
    def gripped(self) -> bool:
        """Whether the residual may be an unnamed weight that has just arrived in full."""
        return self.began_standing and UNNAMED_GRIP_S[0] < self.alert_s < UNNAMED_GRIP_S[1]

    def follow(self, bands: Bands, alert: bool, motion: MotionState) -> None:
        """Take each sample that has a residual, follows one, or lies in a handover."""
        if not self.alert_s:
            self.began_standing = motion.standing
        self.alert_s = self.alert_s + motion.dt if alert else 0.0
        if self.handover_s:
            # Once the weight has followed the name, only its ringing is waited for.
            followed = bands.without(self.handover[None, None])[1] < 0.5
            left_s = max(self.handover_s - motion.dt, 0.0)
            self.handover_s = min(left_s, _RINGING_S) if followed else left_s

    def named(self, handover: Array, residual: Array, scale: Array) -> None:
        """Another payload has been named, at a sample with this residual."""
        new = 0.0 < self.alert_s < NAME_AFTER_WEIGHT_S
        self.names_come_late |= new and bool((residual / scale) @ (handover / scale) < 0.0)
        # The efforts may stay as they were, with whatever error the former model had allowed.
        self.handover = handover if self.alert_s else handover + residual
        self.handover_s = WEIGHT_AFTER_NAME_S

    def recognised(self, handover: Array) -> None:
        """The residual was an unnamed weight."""
        self.handover, self.handover_s, self.began_standing = handover, _RINGING_S, False

    def efforts(self, motion: MotionState, bank: PayloadBank, unnamed: bool) -> list[Array]:
        """What each weight that may be changing hands would add."""
        found, others = [self.handover] if self.handover_s else [], []
        if self.names_come_late and self.alert_s < NAME_AFTER_WEIGHT_S and self.began_standing:
            others = [one for one in bank.models.values() if one is not bank.model and one.ready]
        if unnamed and self.began_standing and self.alert_s < UNNAMED_GRIP_S[1]:
            others += bank.model.former
        if others:
            now = bank.model.dynamics.predict(motion.raw).effort
            for other in others[-_MOST_OTHER_PAYLOADS:]:
                found.append(_OVERSHOOT * (other.dynamics.predict(motion.raw).effort - now))
        return found
