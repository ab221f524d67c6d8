import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.arms import Answers, pushed, same, trained

from dense_armor_ros.estimator import InputError, JointSample, StateEstimator
from dense_armor_ros.estimator.explain.evidence import SUMMARY, features_of
from dense_armor_ros.estimator.parameters import resolve_parameters
from dense_armor_ros.estimator.teaching.contact_classifier import ContactClassifier
from dense_armor_ros.learners import OnlineGaussianNB
from tools.analytic_arm import stretch

RAW = {"features.type": "raw", "classifier.type": "naive_bayes", "decision.filter": "none"}


def test_raw_features_without_a_filter_are_exactly_the_bare_learner():
    random, estimator, bare = np.random.default_rng(0), StateEstimator(RAW), OnlineGaussianNB()
    for step in range(400):
        label = ("free", "contact", "tap")[random.integers(3)]
        x = random.normal(len(label), 1.0, 3)
        estimate = estimator.update(JointSample(step / 100, ("a", "b", "c"), x), label)
        assert estimate.label == (bare.predict_one(x) or "unknown")
        assert estimate.probabilities == bare.predict_proba_one(x)
        bare.learn_one(x, label)


def test_the_wrapper_raises_one_loss_alarm_for_one_change():
    random, estimator = np.random.default_rng(0), StateEstimator({**RAW, "drift.wrapper": True})
    estimates = []
    for step in range(4000):
        touch = step // 20 % 2
        x = random.normal(4.0 * (touch != (step >= 2500)), 1.0, 2)
        sample = JointSample(step / 100, ("a", "b"), x)
        estimates.append(estimator.update(sample, ("free", "contact")[touch]))
    (alarm,) = [estimate for estimate in estimates if estimate.drift]
    assert alarm.drift == "loss" and 25 < alarm.time < 28
    assert "adapting" in {estimate.status for estimate in estimates}
    assert estimates[-1].label == "contact"


@pytest.mark.slow
@pytest.mark.parametrize("with_free", [False, True])
def test_a_few_late_labels_lose_neither_accuracy_nor_the_collision_class(with_free):
    estimator = trained()
    Answers(estimator, pushed(14, seed=1))
    twin = StateEstimator.from_snapshot(estimator.snapshot())
    for start in (2, 6, 10):
        assert estimator.teach_interval(start, start + 1.001, "contact") == 101
        if with_free:
            estimator.teach_interval(start + 1.5, start + 3.5, "free")
    run = pushed(20, seed=2)
    run.strike(16.5)
    taught, untaught = Answers(estimator, run), Answers(twin, run)
    assert estimator.taught == with_free
    assert taught.score()["balanced_accuracy"] >= untaught.score()["balanced_accuracy"] - 0.005
    assert "collision" in taught.labels(16.5, 16.53)


@pytest.mark.slow
def test_labels_teach_touches_too_faint_for_the_rule():
    def faint(seed):
        run = stretch(30, seed=seed, stops_at=0, reach_rad=0.0)
        for start in range(2, 28, 3):
            run.push(start, start + 1.5, (0.0, 0.45, 0.0), rise_s=0.05)
        return run

    estimator = StateEstimator()
    Answers(estimator, stretch(20, stops_at=0, reach_rad=0.0))
    frozen = StateEstimator.from_snapshot(estimator.snapshot(), {"learning.enabled": False})
    Answers(estimator, faint(1), teach=True)
    assert Answers(frozen, faint(2)).score()["balanced_accuracy"] < 0.75
    assert Answers(estimator, faint(2)).score()["balanced_accuracy"] > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["softmax", "naive_bayes", "knn", "lvq"])
def test_every_classifier_learns_classes_of_the_users_own(kind):
    def run(seed):
        both = stretch(40, seed=seed, stops_at=0, reach_rad=0.0)
        for start in range(16, 38, 4):
            both.push(start, start + 1, (0.0, 30.0, 0.0), label="left")
            both.push(start + 2, start + 3, (0.0, -30.0, 0.0), label="right")
        return both

    estimator = StateEstimator({"classifier.type": kind})
    Answers(estimator, run(0), teach=True)
    answers = Answers(estimator, run(1))
    assert estimator.classes == ("free", "contact", "collision", "left", "right")
    assert answers.labels(20.3, 20.7) == {"left"}
    assert answers.labels(22.3, 22.7) == {"right"}


