from dataclasses import replace

import pytest
from support.arms import Answers, pushed

from dense_armor_ros.estimator import InputError
from dense_armor_ros.offline.training import teach_again, train
from tools.analytic_arm import stretch

pytestmark = pytest.mark.slow

ARM = {"joints": 3, "rate_hz": 50}


@pytest.mark.parametrize("use_labels", [True, False])
def test_pushes_in_the_training_data_are_not_learned_as_free_motion(use_labels):
    estimator = train([list(pushed(80, **ARM))], use_labels=use_labels)
    score = Answers(estimator, pushed(20, seed=1, **ARM)).score()
    assert estimator.taught == use_labels
    assert score["events_detected"] == 5 and score["balanced_accuracy"] > 0.93


def test_payload_names_in_the_training_data_are_known_at_once():
    def cell(seconds, seed):
        run = stretch(seconds, seed=seed, **ARM)
        run.carry(3.0, run.time % 6 > 3, "box")
        return run

    answers = Answers(train([list(cell(100, 0))]), cell(12, 1))
    assert answers.share("free") > 0.98


def test_another_classifier_can_be_taught_on_the_same_free_motion():
    recordings = [list(pushed(40, **ARM))]
    estimator = teach_again(
        train(recordings, use_labels=False), recordings, {"classifier.type": "lvq"}
    )
    assert estimator.taught
    assert type(estimator.pipeline.teaching.classifier.learner).__name__ == "LVQClassifier"


def test_a_model_meant_to_run_frozen_is_still_trained():
    estimator = train([list(pushed(40, **ARM))], {"learning.enabled": False})
    assert estimator.taught and not estimator.parameters["learning.enabled"]


@pytest.mark.parametrize(
    ("samples", "parameters", "cause"),
    [
        (list(stretch(0.5)), {}, "too little free motion"),
        ([(replace(s, effort=[0.0] * 7), None) for s, _ in stretch(3)], {}, "exactly zero"),
        ([(s, None) for s, _ in stretch(3)], {"features.type": "raw"}, "labels alone"),
    ],
)
def test_recordings_with_nothing_to_learn_are_refused(samples, parameters, cause):
    with pytest.raises(InputError, match=cause):
        train([samples], parameters)
