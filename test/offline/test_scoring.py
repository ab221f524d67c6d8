"""Cases worked out by hand. One letter is one sample, and samples are 0.1 s apart."""

import json
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dense_armor_ros.offline.answers import share_of
from dense_armor_ros.offline.scoring import Scorer, summarise

LABELS = {".": "free", "c": "contact", "x": "collision", "?": "unknown", "-": "unknown", " ": None}


def tally(truth, estimated, times=None):
    scorer = Scorer()
    times = times or [i / 10 for i in range(len(truth))]
    for time, true, letter in zip(times, truth, estimated, strict=True):
        scorer.add(time, LABELS[true], LABELS[letter], "no_data" if letter == "-" else "ok")
    return scorer


def score(truth, estimated, times=None):
    return summarise([tally(truth, estimated, times)])


def test_a_late_hit_a_miss_and_a_false_alarm():
    scores = score(
        "..cccc..........xx..",
        "....ccc...cc........",
    )
    assert (scores["events"], scores["events_detected"]) == (2, 1)
    assert scores["median_delay_ms"] == 200
    assert scores["false_alarms_per_min"] == pytest.approx(60 / 1.4)
    assert scores["false_alarm_share"] == pytest.approx(3 / 14)
    assert scores["balanced_accuracy"] == pytest.approx((11 / 14 + 2 / 6) / 2)
    assert scores["accuracy"] == pytest.approx(13 / 20)
    assert scores["confusion"] == {
        "free": {"free": 11, "contact": 3},
        "contact": {"free": 2, "contact": 2},
        "collision": {"free": 2},
    }


@pytest.mark.parametrize("origin", [0.0, 1.7e9])
@pytest.mark.parametrize(
    ("estimated", "detected", "false"),
    [
        ("c..........", 0, 1),
        (".c.........", 0, 0),
        ("........c..", 1, 0),
        (".........c.", 0, 1),
    ],
)
def test_the_margin_is_three_tenths_of_a_second_inclusive(origin, estimated, detected, false):
    scores = score("....cc.....", estimated, [origin + i / 10 for i in range(11)])
    assert (scores["events_detected"], scores["false_alarms"]) == (detected, false)


def test_events_at_either_end_count():
    scores = score("cc......cc", "c........c")
    assert (scores["events"], scores["events_detected"]) == (2, 2)
    delays = [scores[f"{name}_delay_ms"] for name in ("median", "p95", "max")]
    assert delays == [50, 95, 100]


def test_without_events_delay_and_balanced_accuracy_are_undefined():
    scores = score("......", "..c.??")
    assert (scores["events"], scores["false_alarms"]) == (0, 1)
    assert scores["median_delay_ms"] is scores["balanced_accuracy"] is None
    assert scores["unknown_share"] == pytest.approx(1 / 3)


def test_without_free_time_the_false_alarm_rate_is_undefined():
    scores = score("ccxx", ".ccc")
    assert (scores["events"], scores["events_detected"]) == (1, 1)
    assert scores["false_alarms_per_min"] is scores["false_alarm_share"] is None
    assert (scores["touch_recall"], scores["accuracy"]) == (0.75, 0.25)


def test_one_endless_alarm_shows_in_the_share_and_not_in_the_rate():
    scores = score("......cc......", "cccccccccccccc")
    assert (scores["false_alarms"], scores["false_alarm_share"]) == (0, 1.0)
    assert (scores["events_detected"], scores["events_masked"]) == (0, 1)
    assert scores["max_delay_ms"] is None
    assert (scores["clear_share"], scores["balanced_accuracy"]) == (0, 0.5)


def test_a_touch_inside_an_older_false_alarm_is_masked_and_not_detected():
    scores = score(
        ".....cc.........cccc",
        ".cccccc...........cc",
    )
    assert (scores["events_detected"], scores["events_masked"]) == (1, 1)
    assert scores["median_delay_ms"] == 200


@pytest.mark.parametrize(
    ("truth", "estimated", "masked"),
    [
        (".....cc", "..ccccc", 0),  # the label starts late
        ("      c", "ccccccc", 0),  # nobody knows when the touch began
        ("c......c", "cccccccc", 0),  # the alarm stays within the margins of both
        ("c.......c", "ccccccccc", 1),
        ("....c.c", "ccccccc", 2),
        (".....cc", "ccccc.c", 0),
    ],
)
def test_only_an_alarm_that_is_already_false_masks(truth, estimated, masked):
    assert score(truth, estimated)["events_masked"] == masked


def test_free_time_is_clear_only_when_called_free_with_the_status_ok():
    scorer = Scorer()
    answers = [("free", "ok"), ("free", "unfamiliar"), ("contact", "ok"), ("unknown", "no_data")]
    for second, (label, status) in enumerate(answers):
        scorer.add(second, "free", label, status)
    scores = summarise([scorer])
    assert (scores["clear_share"], scores["false_alarms_per_hour"]) == (0.25, 900)


def test_unknown_is_wrong_and_no_data_is_left_out_and_counted():
    scores = score("......cccc", "--?...?cc-")
    assert scores["balanced_accuracy"] == pytest.approx((3 / 4 + 2 / 3) / 2)
    assert scores["no_data_samples"] == 3
    assert scores["unknown_share"] == pytest.approx(3 / 6)