@pytest.mark.slow
def test_taught_impacts_stay_apart_from_pushes():
    def run(seed):
        both = pushed(24, seed=seed)
        for start in range(4, 24, 4):
            both.strike(start + 0.5)
        return both

    estimator = trained()
    Answers(estimator, run(1), teach=True)
    answers = Answers(estimator, run(2))
    assert "collision" in estimator.pipeline.teaching.classifier.learner.classes
    blows = [answers.labels(start + 0.5, start + 0.54) for start in range(4, 20, 4)]
    # A blow that looks like the start of braking is only `contact`.
    assert {"free"} not in blows and sum("collision" in blow for blow in blows) >= 3
    for start in range(4, 20, 4):
        assert answers.labels(start + 2, start + 3) <= {"free", "contact"}


@pytest.mark.slow
def test_a_rare_class_survives_an_hour_of_free_motion_in_a_windowed_learner():
    parameters = resolve_parameters({"classifier.type": "knn", "knn.metric": "euclidean"})
    classifier, random = ContactClassifier(parameters), np.random.default_rng(0)
    touch = np.r_[30.0, np.ones(SUMMARY + 1)]
    for step in range(72_000):
        rare = step < 10
        classifier.learn(
            touch * random.uniform(0.9, 1.1) / (1 if rare else 10),
            "contact" if rare else "free",
            step / 20,
            parameters,
        )
        classifier.train_step()
    assert classifier.learner.predict_one(features_of(touch)) == "contact"


@settings(max_examples=10)
@given(st.integers(0, 149), st.integers(0, 149))
def test_an_interval_taught_in_steps_is_the_same_as_labels_given_at_once(first, last):
    labelled, late = StateEstimator(RAW), StateEstimator(RAW)
    first, last = sorted((first, last))
    for number, (sample, _) in enumerate(stretch(1.5)):
        labelled.update(sample, "contact" if first <= number <= last else None)
        late.update(sample)
    counts = list(late.teach_in_steps(first / 100, last / 100, "contact"))
    assert sum(counts) == last - first + 1 and max(counts) <= 10
    assert same(
        labelled.snapshot()["sections"]["classifier"], late.snapshot()["sections"]["classifier"]
    )


def test_samples_that_fill_the_history_between_steps_are_not_taught():
    samples = [sample for sample, _ in stretch(62)]
    paused, direct = StateEstimator(RAW), StateEstimator(RAW)
    for sample in samples[:100]:
        paused.update(sample)
        direct.update(sample)
    direct.teach_interval(0, 1, "free")
    steps = paused.teach_in_steps(0, 1, "free")
    taught = next(steps)
    for sample in samples[100:]:
        paused.update(sample)
    assert taught + sum(steps) == 100
    assert same(
        direct.snapshot()["sections"]["classifier"], paused.snapshot()["sections"]["classifier"]
    )


def test_the_history_is_bounded():
    estimator = StateEstimator({**RAW, "learning.history_s": 2})
    Answers(estimator, stretch(5))
    assert estimator.teach_interval(1, 2, "contact") == 0
    assert estimator.teach_interval(4, 4.095, "contact") == 10


@pytest.mark.parametrize(
    ("start", "end", "label", "cause"),
    [
        (2, 1, "contact", "cannot start"),
        (float("nan"), 1, "contact", "cannot start"),
        (0, 1, "", "needs a label"),
        (0, 1, "a,b", "comma"),
        (0, 1, "x" * 257, "256"),
        (0, 1, "unknown", "reserved"),
    ],
)
def test_a_bad_interval_is_refused(start, end, label, cause):
    with pytest.raises(InputError, match=cause):
        StateEstimator().teach_interval(start, end, label)


def test_a_sixty_fifth_class_is_refused_and_changes_nothing():
    estimator, samples = StateEstimator(RAW), [sample for sample, _ in stretch(1)]
    for number in range(64):
        estimator.update(samples[number], f"class{number}")
    with pytest.raises(InputError, match="64 classes"):
        estimator.update(samples[64], "one more")
    assert (len(estimator.classes), estimator.intake.accepted) == (64, 64)
