"""Notices that a model which was replaced fits again, as when an unnamed part is put down."""

import numpy as np

from ..model.payload import MOST_FORMER, PayloadModel
from ..sample import Array
from ..signals.motion import MotionState
from ..signals.residual import Residual
from ..signals.score import ALERT_SCORE

# The share of the residual that a former model may leave beyond its usual error: at a grip, and
# in motion.
_AT_GRIP, _IN_MOTION = 0.2, 0.35
_MOTION_S = 1.5


class Recall:
    """Weighs each former model against the one in force, while that one leaves a residual."""

    def __init__(self) -> None:
        self.evidence_s = np.zeros(MOST_FORMER)
        """Of motion that each has explained."""

    def update(
        self,
        model: PayloadModel,
        motion: MotionState,
        residual: Residual,
        correction: Array,
        gripped: bool,
    ) -> PayloadModel | None:
        """Take a tick. Returns the former model that has proved itself, if one has.

        Once an arm has `gripped` something where it stood, a close match is proof enough.
        """
        if not (motion.moving or gripped):
            return None
        shares = np.ones(MOST_FORMER)
        if residual.whole_score > ALERT_SCORE:
            now = model.residual(motion.filtered) - correction
            for index, former in enumerate(model.former):
                unit = residual.scale + residual.dead_band + former.data.noise.typical
                left = np.abs(former.residual(motion.filtered) - correction)
                left = np.maximum(left - former.data.noise.typical, 0.0)
                shares[index] = np.linalg.norm(left / unit) / (np.linalg.norm(now / unit) + 1e-9)
        change = np.where(shares < _IN_MOTION, motion.tick_s, -motion.tick_s)
        self.evidence_s[:] = np.maximum(self.evidence_s + change, 0.0)
        best = int(shares.argmin())
        most = _IN_MOTION if self.evidence_s[best] > _MOTION_S else _AT_GRIP * gripped
        return model.former[best] if shares[best] < most else None
