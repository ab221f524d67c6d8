"""A three-joint arm, and the same arm after its second joint has worn."""

import numpy as np

from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch

from .once import made_once

FRICTION_TIMES = 1.6
_SECOND_JOINTS_FRICTION_NM = 1.2


def model():
    """Its path."""
    return made_once("unworn.npz", lambda path: train([stretch(90.0, joints=3)]).save(path))


def worn(seconds=40.0, times=FRICTION_TIMES):
    run = stretch(seconds, joints=3, seed=1)
    speed = run.velocity[:, 1]
    run.effort[:, 1] += (times - 1) * _SECOND_JOINTS_FRICTION_NM * (np.tanh(speed / 0.01) + speed)
    return run
