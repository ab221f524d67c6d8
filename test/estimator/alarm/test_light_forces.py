import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from dense_armor_ros.estimator.alarm.light_forces import beyond_force


@pytest.mark.slow
@given(st.integers(0, 10**6), st.floats(0.0, 3.0))
def test_what_is_left_is_what_the_best_force_within_the_limit_leaves(seed, size):
    random = np.random.default_rng(seed)
    effect, scale = 20 * random.normal(size=(6, 3)), random.uniform(0.1, 1.0, 6)
    band, force = random.uniform(0, 15, 6) * (random.random(6) < 0.5), random.normal(size=3)
    residual = effect @ force * size / np.linalg.norm(force) + band * random.uniform(-1, 1, 6)

    def cost(x):
        return np.sum((np.maximum(np.abs(residual - effect @ x) - band, 0) / scale) ** 2) / 1e4

    ball = {"type": "ineq", "fun": lambda x: 1 - x @ x}
    least = 100 * np.sqrt(minimize(cost, np.zeros(3), constraints=ball, tol=1e-12).fun)
    left = np.linalg.norm(beyond_force(residual, band, scale, effect))
    assert 0.99 * least - 0.5 < left < 1.05 * least + 2.0
