"""Classes for whole events."""

import copy
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.arms import Answers, same
from support.taught import gripper, outcomes

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.estimator.parameters import resolve_parameters
from dense_armor_ros.estimator.storage.fields import Malformed
from dense_armor_ros.estimator.teaching.descriptor import describe
from dense_armor_ros.estimator.teaching.event_examples import MARKED, Example, with_room
from dense_armor_ros.estimator.teaching.event_model import fit
from dense_armor_ros.estimator.teaching.trace import Trace, TraceRecorder
from dense_armor_ros.estimator.teaching.work import finished
from dense_armor_ros.estimator.training import with_fresh_classifier
from dense_armor_ros.offline.comparison import classifiers
from dense_armor_ros.offline.training import train
from tools.teaching.__main__ import curve, events_of, under_wear
from tools.teaching.tasks import CYCLE_S, gestures, grasps, program, worn_gripper

HARMLESS = {"classes.harmless": ["grasp_ok"]}
DOWN = (0.0, 0.0, -30.0)


@pytest.mark.slow
@pytest.mark.parametrize("learner", classifiers())
def test_every_learner_names_outcomes_steadily_and_is_as_sure_as_it_is_right(learner):
    answers = Answers(gripper(classifiers()[learner]), grasps(4, seed=2, pushed=True))
    events = outcomes(answers)
    assert [one.labels[-1] for one in events] == [one.truth for one in events]
    assert np.mean([len(one.labels) - 1 for one in events]) <= 1.5
    pairs = zip(answers.all, answers.run.labels, strict=True)
    judged = [(one, truth) for one, truth in pairs if is_alarm(one.label) and truth != "free"]
    sure = np.mean([one.probabilities[one.label] for one, _ in judged])
    assert sure == pytest.approx(np.mean([one.label == truth for one, truth in judged]), abs=0.1)
    assert all(sum(one.probabilities.values()) == pytest.approx(1.0) for one in answers.all)
    ended = [one.episode.label for one in answers.all if one.episode and one.episode.end]
    assert ended == [one.truth for one in events]


@pytest.mark.slow
def test_detection_is_the_same_whatever_the_touches_are_called():
    named, plain = grasps(6, seed=1), grasps(6, seed=1)
    plain.labels = [label if label == "free" else "contact" for label in plain.labels]
    test = grasps(2, seed=2, pushed=True)
    first, second = (Answers(train([list(run)]), test) for run in (named, plain))
    assert "slip" in first.labels()
    for one, other in zip(first.all, second.all, strict=True):
        assert is_alarm(one.label) == is_alarm(other.label)
        assert one.probabilities["free"] == other.probabilities["free"]


@pytest.mark.slow
def test_a_class_does_not_hide_an_impact_and_the_latch_holds_it():
    run = program(1, seed=3)
    run.push(1.0, 2.0, DOWN, rise_s=0.2, label="grasp_ok")
    run.strike(1.6)
    answers = Answers(gripper({"decision.latch_collision": True, **HARMLESS}), run)
    assert answers.labels(1.5, 1.6) == {"grasp_ok"} and answers.labels(1.65) == {"collision"}
    assert answers.during(1.5)[0].excused and not any(one.excused for one in answers.during(1.65))


@pytest.mark.slow
def test_springing_back_is_no_impact_and_a_blow_against_the_force_is_one():
    def labels(after):
        run = program(1, seed=3)
        size = np.clip((run.time - 1.0) / 0.2, 0.0, 1.0) * (run.time < 1.7)
        run.apply(np.array(DOWN), size + after * run.during(1.7, 1.74), "grasp_ok")
        return Answers(gripper({"collision.threshold": 15}), run).labels(1.7, 1.75)

    assert labels(-0.3) == {"grasp_ok"} and "collision" in labels(-1.0)