def test_an_event_during_no_data_is_missed():
    scores = score("..cc....", ".----...")
    assert (scores["events"], scores["events_detected"]) == (1, 0)


def test_an_alarm_on_unlabelled_samples_is_not_false():
    scores = score("..    ..", "...cc...")
    assert (scores["alarms"], scores["false_alarms"], scores["labelled_samples"]) == (1, 0, 4)
    assert scores["free_minutes"] == pytest.approx(0.4 / 60)


def test_five_clean_minutes_bound_the_rate_at_three_in_five_minutes():
    scores = score("." * 3000, "." * 3000)
    assert scores["false_alarms_per_min_upper95"] == pytest.approx(-math.log(0.05) / 5)


@pytest.mark.parametrize("restart", [500.0, -500.0, 1.7e9])
def test_a_jump_of_the_clock_is_not_observed_time(restart):
    times = [0, 0.1, 0.2, restart, restart + 0.1, restart + 0.2]
    assert score("......", "......", times)["duration_s"] == pytest.approx(0.6, abs=1e-5)


def test_an_alarm_in_the_next_recording_does_not_detect_an_event():
    scores = summarise([tally("...c", "...."), tally("....", "c...")])
    assert (scores["events_detected"], scores["false_alarms"]) == (0, 1)


def test_log_loss_is_the_mean_surprise_and_finite_for_an_unseen_class():
    scorer = Scorer()
    scorer.add(0.0, "free", "free", "ok", {"free": 0.5, "contact": 0.5})
    scorer.add(0.1, "contact", "free", "ok", {"free": 0.75, "contact": 0.25})
    assert summarise([scorer])["log_loss"] == pytest.approx(1.5 * math.log(2))
    scorer.add(0.2, "wipe", "free", "ok", {"free": 1.0})
    assert summarise([scorer])["log_loss"] == pytest.approx(math.log(8e15) / 3)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.sampled_from("....cx"), st.sampled_from("....c?")), max_size=60))
def test_counts_agree_with_the_definitions_applied_to_the_whole_text(pairs):
    truth, estimated = ("".join(pair[side] for pair in pairs) for side in (0, 1))
    events = [match.span() for match in re.finditer("[cx]+", truth)]
    alarms = [match.span() for match in re.finditer("c+", estimated)]
    scores = score(truth, estimated)
    assert scores["events"] == len(events)
    in_alarm = sum("c" in estimated[a : b + 3] for a, b in events)
    assert scores["events_detected"] == in_alarm - scores["events_masked"]
    assert scores["false_alarms"] == sum(
        set(truth[max(a - 3, 0) : b + 3]) == {"."} for a, b in alarms
    )
    false = {i for i in range(len(truth)) if set(truth[max(i - 3, 0) : i + 4]) == {"."}}
    assert scores["events_masked"] == sum(
        a <= start < b and not false.isdisjoint(range(a, start))
        for start, _ in events
        for a, b in alarms
    )
    json.dumps(scores, allow_nan=False)


def test_a_true_label_matches_an_estimate_in_another_normalisation():
    scorer = Scorer()
    scorer.add(0.0, "pousse\u0301", "pouss\u00e9", probabilities={"pouss\u00e9": 0.5})
    assert list(scorer.samples) == [("pouss\u00e9", "pouss\u00e9", "ok")]
    assert scorer.loss == pytest.approx(math.log(2))


steps = st.sampled_from([0.1, 0.1, 0.1, 0.03, 0.0, -0.2, 5.0, -9.0, 1e6])
runs = st.tuples(st.sampled_from("..cx "), st.sampled_from("..cx?-"), st.lists(steps, max_size=9))


@given(st.lists(runs, max_size=12), st.integers(1, 40))
def test_scoring_in_blocks_equals_sample_by_sample(stream, size):
    rows, time = [], 1.7e9
    for true, letter, own_steps in stream:
        for step in own_steps:
            time += step
            status, share = "no_data" if letter == "-" else "ok", time % 1
            rows.append((time, LABELS[true], LABELS[letter], status, {"free": share}))
    single, blocked = Scorer(), Scorer()
    for row in rows:
        single.add(*row)
    for start in range(0, len(rows), size):
        *columns, probabilities = zip(*rows[start : start + size], strict=True)
        blocked.add_many(*columns, list(map(share_of, columns[1], probabilities)))
    assert (blocked.events, blocked.alarms) == (single.events, single.alarms)
    assert summarise([blocked]) == summarise([single])


@pytest.mark.parametrize(
    ("said", "given"),
    [
        ("..ccssss....", "slip"),
        ("..ssggg.....", "grasp_ok"),
        ("..ccsss.c...", "slip"),
        ("..xccc......", "collision"),
        (".......ss...", "slip"),
        ("..........ss", "free"),
    ],
)
def test_an_event_is_given_the_last_label_of_its_alarm(said, given):
    names = {".": "free", "c": "contact", "x": "collision", "s": "slip", "g": "grasp_ok"}
    scorer = Scorer()
    for step, (truth, label) in enumerate(zip(".sssss......", said, strict=True)):
        scorer.add(step / 10, names[truth], names[label])
    scores = summarise([scorer])
    assert scores["event_confusion"] == {"slip": {given: 1}}
    assert scores["event_accuracy"] == (given == "slip")
