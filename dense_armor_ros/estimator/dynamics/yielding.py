"""Finds a push on a standing arm while its effort is still within static friction."""

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import EFFORT, POSITION, MotionState, top_speed
from ..signals.residual import LOW
from ..signals.score import ALERT_SCORE, Score
from .free_effort import FreeEffort

_STANDING_RAD_S = 0.02
# An arm rings for this long after it has stopped, gripped or been let go.
_SETTLING_S = 0.3
# What a joint holds, and where, follows this slowly. A servo that creeps to its target is slower.
_HOLDING_S = 0.3
# A joint has moved once it is this far from there, and this multiple of its position's jitter.
_LEAST_RAD, _JITTERS = 2e-5, 1.5
# A stuck joint has at most this share of the noise of a sliding one.
_NOISE_AT_REST = 0.5
# Only friction of this many noise units tells which way a joint's effort drives it.
_LEAST_FRICTION_Z = 2.0
# Such a push is faint, however clearly it shows.
_MOST_SCORE = 12.0


class Yielding:
    """A motor that breaks away moves its joint the way that its effort has grown. A push moves the
    joint the other way, so that growth is no friction, although the dead band allows for it."""

    def __init__(self, joints: int) -> None:
        self.held = np.zeros((3, joints))
        """Rows: the effort and the position of a moment ago, and that position's jitter."""
        self.z = np.zeros(joints)
        """The growth of the effort on the joints that yield, in noise units."""
        self.settled_s = 0.0
        self.score = 0.0

    def unsettle(self) -> None:
        """Wait for the arm to settle anew."""
        self.settled_s = self.score = 0.0

    def added_to(
        self, score: Score, bands: Array, motion: MotionState, free: FreeEffort, gripping: bool
    ) -> Score:
        """Take every sample, with the score of its bands."""
        if gripping or motion.restarted or top_speed(motion.filtered) > _STANDING_RAD_S:
            self.unsettle()
        elif motion.fresh:
            self.settled_s += motion.step_s
            found = follow_yielding(self, bands, motion, free)
            self.score = min(found, _MOST_SCORE)
        if score.contact > ALERT_SCORE and score.low > max(self.score, ALERT_SCORE):
            self.unsettle()
        if self.score <= max(score.low, ALERT_SCORE):
            return score
        z = self.z * (self.score / (np.linalg.norm(self.z) + 1e-300))
        return Score(z, max(score.contact, self.score), score.impact, score.rise)


@compiled
def follow_yielding(
    yielding: Yielding, bands: Array, motion: MotionState, free: FreeEffort
) -> float:
    """Move `held` on, and set `z`. Returns its norm, or 0 if the arm rather follows its motors."""
    effort, position, jitter = yielding.held
    now, residual, scale = motion.filtered, bands[LOW], free.scale[LOW]
    gain = motion.step_s / (_HOLDING_S + motion.step_s)
    jitter += gain * (np.abs(motion.raw[POSITION] - now[POSITION]) - jitter)
    # An effort that falls towards the middle of its friction is that of a joint which relaxes.
    relaxing = (now[EFFORT] - effort) * residual < 0.0
    gains = np.where(relaxing | (yielding.settled_s < _SETTLING_S), 1.0, gain)
    effort += gains * (now[EFFORT] - effort)
    position += gains * (now[POSITION] - position)

    growth = now[EFFORT] - effort
    onwards = np.sign(growth * free.friction) * (now[POSITION] - position)
    moved = np.abs(onwards) > np.maximum(_JITTERS * jitter, _LEAST_RAD)
    moved &= np.abs(free.friction) > _LEAST_FRICTION_Z * scale
    z = moved * np.clip(growth, -np.abs(residual), np.abs(residual)) / (_NOISE_AT_REST * scale)
    yielding.z[:] = z * (onwards < 0.0)
    against = float(yielding.z @ yielding.z)
    return against**0.5 if 2.0 * against > z @ z else 0.0
