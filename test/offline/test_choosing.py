from dense_armor_ros.offline.choosing import Trial, best_efforts, better_than, trade_off
from dense_armor_ros.offline.scoring import Scorer


def scorer(late, false_alarms=0, lingering=0):
    """Ten events of 1 s in ten minutes at 10 Hz, each detected `late[i]` samples in, or not."""
    tally = Scorer()
    for event, delay in enumerate(late):
        for i in range(610):
            alarm = delay is not None and 100 + delay <= i < 110 + lingering
            alarm |= i == 500 and event < false_alarms
            truth = "contact" if 100 <= i < 110 else "free"
            tally.add((610 * event + i) / 10, truth, "contact" if alarm else "free")
    return tally


def trial(threshold, *kinds):
    return Trial.of({"contact.threshold": threshold}, {i: [s] for i, s in enumerate(kinds)})


CURRENT = trial(8, scorer([3] * 10))


def test_the_soonest_that_surely_meets_the_goal_wins():
    sooner, soonest = trial(7, scorer([2] * 10)), trial(6, scorer([1] * 10, 2))
    # Seven in ten minutes is under one a minute, but its 95% bound is 1.3.
    lucky = trial(5, scorer([0] * 10, 7))
    assert better_than(CURRENT, [sooner, lucky, soonest], 1.0) == [soonest, sooner]


def test_a_gain_on_one_event_is_not_clear():
    assert better_than(CURRENT, [trial(7, scorer([0] + [3] * 9))], 1.0) == []


def test_speed_does_not_pay_for_a_missed_event():
    assert better_than(CURRENT, [trial(7, scorer([None] + [0] * 9))], 1.0) == []


def test_alarms_that_linger_are_no_way_to_avoid_false_ones():
    assert better_than(CURRENT, [trial(7, scorer([0] * 10, lingering=100))], 1.0) == []


def test_every_kind_of_model_must_meet_the_goal():
    current = trial(8, scorer([3] * 10), scorer([3] * 10))
    assert better_than(current, [trial(7, scorer([0] * 10), scorer([0] * 10, 9))], 1.0) == []


def test_a_missed_goal_is_met_at_the_least_cost_and_never_by_going_blind():
    current = trial(8, scorer([0] * 10, 9))
    slow, missing = trial(12, scorer([4] * 10, 3)), trial(10, scorer([None] + [1] * 9))
    blind = trial(40, scorer([None] * 10))
    assert better_than(current, [blind, missing, slow], 0.35) == [slow, missing]


def test_a_miss_within_chance_is_mended_only_for_free():
    # At 0.5 a minute, seven or more in ten minutes happen 24% of the time.
    current = trial(8, scorer([1] * 10, 7))
    slower, as_fast = trial(12, scorer([2] * 10)), trial(9, scorer([1] * 10, 4))
    assert better_than(current, [slower, as_fast], 0.5) == [as_fast]


def test_the_best_effort_removes_most_false_alarms_for_the_events_that_it_loses():
    current = trial(8, scorer([0] * 10, 10))
    mild, firm = trial(9, scorer([1] * 10, 8)), trial(12, scorer([None] + [2] * 9, 4))
    wasteful, dull = (
        trial(14, scorer([None] * 2 + [2] * 8, 7)),
        trial(30, scorer([None] * 6 + [3] * 4)),
    )
    trials = [dull, wasteful, current, mild, firm]
    assert best_efforts(current, trials) == [firm, mild]
    assert trade_off(current, trials) == [mild, firm, dull]


def test_an_event_inside_a_false_alarm_earns_a_setting_nothing():
    jumpy = Scorer()
    for i in range(20):
        jumpy.add(i / 10, "contact" if i >= 10 else "free", "contact")
    assert trial(4, jumpy).detected == 0 and trial(4, jumpy).delays == [1.0]
