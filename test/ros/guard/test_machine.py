"""The guard's decisions, without ROS."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dense_armor_ros.estimator.parameters import GUARD_SCHEMA
from dense_armor_ros.ros.conditions import parse
from dense_armor_ros.ros.guard.machine import Guard

STOP_WORDS = ("contact", "collision", "effort_limit", "no_data", "dropped_samples", "latched")
SLOW_WORDS = ("warming_up", "unfamiliar", "adapting", "insensitive")
BEAT_S = 0.05


class Cell:
    """A guard, an estimator that repeats itself at 20 Hz, and a clock."""

    def __init__(self, scalable=True, **changes):
        self.now = 100.0
        defaults = {name: one.default for name, one in GUARD_SCHEMA.items()}
        self.guard = Guard(defaults | changes, self.now)
        self.guard.scalable = scalable

    def run(self, seconds, words="", override=False, speed=None):
        """`None` for the words is silence. Returns the scale at the end."""
        for _ in range(max(round(seconds / BEAT_S), 1)):
            self.now += BEAT_S
            if speed is not None:
                self.guard.hear_speed(speed, self.now)
            if words is not None:
                self.guard.hear(parse(words), self.now)
            if override:
                self.guard.hear_override(True, self.now)
            self.guard.tick(self.now)
        return self.guard.order.scale

    def resume(self):
        return self.guard.resume(self.now)

    @property
    def triggers(self):
        return self.guard.order.triggers


def running(**changes):
    cell = Cell(**changes)
    cell.run(0.1)
    assert cell.resume() and cell.run(3) == 1.0
    return cell


@pytest.mark.parametrize("word", [*STOP_WORDS, "a_word_of_a_later_version"])
def test_one_message_stops_the_robot_until_it_is_resumed(word):
    cell = running()
    assert cell.run(0, word) == 0.0
    assert not cell.resume()
    assert cell.run(10) == 0.0
    assert cell.guard.order.causes == (word,)
    assert cell.resume()
    assert 0.0 < cell.run(0.5) < cell.run(0.5) < cell.run(1.1) == 1.0


def test_a_quarter_second_of_silence_stops_the_robot():
    cell = running()
    assert cell.run(0.2, None) == 1.0
    assert cell.run(0.1, None) == 0.0


def test_an_expected_contact_does_not_slow_the_robot_but_a_harder_one_stops_it():
    cell = running()
    assert cell.run(1, "expected_contact") == 1.0
    assert cell.run(0, "expected_contact,effort_limit") == 0.0


@pytest.mark.parametrize("word", SLOW_WORDS)
def test_a_cold_start_runs_slowly_and_then_reaches_full_speed(word):
    cell = Cell(resume="automatic", slow_scale=0.1)
    assert cell.run(2, "no_data") == 0.0
    assert cell.run(60, word) == 0.1
    assert cell.run(2) == 1.0
    assert 1.0 > cell.run(0, word) > cell.run(0, word) > cell.run(0.3, word) == 0.1
    assert cell.triggers == 0


def test_automatic_needs_an_unbroken_second_of_clear():
    cell = running(resume="automatic")
    for _ in range(3):
        cell.run(0, "contact")
        assert cell.run(0.95) == 0.0
    assert cell.run(0.2) > 0.0
    assert cell.triggers == 1


@pytest.mark.parametrize("first", ["", "contact"])
def test_a_collision_needs_an_operator_even_after_the_estimator_restarts(first):
    cell = running(resume="automatic")
    cell.run(0, first)
    cell.run(0, "collision,past_collision")
    cell.run(5, None)
    assert cell.run(5) == 0.0
    assert cell.resume()


def test_a_restart_forgets_neither_manual_nor_a_collision():
    assert Cell().run(5) == 0.0
    cell = Cell(resume="automatic")
    assert cell.run(5, "past_collision") == 0.0
    assert cell.resume()
    assert cell.run(3, "past_collision") == 1.0
    cell.run(0, "contact,past_collision")
    assert cell.run(4, "past_collision") == 1.0


def test_triggers_are_due_once_a_stop_and_never_before_a_valid_sample():
    cell = Cell()
    for words in (None, "no_data,latched", "latched,warming_up", ""):
        cell.run(1, words)
    assert cell.triggers == 0
    cell.resume()
    for words in ("contact", "collision", "", "no_data", None, "contact"):
        cell.run(1, words)
    assert cell.triggers == 1


def test_an_alarm_triggers_although_the_guard_was_never_resumed():
    """A robot that only a trigger can stop runs on while the guard restarts."""
    cell = Cell()
    cell.run(1)
    cell.run(1, "contact")
    assert cell.triggers == 1


def test_a_guard_that_ends_stops_the_robot():
    cell = running()
    cell.guard.end(cell.now)
    assert (cell.guard.order.scale, cell.triggers) == (0.0, 1)


@pytest.mark.parametrize("words", ["contact", "collision,latched", "no_data", "", None])
def test_override_moves_slowly_and_only_while_it_is_repeated(words):
    cell = running()
    cell.run(0, "contact")
    cell.run(1, words)
    assert cell.run(5, words, override=True) == 0.25
    assert cell.run(0.55, words) == 0.0
    assert cell.triggers == 2
    assert cell.run(1, words, override=True) == 0.25
    cell.guard.hear_override(False, cell.now)
    assert cell.guard.order.scale == 0.0


@pytest.mark.parametrize("words", ["collision", "effort_limit", None])
def test_what_ends_an_override_needs_a_new_press(words):
    cell = running()
    cell.run(0, "contact")
    assert cell.run(1, "contact", override=True) == 0.25
    assert cell.run(0.3, words, override=True) == 0.0
    assert cell.run(3, "contact", override=True) == 0.0
    cell.run(1, "contact")
    assert cell.run(0, "contact", override=True) == 0.0, "a publisher at 1 Hz has not let go"
    cell.run(1.6, "contact")
    assert cell.run(1, "contact", override=True) == 0.25


def test_an_override_that_was_already_held_excuses_no_stop():
    cell = running(resume="automatic")
    assert cell.run(1, override=True) == 1.0
    assert cell.run(1, "contact", override=True) == 0.0
    cell.guard.hear_override(False, cell.now)
    assert cell.run(5, override=True) == 0.25
    assert cell.run(4) == 1.0


def test_a_robot_that_does_not_slow_down_is_stopped():
    cell = running(slow_speed_limit=0.3)
    assert cell.run(5, speed=1.2) == 1.0
    assert cell.run(0.4, "unfamiliar", speed=1.2) == 0.25
    assert cell.run(5, "unfamiliar", speed=0.29) == 0.25
    for _ in range(2):
        cell.run(0.1, "unfamiliar", speed=0.0)
        cell.run(0.4, "unfamiliar", speed=1.2)
    assert cell.guard.order.causes == ("too_fast",)
    cell.run(1, speed=0.0)
    assert cell.run(1, override=True, speed=0.2) == 0.25
    assert cell.run(1, override=True, speed=1.2) == 0.0


def test_a_speed_that_is_no_longer_known_stops_nothing():
    cell = running(slow_speed_limit=0.3)
    cell.run(0, speed=1.2)
    assert cell.run(5, "warming_up") == 0.25


def test_shadow_ends_each_stop_by_itself_so_that_the_next_is_seen():
    cell = running(shadow=True)
    cell.run(0, "collision,past_collision")
    assert cell.guard.order.causes == ("collision",)
    cell.run(1.1, "past_collision")
    assert cell.guard.order.causes == ()


def test_shadow_switched_on_lets_a_stopped_robot_go_by_the_ramp_and_off_stops_it():
    cell = running()
    cell.run(0, "contact")
    cell.guard.settings["shadow"] = True
    assert 0.0 < cell.run(0.5, "contact") < 0.3
    assert cell.run(2, "contact", speed=1.0) == 1.0
    assert cell.guard.order.causes == ("contact",), "a robot that moves in shadow is no failed stop"
    cell.guard.settings["shadow"] = False
    assert cell.run(0, "contact") == 0.0
    assert cell.run(5, speed=0.0) == 0.0


@pytest.mark.parametrize("resume", ["manual", "automatic"])
def test_a_warm_up_that_nothing_slows_waits_for_an_operator_each_time(resume):
    cell = Cell(scalable=False, resume=resume)
    cell.run(1, "no_data")
    assert not cell.guard.allow_warm_up(cell.now), "there is no warm-up yet"
    assert cell.run(5, "warming_up") == 0.0
    assert not cell.resume()
    assert cell.guard.allow_warm_up(cell.now)
    assert cell.run(5, "warming_up") == 0.25
    assert cell.run(5) == 1.0
    assert cell.run(0.3, "warming_up") > 0.0, "as when a warm model's filters restart"
    assert cell.run(0.3, "warming_up") == 0.0
    assert cell.guard.order.causes == ("warm_up_not_allowed",)


def test_allowing_a_warm_up_neither_ends_an_alarms_stop_nor_outlives_the_estimator():
    cell = running(scalable=False)
    cell.run(1, "contact")
    cell.run(1, "warming_up")
    assert cell.guard.allow_warm_up(cell.now)
    assert cell.run(1, "warming_up") == 0.0
    assert cell.resume()
    cell.run(1, None)
    cell.run(1, "warming_up")
    assert not cell.resume()


def test_a_speed_limit_lets_a_warm_up_run_where_nothing_takes_the_scale():
    assert running(scalable=False, slow_speed_limit=0.3).run(5, "warming_up", speed=0.2) == 0.25


def test_a_tool_change_needs_no_override():
    cell = running(resume="automatic")
    assert cell.run(2, "contact", speed=0.0) == 0.0
    assert cell.run(3, "warming_up", speed=0.0) == 0.25


def test_a_second_estimator_stops_the_robot_until_an_operator_has_looked():
    cell = running(resume="automatic")
    cell.guard.second_estimator = True
    assert cell.run(0) == 0.0 and not cell.resume()
    cell.guard.second_estimator = False
    assert cell.run(5) == 0.0 and cell.resume()


def test_a_stop_that_works_is_timed_and_survives_a_blip_of_speed():
    cell = running()
    cell.run(1, speed=0.8)
    cell.run(0.8, "contact", speed=0.8)
    for seconds, speed in ((2, 0.01), (0.1, 0.1), (2, 0.0)):
        cell.run(seconds, "contact", speed=speed)
    assert cell.guard.check.took_s == pytest.approx(0.8, abs=0.06)
    assert (cell.guard.order.causes, cell.triggers) == (("contact",), 1)


def test_one_still_sample_at_the_stop_leaves_the_arm_its_time_to_brake():
    cell = running()
    cell.run(1, speed=0.8)
    cell.run(0, "contact", speed=0.0)
    cell.run(0.7, "contact", speed=0.8)
    cell.run(2, "contact", speed=0.0)
    assert cell.guard.order.causes == ("contact",)


@pytest.mark.parametrize("stands_first", [False, True])
def test_an_arm_that_moves_in_a_stop_is_asked_again_and_then_deactivated(stands_first):
    cell = running(resume="automatic")
    cell.run(1, speed=0.8)
    cell.run(0.95, "contact", speed=0.0 if stands_first else 0.8)
    assert cell.triggers == 1
    cell.run(0.3, "contact", speed=0.8)
    assert (cell.triggers, cell.guard.order.deactivate) == (2, False)
    cell.run(0.5, speed=0.8)
    assert (cell.triggers, cell.guard.order.deactivate) == (3, True)
    assert not cell.resume()
    assert cell.run(5, speed=0.0) == 0.0
    assert cell.guard.order.causes == ("contact", "did_not_stop")
    assert cell.resume() and not cell.guard.order.deactivate


@pytest.mark.parametrize(("speed", "deactivated"), [(0.8, True), (0.0, False)])
def test_an_arm_that_was_moving_when_the_estimator_died_is_deactivated(speed, deactivated):
    cell = running(stop_controllers=("forward",), resume="automatic")
    cell.run(1, speed=speed)
    cell.run(5, None)
    assert (cell.guard.order.deactivate, cell.guard.order.manual) == (deactivated, deactivated)
    assert cell.triggers == 1 + 2 * deactivated


WORDS = st.frozensets(st.sampled_from([*STOP_WORDS, *SLOW_WORDS, "expected_contact"]), max_size=2)
EVENTS = st.lists(
    st.tuples(
        st.sampled_from([0.0, 0.01, 0.1, 0.2, 0.6, 1.1]),
        st.one_of(
            st.tuples(st.just("hear"), st.just(frozenset()) | WORDS),
            st.tuples(st.just("hear_override"), st.booleans()),
            st.tuples(st.just("hear_speed"), st.floats()),
            st.sampled_from([("resume",), ("tick",)]),
        ),
    ),
    min_size=15,
    max_size=40,
)
SETTINGS = st.fixed_dictionaries(
    {
        "resume": st.sampled_from(["manual", "automatic"]),
        "slow_speed_limit": st.sampled_from([0.0, 0.3]),
        "estimator_timeout_s": st.sampled_from([0.25, 5.0]),
    }
)


@pytest.mark.slow
@settings(max_examples=100)
@given(SETTINGS, EVENTS)
def test_no_order_of_events_moves_a_robot_that_should_stand_or_locks_one_up(changes, events):
    cell = Cell(**changes)
    guard, manual = cell.guard, changes["resume"] == "manual"
    words, heard_at, pressed_at = frozenset(), 0.0, 0.0
    needs_operator, had_sample, triggers_when_moving = manual, False, 0
    for wait_s, (name, *values) in events:
        before = guard.order
        cell.now += wait_s
        accepted = getattr(guard, name)(*values, cell.now)
        guard.tick(cell.now)
        if name == "hear":
            words, heard_at = values[0], cell.now
            had_sample |= "no_data" not in words
        if name == "hear_override":
            pressed_at = cell.now if values[0] else 0.0
        cause = words & set(STOP_WORDS) or cell.now - heard_at > changes["estimator_timeout_s"]
        needs_operator &= not accepted
        needs_operator |= "collision" in words or bool(manual and cause)

        order = guard.order
        assert 0.0 <= order.scale <= min(before.scale + wait_s / 2 + 1e-9, 1.0)
        if cause or needs_operator:
            assert order.scale <= (0.25 if cell.now - pressed_at <= 0.5 else 0.0)
        if words & set(SLOW_WORDS):
            assert order.scale <= max(before.scale - wait_s / 0.4 + 1e-9, 0.25)
        if "effort_limit" in words:
            assert order.state == "stopped"
        if order.state != "stopped":
            triggers_when_moving = order.triggers
        elif before.state != "stopped":
            assert order.triggers == before.triggers + had_sample
        if "did_not_stop" not in order.causes:
            assert order.triggers <= (triggers_when_moving + 1) * had_sample

    cell.run(1, speed=0.0)
    assert cell.resume()
    assert cell.run(2.1) == 1.0
