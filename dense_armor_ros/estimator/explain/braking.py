"""The robot's own abrupt stop, which the efforts show a sample before the velocities do."""

import numpy as np

from ..model.dynamics import DynamicsModel
from ..sample import Array
from ..signals.motion import ACCELERATION, EFFORT, VELOCITY, MotionState

_ALIGNED_COSINE = 0.7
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
    aligned = z @ slowing > _ALIGNED_COSINE * np.sqrt((z @ z) * (slowing @ slowing))
    return _SHARE_IN_BANDS * step if aligned else None