@pytest.mark.slow
def test_a_harmless_class_is_excused_throughout_and_nothing_else_is():
    events = outcomes(Answers(gripper(HARMLESS), grasps(6, seed=2, pushed=True)))
    assert {(one.truth, one.stops) for one in events} == {
        ("grasp_ok", False),
        ("slip", True),
        ("contact", True),
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "end", "force_n", "more", "stops"),
    [
        (1.0, 1.8, DOWN, {}, False),
        (4.0, 4.8, DOWN, {}, True),
        (1.0, 1.8, (0.0, 0.0, -60.0), {}, True),
        (1.0, 1.8, (0.0, 0.0, 30.0), {}, True),
        (1.0, 1.8, (0.0, 15.0, -30.0), {}, True),
        (1.0, 4.0, DOWN, {}, True),
        (1.0, 1.8, DOWN, {"contact.expected_max_s": 0.3}, True),
        (1.0, 1.8, DOWN, {"contact.effort_limits": [0, 0, 0, 0.1, 0, 0]}, True),
    ],
    ids=["alike", "elsewhere", "harder", "reversed", "aslant", "longer", "overdue", "limit"],
)
def test_an_excuse_holds_only_near_the_examples(start, end, force_n, more, stops):
    run = program(1, seed=3)
    run.push(start, end, force_n, rise_s=0.2)
    answers = Answers(gripper(HARMLESS | more), run)
    assert outcomes(answers)[0].stops == stops
    excused = [one.excused for one in answers.during(start, end) if is_alarm(one.label)]
    assert excused == sorted(excused, reverse=True)


@pytest.mark.slow
def test_an_alarm_that_another_model_began_is_not_excused():
    run = program(1, seed=3)
    run.push(1.0, 1.8, DOWN, rise_s=0.2)
    samples, first, second = [one for one, _ in run], gripper(), gripper(HARMLESS)
    assert [first.update(one).label for one in samples[:130]][-1] != "free"
    second.take_over_from(first)
    later = [second.update(one) for one in samples[130:170]]
    assert is_alarm(later[-1].label) and not any(one.excused for one in later)


@pytest.mark.slow
def test_a_wrong_name_among_the_harmless_is_told():
    assert "'grasp-ok'" in gripper({"classes.harmless": ["grasp-ok"]}).notes[0]
    assert gripper(HARMLESS).notes == []
    with pytest.raises(InputError, match="classes of your own"):
        StateEstimator({"classes.harmless": ["contact"]})


@pytest.mark.slow
def test_late_labels_teach_classes_and_a_later_label_replaces_an_earlier_one():
    estimator, truths = with_fresh_classifier(gripper(), {}), []
    for seed in (3, 4):
        for cycle, event in enumerate(outcomes(Answers(estimator, grasps(4, seed)))):
            truths.append(event.truth)
            for label in ("mistake", event.truth):
                estimator.teach_interval(cycle * CYCLE_S + 0.8, cycle * CYCLE_S + 2.3, label)
    assert [one.label for one in estimator.examples] == truths
    Answers(estimator, program(1, seed=5))
    events = outcomes(Answers(estimator, grasps(2, seed=6)))
    assert [one.labels[-1] for one in events] == [one.truth for one in events]


@pytest.mark.slow
def test_a_learner_is_switched_between_answers_and_the_old_one_answers_meanwhile():
    choice = {"classifier.type": "knn", "knn.metric": "lego"}
    live, run = gripper({"learning.enabled": False}), grasps(4, seed=2)
    live.set_parameters(choice)
    midway = StateEstimator.from_snapshot(live.snapshot())
    twin = copy.deepcopy(live)
    for estimator in (live, midway, twin):
        events = outcomes(Answers(estimator, run))
        assert [one.labels[-1] for one in events] == [one.truth for one in events]
    switched = gripper({"learning.enabled": False, **choice})
    for name in ("classifier", "classifier/metric"):
        assert same(live.snapshot()["sections"][name], switched.snapshot()["sections"][name])
    models = (one.pipeline.teaching.kinds.lessons.model for one in (live, switched, gripper()))
    first, second, old = (one.metric.tolist() for one in models)
    assert first == second != old


