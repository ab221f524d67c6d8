import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator.model.buffer import ROWS, CleanSample, ReplayBuffer
from dense_armor_ros.estimator.model.learned.regression import Design, design_of, solve
from dense_armor_ros.estimator.model.learned.regressor import FIXED, SLOTS, Regressor, predict
from dense_armor_ros.estimator.signals.motion import EFFORT, ONE, POSITION

seeds = st.integers(0, 10**6)


@given(seeds)
def test_the_fit_equals_ridge_regression(seed):
    random = np.random.default_rng(seed)
    values, target = random.normal(size=(5, 40)).astype(np.float32), random.normal(size=40)
    precision, prior_std = random.uniform(0.5, 2, 40), random.uniform(0.5, 2, 5)
    change, _ = solve(Design(np.arange(5), values, target), precision, np.zeros(5), prior_std)
    rows = np.vstack([values.T * np.sqrt(precision)[:, None], np.diag(1 / prior_std)])
    wanted = np.linalg.lstsq(rows, np.r_[target * np.sqrt(precision), np.zeros(5)], rcond=None)[0]
    np.testing.assert_allclose(change, wanted, atol=1e-5)


@given(seeds)
def test_the_live_prediction_is_the_one_that_is_fitted(seed):
    random = np.random.default_rng(seed)
    terms, table = Regressor(4), random.normal(size=(ROWS, 4))
    table[ONE] = 1.0
    terms.used[1, :FIXED] = True
    factors, harmonics = terms.propose(1, np.arange(4), 12, gravity_only=False, seed=seed)
    for slot, (pair, multiple) in enumerate(zip(factors.T, harmonics, strict=True)):
        terms.place(1, FIXED + slot, pair, multiple)
    weights = random.normal(size=(2, SLOTS)) * terms.used[1]
    weights[1, :FIXED] = 0.0
    terms.weights[1] = weights
    fitted = design_of(terms, 1, table[:, :, None].astype(np.float32))[0].residual[0]
    assert abs(table[EFFORT, 1] - predict(terms, table)[0, 1] - fitted) < 1e-3


def test_a_long_standstill_does_not_flush_the_buffer():
    random, buffer = np.random.default_rng(0), ReplayBuffer(3, 250)
    for _ in range(250):
        buffer.add(CleanSample(random.standard_normal((ROWS, 3), np.float32), 1.0, False, 0.0))
    for _ in range(20_000):
        buffer.add(CleanSample(np.zeros((ROWS, 3), np.float32), 1.0, False, 0.0))
    assert buffer.size == 250
    assert np.count_nonzero(buffer.tables[POSITION, 0]) > 200
