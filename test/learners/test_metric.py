import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist, pdist

from dense_armor_ros.learners import LEGO, OASIS, POLA

differences = arrays(float, (15, 3), elements=st.floats(-5, 5), fill=st.nothing())
ORIGIN = np.zeros(3)


@pytest.mark.parametrize("kind", [OASIS, LEGO, POLA])
def test_a_new_metric_is_euclidean(kind):
    assert kind().distance({"a": 4, "b": 6}, {"b": 2, "a": 1}) == 5.0


def test_oasis_worked_case():
    metric = OASIS(C=0.1)
    metric.learn_triplet([1, 0], [1, 0.2], [0.8, 0])
    np.testing.assert_allclose(metric.W, [[1.02, 0.02], [0, 1]])
    assert metric.distance([0, 1], [0, 0]) == pytest.approx(np.hypot(0.02, 1))


def test_oasis_steps_no_further_than_a_margin_of_one():
    metric, x, positive, negative = OASIS(C=100), *np.array([[1, 2], [0, 1], [2, 1]])
    metric.learn_triplet(x, positive, negative)
    assert x @ metric.W @ (positive - negative) == pytest.approx(1.0)


@pytest.mark.parametrize("positive, negative", [([3, 0], [0, 1]), ([1, 1], [1, 1])])
def test_oasis_ignores_a_triplet_that_is_met_or_empty(positive, negative):
    metric = OASIS()
    metric.learn_triplet([1, 0], positive, negative)
    assert (np.eye(2) == metric.W).all()


def test_lego_worked_case():
    metric = LEGO()
    metric.learn_pair([1, 0], [0, 0], 0.5)
    np.testing.assert_allclose(metric.A, np.diag([0.9564, 1]), atol=5e-5)


@pytest.mark.parametrize("target", [0.0, 0.5, 40.0])
def test_lego_takes_the_papers_step(target):
    metric, z, eta = LEGO(), np.array([1.0, 2.0]), 0.1
    metric.learn_pair(z, [0, 0], target)
    a = eta * target * 5 - 1
    gain = eta * ((a + np.sqrt(a**2 + 4 * eta * 25)) / (2 * eta * 5) - target)
    np.testing.assert_allclose(metric.A, np.eye(2) - gain * np.outer(z, z) / (1 + gain * 5))


def test_lego_ignores_a_pair_of_equal_samples():
    metric = LEGO()
    metric.learn_pair([1, 2], [1, 2], 3.0)
    assert (np.eye(2) == metric.A).all()


@given(differences, arrays(float, 15, elements=st.floats(0, 100)))
def test_lego_stays_positive_definite(gaps, targets):
    metric = LEGO()
    for z, target in zip(gaps, targets, strict=True):
        metric.learn_pair(z, ORIGIN, target)
        assert np.linalg.eigvalsh(metric.A).min() > 0
        assert (metric.A == metric.A.T).all()


def test_percentile_targets_are_those_of_all_pairs_of_different_samples():
    a, b = np.random.default_rng(0).normal(size=(2, 9, 3))
    near = np.percentile(np.r_[pdist(a), pdist(b)] ** 2, 5)
    far = np.percentile(cdist(a, b) ** 2, 95)
    targets = LEGO.percentile_targets(np.r_[a, b], ["a"] * 9 + ["b"] * 9)
    assert targets == pytest.approx((near, far))


@pytest.mark.parametrize("labels", ["aaa", "abc"])
def test_percentile_targets_need_both_kinds_of_pair(labels):
    with pytest.raises(ValueError, match="two classes"):
        LEGO.percentile_targets(np.eye(3), labels)


def test_pola_worked_case():
    metric = POLA()
    metric.learn_pair([1, 1], [0, 0], +1)
    np.testing.assert_allclose(metric.A, [[0.6, -0.4], [-0.4, 0.6]])
    assert metric.b == pytest.approx(1.4)
    assert metric.is_similar([1, 1], [0, 0])
    assert not metric.is_similar([1, -1], [0, 0])


def test_pola_keeps_its_threshold_at_one_or_more():
    metric = POLA()
    metric.learn_pair([1, 0], [0, 0], -1)
    assert (metric.A.tolist(), metric.b) == ([[1.5, 0], [0, 1]], 1.0)


@given(differences, arrays(int, 15, elements=st.sampled_from([-1, 1])))
def test_pola_stays_positive_semi_definite(gaps, kinds):
    metric = POLA()
    for z, y in zip(gaps, kinds, strict=True):
        metric.learn_pair(z, ORIGIN, y)
        assert np.linalg.eigvalsh(metric.A).min() > -1e-12


def test_a_bad_partner_does_not_fix_the_features():
    metric = POLA()
    with pytest.raises(ValueError, match="finite"):
        metric.learn_pair({"a": 1.0}, {"a": np.nan}, 1)
    assert (metric.feature_names, metric.n_features) == (None, 0)