def test_a_raw_model_refuses_another_learner_once_it_is_taught():
    estimator = StateEstimator({"features.type": "raw"})
    estimator.set_parameters({"classifier.type": "lvq"})
    estimator.update(next(iter(program(1, seed=1)))[0], "free")
    with pytest.raises(InputError, match="keeps no examples"):
        estimator.set_parameters({"classifier.type": "knn"})
    with pytest.raises(InputError, match="keeps no examples"):
        StateEstimator.from_snapshot(estimator.snapshot(), {"classifier.type": "knn"})


@pytest.mark.slow
def test_the_drift_wrapper_follows_a_worn_gripper():
    estimator = with_fresh_classifier(gripper(), {"drift.wrapper": True})
    right = under_wear(estimator, worn_gripper(54, seed=2, worn_from=24))
    assert all(right[14:24]) and sum(right[24:36]) <= 8
    # Three errors raise the alarm, the race takes eight events, and the fit up to three more.
    assert all(right[45:]) and len(right) == 54


@pytest.mark.slow
@pytest.mark.parametrize("field", ["lengths", "ages", "classes"])
def test_damaged_examples_are_refused(field):
    snapshot = gripper().snapshot()
    values = snapshot["sections"]["examples/events"]["values"]
    values[field] = {
        "lengths": values["lengths"] + 1,
        "ages": values["ages"][::-1],
        "classes": [f"other {name}" for name in values["classes"]],
    }[field]
    with pytest.raises(Malformed):
        StateEstimator.from_snapshot(snapshot)


def test_a_link_is_known_at_a_spot_and_in_a_direction_that_were_not_taught():
    random, ages = np.random.default_rng(0), np.arange(25) * 0.02

    def touch(loads, recording=0):
        table = np.zeros((len(ages), 3, len(loads)))
        table[:, 2] = np.outer(np.sin(0.3 + 5.5 * ages), loads) * random.uniform(0.8, 1.2)
        table[:, 2] += random.normal(0.0, 0.05, table[:, 2].shape)
        label = f"link{np.count_nonzero(loads)}"
        return Example(label, Trace(ages, table, np.ones(len(loads))), "", recording)

    taught = [(9, 1, 0, 0), (-1, 6, 0, 0), (12, -2, 8, 1.5), (1, -9, 3, -2)]
    examples = [touch(loads, n) for n, loads in enumerate(taught) for _ in range(5)]
    model = finished(fit(examples, resolve_parameters()))
    for one in map(touch, [(12, -3, 0, 0), (1, -9, 0, 0), (9, 1, 1, 1.5), (-1, 6, -1, 1.5)]):
        assert model.probabilities(one.trace)[one.label] > 0.8


@pytest.mark.slow
def test_a_learned_metric_finds_the_shape_in_time_whatever_the_link_and_the_pose():
    events = events_of(gestures(16, seed=1))
    pool, test = events[:30], events[30:]
    learned, plain = (curve(pool, test, {"knn.metric": x}, [10])[0] for x in ("oasis", "euclidean"))
    assert learned > 0.8 > plain


def test_a_common_class_makes_room_and_neither_a_rare_one_nor_a_mark_does():
    usual = Example("usual", None, "", 0)
    examples = [replace(usual, label="rare"), replace(usual, stretch=MARKED)]
    for number in range(300):
        examples = with_room([*examples, replace(usual, source=str(number))])
    assert Counter(one.label for one in examples) == {"rare": 1, "usual": 101}
    assert examples[1].marked and examples[2].source == "200"


@settings(max_examples=20)
@given(st.sampled_from([100, 250, 1000]), st.floats(0.4, 12.0), st.integers(-3, 3))
def test_a_descriptor_depends_neither_on_the_rate_nor_on_whole_turns(rate_hz, seconds, turns):
    def described(rate_hz, turns):
        recorder, level = TraceRecorder(2), np.ones(2)
        for age in np.arange(0.0, seconds, 1 / rate_hz):
            push = np.array([5.0, -2.0]) * (0.2 + np.sin(np.pi * age / seconds))
            recorder.add(age, np.full(2, 0.1 * age + turns * 2 * np.pi), level, push, level)
        return describe(recorder.trace(), level)[-1]

    assert described(rate_hz, turns) == pytest.approx(described(200, 0), abs=0.2)
