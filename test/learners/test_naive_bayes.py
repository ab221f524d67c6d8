import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import norm

from dense_armor_ros.learners import OnlineGaussianNB


def taught(samples, **arguments):
    model = OnlineGaussianNB(**arguments)
    for x, y in samples:
        model.learn_one(x, y)
    return model


def test_two_four_six_give_mean_four_and_squared_deviations_eight():
    model = taught(([value], "a") for value in (2, 4, 6))
    assert (model.means.item(), model.squared_deviations.item()) == (4.0, 8.0)


@given(
    arrays(float, (30, 3), elements=st.floats(-10, 10), fill=st.nothing()),
    arrays(int, 30, elements=st.integers(0, 2)),
)
def test_without_forgetting_it_equals_the_batch_estimate(rows, labels):
    model = taught(zip(rows, labels, strict=True), eps=1e-30)
    for row, label in enumerate(model.classes):
        own = rows[labels == label]
        assert model.means[row] == pytest.approx(own.mean(axis=0), rel=1e-12, abs=1e-12)
        assert model.variances[row] == pytest.approx(own.var(axis=0), rel=1e-12, abs=1e-12)


def test_the_posterior_is_the_prior_times_the_smoothed_densities():
    model = taught([([0], "a"), ([2], "a"), ([5], "b")], var_smoothing=3.0)
    a, b = 2 * norm.pdf(3, 1, 2), norm.pdf(3, 5, 3**0.5)
    assert model.predict_proba_one([3])["a"] == pytest.approx(a / (a + b))


def test_only_the_observed_class_forgets():
    model = taught([([9], "rare"), ([0], "a"), ([3], "a")], alpha=0.5)
    assert model.counts == [1.0, 1.5]
    assert model.means.ravel().tolist() == [9.0, 2.0]
