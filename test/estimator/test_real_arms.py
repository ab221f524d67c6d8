from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("mujoco")
pytest.importorskip("pinocchio")

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.replay import replay
from dense_armor_ros.offline.scoring import summarise
from dense_armor_ros.offline.training import train
from dense_armor_ros.recordings import open_recording
from tools.accuracy import row_named, trained
from tools.accuracy.real import read_run

pytestmark = pytest.mark.slow


class Played:
    def __init__(self, estimator, *runs):
        answers = []
        scorers = [replay(estimator, run, "", on_estimate=answers.append).scorer for run in runs]
        self.scores = summarise(scorers)
        self.estimates = [answer for answer in answers if not answer.ignored]
        self.drifts = [answer.time for answer in self.estimates if answer.drift == "dynamics"]

    def free_share(self, start=-np.inf, end=np.inf):
        return np.mean([e.label == "free" for e in self.estimates if start <= e.time < end])


def played(name, folder):
    row = row_named(name, data=folder)
    return Played(trained(row), *row.tests().values())


@pytest.mark.parametrize("name", ["doosan_current", "doosan_current/no_labels"])
def test_pushes_on_a_moving_arm_are_found_from_motor_current(name, real_data):
    result = played(name, real_data)
    assert result.scores["balanced_accuracy"] >= 0.94
    assert result.scores["events_detected"] >= 64
    assert result.scores["false_alarms_per_min"] <= 0.5
    assert result.scores["median_delay_ms"] <= 60
    assert not result.drifts


def test_knocks_on_a_compliant_arm_are_found(real_data):
    scores = played("knocked/baxter_pnp", real_data).scores
    assert scores["events_detected"] >= 0.7 * scores["events"] and scores["false_alarms"] == 0


def test_faint_touches_in_unlabelled_training_do_not_widen_the_noise(real_data):
    scores = played("doosan_sweep/no_labels", real_data).scores
    assert scores["events_detected"] >= 185 and scores["false_alarms"] <= 2


def test_a_controllers_own_stops_are_no_touch(real_data):
    scores = played("ur10e_programs", real_data).scores
    assert (scores["events_detected"], scores["false_alarms"]) == (4, 0)


def test_a_cold_start_without_labels_finds_them_too(real_data):
    estimator, paths = StateEstimator(), sorted(real_data.glob("doosan_current/run?.*"))
    first, second, third = (Played(estimator, open_recording(path)) for path in paths)
    assert max(e.time for e in first.estimates if e.status == "warming_up") < 120
    assert third.scores["balanced_accuracy"] >= 0.93
    assert third.scores["false_alarms_per_min"] <= 1
    assert not any(result.drifts for result in (first, second, third))


def test_a_real_payload_is_announced_and_learned_without_going_blind(real_data):
    *training, empty, run = map(read_run, sorted(real_data.glob("ur10e_payload/*")))
    estimator, push_s = train(training), (45.0, 45.7)
    result = Played(estimator, empty)
    assert not result.drifts and result.free_share() >= 0.98

    loaded = Played(StateEstimator.from_snapshot(estimator.snapshot()), run)
    (alarm,) = loaded.drifts
    assert alarm <= 15 and loaded.free_share(30) >= 0.9

    effort, pushing = run.effort.copy(), (run.time >= push_s[0]) & (run.time < push_s[1])
    effort[pushing, run.joints.index("shoulder_lift_joint")] += 4.0
    assert Played(estimator, replace(run, effort=effort)).free_share(*push_s) < 0.2


def test_touches_on_an_arm_at_rest_are_found(real_data):
    scores = played("franka_touch", real_data).scores
    assert scores["balanced_accuracy"] >= 0.9 and scores["events_detected"] == 46


def test_pushes_are_found_in_external_torque(real_data):
    scores = played("doosan_torque", real_data).scores
    assert scores["events_detected"] == 18 and scores["false_alarms_per_min"] < 1


@pytest.mark.parametrize("name", ["ur3_hw_ros2", "panda_ros2", "panda_clock_offset", "hebi"])
def test_a_short_bag_is_free_to_the_model_trained_on_it(name, real_data):
    bag = list(open_recording(real_data / "bags" / name))
    assert Played(train([bag]), bag).free_share() >= 0.9
