"""Finds a push on a standing arm from the change of its efforts, before the residual tells."""

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import EFFORT, POSITION, MotionState, top_speed
from ..signals.residual import LOW
from ..signals.score import ALERT_SCORE, Score
from .free_effort import FreeEffort

MEANS = 5
STANDING_RAD_S = 0.02

# An arm rings for this long after it has stopped, gripped or been let go.
_SETTLING_S = 0.3
# What a joint holds, and where, follows this slowly. A servo that creeps to its target is slower.
_HOLDING_S = 0.4
# A motor's effort comes before its motion by less than this.
_LASTING_S = 0.05
# A joint has moved once it is this far from there, and this multiple of its position's jitter.
_LEAST_RAD, _JITTERS = 2e-5, 1.5
# The noise at rest: this multiple of the effort's ripple over this long, and at least this share
# of the noise scale.
_RIPPLES, _RIPPLE_S, _LEAST_NOISE = 2.0, 1.5, 0.5
# Such a push is faint, however clearly it shows.
_MOST_SCORE = 12.0


class PushAtRest:
    """The model's error stays the same while an arm stands, so a change needs no margin for it.

    Nor need it always get past static friction. A motor that breaks away moves its joint the way
    that its effort has grown, and a push moves the joint the other way.
    """

    def __init__(self, joints: int) -> None:
        self.means = np.zeros((MEANS, joints))
        """Rows: the effort that is held, the latest effort, its ripple, the position that is held,
        and its jitter."""
        self.z = np.zeros(joints)
        """The growth of the effort that is no friction, in units of the noise at rest."""
        self.settled_s = 0.0
        self.score = 0.0

    def unsettle(self) -> None:
        """Wait for the arm to settle anew."""
        self.settled_s = self.score = 0.0

    def added_to(
        self, score: Score, bands: Array, motion: MotionState, free: FreeEffort, gripping: bool
    ) -> Score:
        """Take every sample, with the score of its bands."""
        if gripping or motion.restarted or top_speed(motion.filtered) > STANDING_RAD_S:
            self.unsettle()
        elif motion.fresh:
            self.settled_s += motion.step_s
            found = follow_rest(self, bands, motion, free)
            self.score = min(found, _MOST_SCORE)
        # The residual has taken over. Its low band's norm is dear, so `contact` is asked first.
        if score.contact > ALERT_SCORE and score.low > max(self.score, ALERT_SCORE):
            self.unsettle()
        if self.score <= ALERT_SCORE:
            return score
        z = self.z * (self.score / (np.linalg.norm(self.z) + 1e-300))
        return Score(z, max(score.contact, self.score), score.impact, score.rise)


@compiled
def follow_rest(rest: PushAtRest, bands: Array, motion: MotionState, free: FreeEffort) -> float:
    """Move the `means` on, and set `z`. Returns its norm, or 0 if the motors move the arm."""
    held, latest, ripple, place, jitter = rest.means
    effort, position = motion.filtered[EFFORT], motion.filtered[POSITION]
    residual, outwards, scale = np.abs(bands[LOW]), np.sign(bands[LOW]), free.scale[LOW]
    gain, fast, slow = motion.step_s / (motion.step_s + np.r_[_HOLDING_S, _LASTING_S, _RIPPLE_S])
    jitter += gain * (np.abs(motion.raw[POSITION] - position) - jitter)
    if rest.settled_s < _SETTLING_S:
        held[:], latest[:], place[:], rest.z[:] = effort, effort, position, 0.0
        return 0.0
    latest += fast * (effort - latest)
    ripple += slow * (np.minimum(np.abs(effort - latest), scale) - ripple)
    noise = np.maximum(_RIPPLES * ripple, _LEAST_NOISE * scale)
    # An effort that falls towards the middle of its friction is that of a joint which relaxes.
    gains = np.where(outwards * (effort - held) < -noise, 1.0, gain)
    held += gains * (effort - held)
    place += gains * (position - place)

    growth = np.clip(outwards * (effort - held), 0.0, residual)
    lasting = np.clip(outwards * (latest - held), 0.0, growth)
    beyond_friction = np.clip(residual - free.dead_band[LOW], 0.0, lasting)
    # Only friction that stands out of the noise tells which way a joint's effort drives it.
    drives = outwards * np.sign(free.friction) * (np.abs(free.friction) > scale)
    onwards = drives * (position - place) / np.maximum(_JITTERS * jitter, _LEAST_RAD)
    rest.z[:] = outwards * np.where(onwards < -1.0, growth, beyond_friction) / noise
    driven = (onwards > 1.0) * growth / noise
    return float(np.linalg.norm(rest.z)) if rest.z @ rest.z > driven @ driven else 0.0
