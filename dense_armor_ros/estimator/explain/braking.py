"""The robot's own abrupt stop, which the efforts show a sample before the velocities do."""

from math import sqrt

import numpy as np

from ..model.dynamics import DynamicsModel
from ..model.free_effort import FreeEffort
from ..sample import Array
from ..signals.motion import ACCELERATION, EFFORT, VELOCITY, MotionState

_ALIGNED_COSINE = 0.7
_LOST_SHARE, _ALIKE_COSINE = 0.5, 0.85
_FEWEST_JOINTS, _PART_OF_SPEED = 3, 0.15
_SHARE_IN_BANDS = np.array([[0.3], [1.0], [1.0]])


def braking_effort(motion: MotionState, dynamics: DynamicsModel, scale: Array) -> Array | None:
    """What the latest step of the efforts adds to each band, if it would slow all joints alike.

    Against an obstacle the motors push on, so that step has the other sign.
    """
    table = motion.filtered.copy()
    table[ACCELERATION] = -table[VELOCITY]
    slowing = dynamics.predict(table).inertial / scale
    step = motion.raw[EFFORT] - motion.filtered[EFFORT]
    z = step / scale
    aligned = z.dot(slowing) > _ALIGNED_COSINE * sqrt(z.dot(z) * slowing.dot(slowing))
    return _SHARE_IN_BANDS * step if aligned else None


def halting_slack(motion: MotionState, free: FreeEffort) -> Array | None:
    """What each band may show while several joints have just lost most of their speed, all alike.

    The velocities then ring, and only the low band tells anything. An obstacle slows some joints.
    """
    before = motion.filtered[VELOCITY] - motion.step_s * motion.filtered[ACCELERATION]
    loss = before - motion.raw[VELOCITY]
    speed, lost = sqrt(before.dot(before)), sqrt(loss.dot(loss))
    alike = loss.dot(before) > speed * max(_LOST_SHARE * speed, _ALIKE_COSINE * lost)
    if motion.standing or not alike:
        return None
    if np.count_nonzero(np.abs(before) > _PART_OF_SPEED * speed) < _FEWEST_JOINTS:
        return None
    return np.array([free.jerk, *np.full((2, len(before)), np.inf)])
