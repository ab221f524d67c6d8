"""What changes with temperature: the friction of all gears alike, and each sensor's offset."""

import numpy as np

from ...compiled import compiled
from ..sample import Array, Values
from ..signals.motion import SPEED, MotionState
from ..signals.residual import Residual

# Of the learned friction.
LEAST_FRICTION, MOST_FRICTION = -0.4, 0.8
FRICTION_RATE_PER_S = 0.02
# Of the arm's effort.
MOST_OFFSET = 0.1
OFFSET_RATE_PER_S = 0.0002

# After a start or a gap, for this much motion, the gears may be cold: by these shares of dry and
# viscous friction.
COLD_START_S = 20.0
_COLD = 0.15, 0.4
_SLIDING_RAD_S = 0.03

_QUIET, _LASTING = range(2)
_WINDOW_S = 2.0
_FOLLOWING_S = 3.0
_OFFSET_FOLLOWING_S = 10.0
_EXPLAINED_SHARE = 0.7
_FEWEST_JOINTS = 3
_RIDGE = 10.0, 0.02  # A constant, and a share of the frictions' own moments.


class SlowDrift:
    """Follows both, each up to a rate and a size. The models are fitted without them."""

    def __init__(self, joints: int) -> None:
        self.friction = np.zeros(2)
        """How much more dry and viscous friction there is than was learned, as shares."""
        self.offset = np.zeros(joints)
        self.unknown_s = 0.0
        """For how much more motion the temperature counts as unknown."""
        self.moments = np.zeros((2, joints, 3, 3))
        """Recent products of the dry friction, the viscous friction and the residual without any
        correction of friction, in noise units: while all is quiet, and in a lasting residual."""

    def correction(self, frictions: Array) -> Array:
        """What to add to a prediction with this dry and viscous friction, shape (2, joints)."""
        return corrected(self.friction, frictions, self.offset)

    def if_cold(self, motion: MotionState, frictions: Array) -> Array | None:
        """What cold gears would add to the effort, while that has not been measured yet.

        With few joints sliding it could not be told from an obstacle.
        """
        if not self.unknown_s:
            return None
        if np.count_nonzero(motion.filtered[SPEED] > _SLIDING_RAD_S) < _FEWEST_JOINTS:
            return None
        return np.maximum(_COLD - self.friction, 0.0) @ frictions

    def count(self, motion: MotionState) -> None:
        """Take every tick."""
        left_s = self.unknown_s - motion.tick_s * motion.moving
        self.unknown_s = COLD_START_S if motion.restarted else max(left_s, 0.0)

    def follow(
        self, motion: MotionState, residual: Residual, frictions: Array, arm_size: Array
    ) -> None:
        """Take a tick at which nothing touches the arm."""
        elapsed_s = motion.tick_s
        if motion.moving:
            observe(self.moments[_QUIET], self.friction, residual, frictions, elapsed_s)
        follow_quietly(self, residual, arm_size, elapsed_s, motion.moving)

    def examine(self, motion: MotionState, residual: Residual, frictions: Array) -> None:
        """Take a tick of motion with a lasting residual."""
        observe(self.moments[_LASTING], self.friction, residual, frictions, motion.tick_s)

    def friction_explains(self) -> bool:
        """Whether the recent residual is a change of friction that is alike on most joints.

        A drag opposes the motion too, but not in proportion to each joint's own friction.
        """
        best = best_friction(self.moments[_LASTING], self.friction)
        before, after = self._energy(self.friction), self._energy(best)
        mended = np.count_nonzero(after < (1.0 - _EXPLAINED_SHARE) * before)
        enough = mended >= max(_FEWEST_JOINTS, np.count_nonzero(before > 0.1 * before.max()) / 2)
        return bool(enough and after.sum() < (1.0 - _EXPLAINED_SHARE) * before.sum())

    def adopt_friction(self) -> None:
        """Take that change at once."""
        self.friction[:] = best_friction(self.moments[_LASTING], self.friction)
        self.moments[:] = 0.0

    def _energy(self, shares: Values) -> Array:
        weights = np.array([-shares[0], -shares[1], 1.0])
        return self.moments[_LASTING].dot(weights).dot(weights)


@compiled
def corrected(friction: Array, frictions: Array, offset: Array) -> Array:
    return friction.dot(frictions) + offset


@compiled
def observe(
    moments: Array, friction: Array, residual: Residual, frictions: Array, elapsed_s: float
) -> None:
    """Add a tick to one kind of `SlowDrift.moments`."""
    uncorrected = residual.z * residual.scale + friction @ frictions
    rows = (np.array([*frictions, uncorrected]) / (residual.scale + residual.dead_band)).T
    moments += (rows[:, :, None] * rows[:, None] - moments) * elapsed_s / (_WINDOW_S + elapsed_s)


@compiled
def best_friction(moments: Array, friction: Array) -> tuple[float, float]:
    """The shares of dry and viscous friction that explain these moments best."""
    products = moments.sum(axis=0)
    # The ridge holds what the motion does not tell apart at its present value.
    ridge = _RIDGE[0] + _RIDGE[1] * np.trace(products[:2, :2])
    best = np.linalg.solve(products[:2, :2] + ridge * np.eye(2), products[:2, 2] + ridge * friction)
    dry, viscous = np.clip(best, LEAST_FRICTION, MOST_FRICTION).tolist()
    return dry, viscous


@compiled
def follow_quietly(
    drift: SlowDrift, residual: Residual, arm_size: Array, elapsed_s: float, moving: bool
) -> None:
    """Move the offsets, and while `moving` the friction, at no more than their rates."""
    if moving:
        rate = (
            best_friction(drift.moments[_QUIET], drift.friction) - drift.friction
        ) / _FOLLOWING_S
        drift.friction += elapsed_s * np.clip(rate, -FRICTION_RATE_PER_S, FRICTION_RATE_PER_S)
    fastest, most = OFFSET_RATE_PER_S * arm_size, MOST_OFFSET * arm_size
    rate = np.clip(residual.z * residual.scale / _OFFSET_FOLLOWING_S, -fastest, fastest)
    drift.offset[:] = np.clip(drift.offset + elapsed_s * rate, -most, most)
