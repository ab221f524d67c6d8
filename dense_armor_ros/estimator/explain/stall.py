"""A load that static friction could hold, but that the way the arm stopped gives away."""

from math import hypot

import numpy as np

from ..model.free_effort import FreeEffort
from ..model.noise import NoiseModel
from ..sample import Array
from ..signals.motion import STANDING_RAD_S, VELOCITY, MotionState
from ..signals.residual import LOW
from ..signals.score import CLEAR_SCORE, Score

# After a residual this large in motion, the arm's stop is watched for this long, if it comes soon.
_NEAR_MISS_SCORE, _WATCH_S, _STOPS_WITHIN_S = 4.0, 0.8, 0.4
# A model's own error comes slowly, so the score must also be this much above the recent one.
_RISE = 2.0
_HEADING_S, _AVERAGE_S = 0.3, 0.08
# That was one sign of an obstacle. A second one counts this share of its score times, up to that
# of an alarm.
_SECOND_SIGN = 0.4
# A larger load shows in the residual, which tells its true size.
_MOST_SCORE = 2 * CLEAR_SCORE
# Friction tells which way the effort drives a joint if it is this many noise units.
_TELLING_Z = 3.0


class Stall:
    """A joint that drove into something and stopped holds more than its sliding friction. That
    may be well inside the band which static friction is allowed."""

    def __init__(self, joints: int) -> None:
        self.left_s = 0.0
        self.near_miss = 0.0
        """The largest score in motion, while the stop is watched."""
        self.velocity = np.zeros(joints)
        """Before the stop."""
        self.opposed = np.zeros(joints, bool)
        """The joints whose motion the residual opposed. After a jolt, any may be."""
        self.uncertainty = np.zeros(joints)
        self.held = np.zeros(joints)
        self.load = np.zeros(joints)
        """The excess, in effort units."""
        self.latest = 0.0

    def score(
        self,
        residual: Array,
        whole: Score,
        recent: float,
        free: FreeEffort,
        noise: NoiseModel,
        motion: MotionState,
    ) -> float:
        """Of the excess, in the `residual` that no cause explains."""
        dt, self.latest = motion.dt, 0.0
        seen = max(whole.low, whole.full)
        struck = not motion.standing and seen > max(_NEAR_MISS_SCORE, recent + _RISE)
        if not (struck or self.left_s):
            return 0.0
        gain = dt / (_HEADING_S + dt) if self.left_s else 1.0
        # The jolt of a stop widens the scale, and not the error of what is then held.
        self.uncertainty = np.minimum(
            self.uncertainty if self.left_s else np.inf, free.uncertainty[LOW]
        )
        self.opposed &= bool(self.left_s)
        self.near_miss *= bool(self.left_s)
        if struck:
            self.near_miss = min(max(self.near_miss, seen), CLEAR_SCORE)
            forwards = np.sign(motion.filtered[VELOCITY] * free.friction)
            self.opposed |= (whole.z * forwards > _TELLING_Z) | (whole.full > CLEAR_SCORE)
        passed_s = dt if motion.standing else dt * _WATCH_S / _STOPS_WITHIN_S
        self.left_s = _WATCH_S if struck else max(self.left_s - passed_s, 0.0)
        if not motion.standing:
            self.velocity += gain * (motion.filtered[VELOCITY] - self.velocity)
            self.held[:] = 0.0
            return 0.0
        self.held += (residual - self.held) * (dt / (_AVERAGE_S + dt))
        friction = np.abs(free.friction) * noise.stiction
        unit = np.hypot(noise.typical, self.uncertainty)
        drove = (np.abs(self.velocity) > STANDING_RAD_S) & (friction > _TELLING_Z * noise.typical)
        forwards = np.sign(self.velocity * free.friction) * (drove & self.opposed)
        self.load = forwards * np.maximum(forwards * self.held - friction, 0.0)
        excess = hypot(*(self.load / unit).tolist())
        self.latest = min(_SECOND_SIGN * self.near_miss * excess, _MOST_SCORE)
        return self.latest
