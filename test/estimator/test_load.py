"""The remembered load of an arm that has driven into something and stands."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator.explain.load import LoadMemory
from dense_armor_ros.estimator.explain.stall import Stall
from dense_armor_ros.estimator.signals.motion import MotionFilter
from dense_armor_ros.estimator.signals.residual import Residual

BAND, ONES = 20.0, np.ones(2)


def remembered(load, efforts, scale=1.0):
    """Whether it outlasts these residuals of two standing joints, a second of each."""
    memory, motion = LoadMemory(2), MotionFilter(2)
    memory.take_over({"driven": True, "joints": {"a": (load, 0.3, 0.0)}}, ("a", "b"))
    limits = np.array([0.0, BAND, scale])[:, None, None] * np.ones((3, 3, 2))
    for step, low in enumerate(np.repeat(efforts, 100, axis=0)):
        z = (low - low.clip(-BAND, BAND)) / scale
        score = float(np.linalg.norm(z))
        residual = Residual(np.array([low, low, 0 * low]), limits, z, score, 0, 0, 0, score, score)
        state = motion.update(low, 0 * ONES, 0 * ONES, 0.01, step == 0)
        memory.update(residual, Stall(2), BAND * ONES, ONES, state)
    return memory.remembers


@given(st.floats(3.0, 30.0), st.floats(0.0, 15.0), st.floats(-30.0, 30.0), st.floats(1.0, 4.0))
def test_a_load_that_grows_or_spreads_has_not_gone(load, growth, other, scale):
    assert remembered(load, [[BAND + load, 0.0], [BAND + load + growth, other]], scale)


def test_a_small_load_outlasts_an_effort_that_wanders_but_not_one_that_lets_go():
    assert remembered(3.0, [[BAND + 3.0, 0.0], [BAND - 1.0, 0.0]])
    assert not remembered(3.0, [[BAND + 3.0, 0.0], [BAND - 12.0, 0.0]])
