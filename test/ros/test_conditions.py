"""The words for an arm that has not moved since its cold start."""

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.ros.conditions import conditions_of
from tools.analytic_arm import stretch


def test_a_push_on_an_arm_that_has_only_stood_is_never_clear_and_always_ends_in_contact():
    run, estimator = stretch(26, stops_at=0), StateEstimator()
    run.push(18.0, 18.6)
    run.push(22.0, 25.0)
    heard = [(estimator.update(sample), conditions_of(estimator)) for sample, _ in run]
    assert all(words for estimate, words in heard if estimate.label == "contact")
    stops = [estimate.time for estimate, words in heard if "contact" in words]
    assert 18.5 < stops[0] < 19.3
    assert 22.0 < stops[1] < 23.4 and stops[-1] > 24.8
