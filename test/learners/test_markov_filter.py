import math

import pytest

from dense_armor_ros.learners import MarkovFilter

FREE, CONTACT = {"free": 1.0, "contact": 0.0}, {"free": 0.0, "contact": 1.0}


def test_a_step_weighs_the_evidence_by_the_predicted_state():
    markov = MarkovFilter(initial_duration=10)
    markov.step({"a": 0.8, "b": 0.2})
    a, b = (0.8 * 0.9 + 0.2 * 0.1) * 0.4, (0.8 * 0.1 + 0.2 * 0.9) * 0.6
    assert markov.step({"b": 0.6, "a": 0.4})["a"] == pytest.approx(a / (a + b))


@pytest.mark.parametrize("learn, expected", [(True, (60, 6)), (False, (20, 20))])
def test_it_learns_how_long_each_state_lasts_unless_frozen(learn, expected):
    markov = MarkovFilter(prior_weight=5)
    for probabilities in ([FREE] * 60 + [CONTACT] * 6) * 60:
        markov.step(probabilities, learn)
    assert tuple(markov.durations.values()) == pytest.approx(expected, rel=0.1)


def test_after_a_long_quiet_time_two_sure_samples_change_its_mind():
    markov = MarkovFilter()
    for _ in range(10_000):
        markov.step(FREE)
    markov.step(CONTACT)
    assert markov.step(CONTACT)["contact"] > 0.99


def test_a_class_may_appear_or_vanish_at_any_time():
    markov = MarkovFilter()
    assert markov.step({}) == {}
    assert markov.step({"free": 1.0}) == markov.step({"free": 1.0}) == {"free": 1.0}
    assert markov.step(CONTACT)["contact"] > 0.99
    assert markov.step({"free": 1.0}) == pytest.approx({"free": 1.0})


def test_restart_forgets_the_state():
    markov = MarkovFilter()
    markov.step(FREE)
    markov.restart()
    assert markov.step({"free": 0.3, "contact": 0.7})["contact"] == pytest.approx(0.7)


def test_a_non_finite_probability_is_refused_and_changes_nothing():
    markov = MarkovFilter()
    with pytest.raises(ValueError, match="between 0 and 1"):
        markov.step({"free": math.nan, "contact": 0.5})
    assert markov.durations == {}
