import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator.model.nuisance import DEVIATIONS, Nuisance, kalman_step, take_step


@given(st.floats(-0.05, 0.05), st.floats(-1.0, 1.0), st.floats(0.0, 20.0))
def test_the_doubt_that_is_left_at_rest_covers_the_true_gain(gain, held, friction):
    """A stuck joint holds any share of its friction, so the residual is off by that much."""
    nuisance, gravity, one = Nuisance(1), 500.0, np.ones(1)
    nuisance.wait(np.inf)
    regressors = np.array([[0.0], [0.0], [gravity]])
    for _ in range(100):
        residual = gain * gravity + held * friction - nuisance.correction(regressors)
        kalman_step(nuisance, regressors, residual, friction * one, one)
        take_step(nuisance, 0.0 * one, one, 0.1)
    error = abs(gain * gravity - nuisance.correction(regressors))
    assert error <= DEVIATIONS * np.sqrt(nuisance.variance(regressors)) + 0.15 * friction + 1.0
