import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.arms import Answers, trained

from dense_armor_ros.estimator.alarm.machine import Alarm
from dense_armor_ros.estimator.alarm.rule import rule_probabilities
from dense_armor_ros.estimator.parameters import resolve_parameters
from tools.analytic_arm import stretch

scores, thresholds = st.floats(0, 1e12), st.floats(0.1, 1000)


@given(scores, scores, thresholds, thresholds)
def test_the_rule_gives_probabilities(contact, collision, first, second):
    probabilities = rule_probabilities(contact, collision, first, second)
    assert sum(probabilities.values()) == pytest.approx(1.0)
    assert min(probabilities.values()) >= 0.0


def test_a_touch_is_as_likely_as_not_at_the_threshold():
    assert rule_probabilities(7.0, 0.0, 7.0, 20.0) == {"free": 0.5, "contact": 0.5, "collision": 0}


def test_hysteresis_holds_an_alarm_until_the_lower_probability():
    parameters = resolve_parameters({"decision": {"on_probability": 0.8, "off_probability": 0.3}})
    decision = Alarm(parameters)
    labels = [
        decision.update({"free": 1 - p, "contact": p}, 0.0, parameters)[0]
        for p in (0.7, 0.9, 0.4, 0.2, 0.7)
    ]
    assert labels == ["free", "contact", "contact", "free", "free"]


@pytest.mark.parametrize("kind", ["hysteresis", "markov", "none"])
@given(st.lists(st.tuples(st.none() | st.floats(0, 1), st.floats(0, 30)), max_size=30))
def test_no_filter_ends_an_alarm_while_a_load_is_held(kind, samples):
    parameters = resolve_parameters({"decision.filter": kind})
    alarm, on = Alarm(parameters), False
    for touch, held in samples:
        said = {} if touch is None else {"free": 1 - touch, "contact": touch}
        label = alarm.update(said, held, parameters)[0]
        assert label == "contact" or not (on and held >= 8.5)
        assert label == "unknown" or on or touch is not None
        on = label == "contact" or (on and label == "unknown")


def touched():
    run = stretch(10)
    run.push(2, 3.5)
    run.strike(6)
    return run


def test_an_impact_is_a_collision_and_a_push_is_not():
    answers = Answers(trained(), touched())
    assert answers.labels(0, 5.9) == {"free", "contact"}
    assert "collision" in answers.labels(6, 6.03)
    assert answers.labels(7) == {"free"}


def test_each_threshold_sets_its_own_class():
    no_contact = Answers(trained({"contact.threshold": 1000}), touched())
    no_collision = Answers(trained({"collision.threshold": 1000}), touched())
    assert no_contact.labels() == {"free", "collision"}
    assert no_collision.labels() == {"free", "contact"}
