"""What changes with temperature: the friction of all gears alike, and each sensor's offset."""

import numpy as np

from ..sample import Array
from ..signals.motion import MotionState
from ..signals.residual import Residual

# Of the learned friction.
LEAST_FRICTION, MOST_FRICTION = -0.4, 0.8
FRICTION_RATE_PER_S = 0.02
# Of the arm's effort.
MOST_OFFSET = 0.1
OFFSET_RATE_PER_S = 0.0002

_QUIET, _LASTING = range(2)
_WINDOW_S = 2.0
_FOLLOWING_S = 3.0
_OFFSET_FOLLOWING_S = 10.0
_EXPLAINED_SHARE = 0.7
_FEWEST_JOINTS = 3


class SlowDrift:
    """Follows both, each up to a rate and a size. The models are fitted without them."""

    def __init__(self, joints: int) -> None:
        self.friction = np.zeros(2)
        """How much more dry and viscous friction there is than was learned, as shares."""
        self.offset = np.zeros(joints)
        self.moments = np.zeros((2, joints, 3, 3))
        """Recent products of the dry friction, the viscous friction and the residual without any
        correction of friction, in noise units: while all is quiet, and in a lasting residual."""

    def correction(self, frictions: Array) -> Array:
        """What to add to a prediction with this dry and viscous friction, shape (2, joints)."""
        return self.friction.dot(frictions) + self.offset

    def follow(
        self, motion: MotionState, residual: Residual, frictions: Array, arm_size: Array
    ) -> None:
        """Take a tick at which nothing touches the arm."""
        elapsed_s = motion.tick_s
        if motion.moving:
            self._observe(_QUIET, motion, residual, frictions)
            change = (self._best_friction(_QUIET) - self.friction) * (elapsed_s / _FOLLOWING_S)
            self.friction += _within(change, FRICTION_RATE_PER_S * elapsed_s)
        change = residual.z * residual.scale * (elapsed_s / _OFFSET_FOLLOWING_S)
        change = _within(change, OFFSET_RATE_PER_S * elapsed_s * arm_size)
        self.offset = _within(self.offset + change, MOST_OFFSET * arm_size)

    def examine(self, motion: MotionState, residual: Residual, frictions: Array) -> None:
        """Take a tick of motion with a lasting residual."""
        self._observe(_LASTING, motion, residual, frictions)

    def friction_explains(self) -> bool:
        """Whether the recent residual is a change of friction that is alike on most joints.

        A drag opposes the motion too, but not in proportion to each joint's own friction.
        """
        before, after = map(self._energy, (self.friction, self._best_friction(_LASTING)))
        mended = np.count_nonzero(after < (1.0 - _EXPLAINED_SHARE) * before)
        enough = mended >= max(_FEWEST_JOINTS, np.count_nonzero(before > 0.1 * before.max()) / 2)
        return bool(enough and after.sum() < (1.0 - _EXPLAINED_SHARE) * before.sum())

    def adopt_friction(self) -> None:
        """Take that change at once."""
        self.friction[:] = self._best_friction(_LASTING)
        self.moments[:] = 0.0

    def _observe(
        self, kind: int, motion: MotionState, residual: Residual, frictions: Array
    ) -> None:
        uncorrected = residual.z * residual.scale + self.friction.dot(frictions)
        rows = (np.array([*frictions, uncorrected]) / (residual.scale + residual.dead_band)).T
        moments, gain = self.moments[kind], motion.tick_s / (_WINDOW_S + motion.tick_s)
        moments += gain * (rows[:, :, None] * rows[:, None] - moments)

    def _best_friction(self, kind: int) -> Array:
        (a, b, p), (_, c, q), _ = self.moments[kind].sum(axis=0).tolist()
        # The ridge holds what the motion does not tell apart at its present value.
        ridge = 10.0 + 0.02 * (a + c)
        dry, viscous = self.friction.tolist()
        a, c, p, q = a + ridge, c + ridge, p + ridge * dry, q + ridge * viscous
        best = ((c * p - b * q) / (a * c - b * b), (a * q - b * p) / (a * c - b * b))
        return np.array([min(max(share, LEAST_FRICTION), MOST_FRICTION) for share in best])

    def _energy(self, friction: Array) -> Array:
        weights = np.array([*-friction, 1.0])
        return self.moments[_LASTING].dot(weights).dot(weights)


def _within(values: Array, limit: Array | float) -> Array:
    return np.minimum(np.maximum(values, -limit), limit)
