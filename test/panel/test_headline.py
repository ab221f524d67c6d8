"""The words for each state of the guard's own machine."""

from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.panel.headline import GOOD, WORDS, headline
from dense_armor_ros.ros.conditions import MEANINGS

STATES = ("running", "slowed", "stopped", "overridden", "retreating")
words = st.lists(st.sampled_from(sorted(WORDS)), unique=True, max_size=3)


def estimator(*conditions):
    return {"conditions": conditions, "reason": "start the driver"}


def guard(state, causes=(), active=(), **more):
    usual = {"slow_for": [], "slows": True, "needs": ["resume"], "shadow": False, "errors": []}
    return {"state": state, "causes": causes, "active": active, **usual, **more}


summaries = st.none() | st.lists(st.sampled_from(sorted(MEANINGS)), max_size=2).map(
    lambda conditions: estimator(*conditions)
)
guards = st.none() | st.builds(guard, st.sampled_from(STATES), words, words, shadow=st.booleans())


def test_every_condition_has_plain_words():
    assert set(MEANINGS) <= set(WORDS)


@given(summaries, guards, st.booleans())
def test_news_is_good_only_while_all_are_heard_and_nothing_holds(summary, state, had_guard):
    if headline(summary, state, had_guard).tone == GOOD:
        assert summary and (state or not had_guard)
        assert set(summary["conditions"]) <= {"past_collision"}
        assert not state or state["shadow"] or state["state"] == "running"


def test_a_robot_that_may_be_moving_is_called_neither_stopped_nor_slowed():
    touched = estimator("contact")
    assert headline(touched, guard("stopped", ["contact"], shadow=True), True).title == "Contact"
    assert headline(touched, None, False).title == "Contact"
    runaway = guard("stopped", ["contact", "did_not_stop"], ["did_not_stop"])
    assert headline(touched, runaway, True).title == "Did not stop"
    assert headline(estimator(), guard("slowed", slows=False), True).title == "Not slowed"


def test_the_advice_leads_from_a_latched_collision_to_the_resume():
    causes = ["collision", "contact", "latched", "past_collision"]
    steps = [["collision", "latched"], ["latched"], []]
    shown = [headline(estimator(), guard("stopped", causes, active), True) for active in steps]
    assert [one.press for one in shown] == ["retreat", "clear_collision", "resume"]
    assert shown[0].why == "The arm has hit something. The collision latch is set."


def test_a_start_is_not_blamed_on_an_estimator_that_came_up_later():
    starting = guard("stopped", ["guard_started", "estimator_silent", "no_data"])
    assert headline(estimator(), starting, True).why == "The guard has just started."
