import math

import numpy as np
import pytest

from dense_armor_ros.learners import (
    CUSUMDriftDetector,
    DriftAdaptiveClassifier,
    OnlineGaussianNB,
)
from tools.published_streams import DRIFT_AT, drift_stream
from tools.published_tables import loss_alarms


class AlarmsAt:
    def __init__(self, steps):
        self.steps, self.values, self.drift_detected = steps, [], False

    def update(self, value):
        self.drift_detected = len(self.values) in self.steps
        self.values.append(value)


class Majority:
    """Not one of ours: it votes by how often it has seen each label."""

    def __init__(self):
        self.seen = []

    def learn_one(self, x, y):
        self.seen.append(y)

    def predict_proba_one(self, x):
        return {y: self.seen.count(y) / len(self.seen) for y in self.seen}


def events(model, labels, rows=None):
    alarms, swaps = [], []
    for step, y in enumerate(labels):
        model.learn_one([0.0] if rows is None else rows[step], y)
        alarms += [step] * model.drift_detected
        swaps += [step] * model.swapped
    return alarms, swaps


def test_the_detector_gets_the_mean_of_the_latest_losses():
    model = DriftAdaptiveClassifier(Majority(), AlarmsAt([]), smooth_window=2)
    events(model, "abbcb")
    losses = np.log([2, 1, 2, 2, 2])
    assert model.detector.values == pytest.approx([math.log(2), *(losses[1:] + losses[:-1]) / 2])


def test_a_better_replacement_takes_over_after_a_window_and_the_original_is_untouched():
    original = Majority()
    model = DriftAdaptiveClassifier(original, AlarmsAt([20]), window=5)
    assert events(model, "a" * 20 + "b" * 8) == ([20], [24])
    assert (model.model.seen, model.adapting, original.seen) == (["b"] * 8, False, [])


def test_a_new_alarm_restarts_the_replacement():
    model = DriftAdaptiveClassifier(Majority(), AlarmsAt([20, 23]), window=5)
    assert events(model, "a" * 20 + "b" * 9) == ([20, 23], [27])


def test_a_replacement_that_is_only_as_good_never_takes_over():
    model = DriftAdaptiveClassifier(Majority(), AlarmsAt([3]), window=5)
    assert events(model, "a" * 200) == ([3], [])
    assert model.adapting


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["naive_bayes", "softmax"])
@pytest.mark.parametrize("seed", [0, 1, 42])
def test_the_nodes_wrapper_alarms_once_for_the_drift_and_never_without_it(kind, seed):
    (alarm,) = loss_alarms(kind, drift_stream(seed))
    assert DRIFT_AT <= alarm < DRIFT_AT + 300
    assert loss_alarms(kind, drift_stream(seed, drifts=False)) == []


def careful():
    detector = CUSUMDriftDetector(100, 10, two_sided=False, min_sigma=0.05)
    return DriftAdaptiveClassifier(
        OnlineGaussianNB(var_smoothing=0.01), detector, one_alarm_per_change=True
    )


def clean_stream(count):
    labels = np.arange(count) // 10 % 2
    return labels, labels[:, None].astype(float)


def test_bursts_of_errors_in_a_flawless_stream_raise_no_alarm():
    labels, rows = clean_stream(8000)
    for start in (2000, 3500, 3900, 7000):
        labels[start : start + 50] ^= 1
    assert events(careful(), labels, rows) == ([], [])


def test_each_of_two_changes_in_a_flawless_stream_gives_one_alarm_and_one_swap():
    labels, rows = clean_stream(6000)
    labels[2000:4000] ^= 1
    alarms, swaps = events(careful(), labels, rows)
    assert [step // 200 * 200 for step in alarms] == [2000, 4000]
    assert [step // 200 * 200 for step in swaps] == [2000, 4000]


def test_a_replacement_that_knows_one_class_is_given_up_rather_than_trusted():
    labels, rows = clean_stream(4000)
    labels[2000:], rows[2000:] = 0, 1.0
    model = careful()
    alarms, swaps = events(model, labels, rows)
    assert (len(alarms), swaps, model.adapting, model.classes) == (1, [], False, (0, 1))
