import numpy as np
import pytest
from support.arms import Answers, pushed, trained

from dense_armor_ros.estimator import StateEstimator
from tools.analytic_arm import stretch


@pytest.mark.slow
@pytest.mark.parametrize(("joints", "rate_hz"), [(7, 100), (6, 30), (2, 50), (1, 50), (14, 50)])
def test_any_arm_is_learned_from_cold_while_it_is_being_pushed(joints, rate_hz):
    answers = Answers(StateEstimator(), pushed(150, every=6, joints=joints, rate_hz=rate_hz))
    assert answers.statuses(0, 55) == {"warming_up"}
    assert answers.labels(0, 55) == {"unknown"}
    assert "warming_up" not in answers.statuses(70)
    score = answers.score(100)
    assert score["events_detected"] >= score["events"] - 1
    # A model this young may err by enough to prolong one alarm for some seconds.
    assert score["false_alarm_share"] < 0.15
    assert not answers.alarms("dynamics")


@pytest.mark.slow
def test_an_arm_at_one_kilohertz_is_learned():
    run = pushed(26, first=20, every=3, joints=2, rate_hz=1000, pause_s=0.1)
    score = Answers(StateEstimator({"learning.warm_up_s": 18}), run).score(19)
    assert score["events_detected"] == score["events"] == 2
    assert score["false_alarm_share"] < 0.05


def test_a_stream_that_starts_while_the_arm_accelerates_is_free():
    samples = [sample for sample, _ in stretch(9, seed=100)]
    for first in (50, 200, 350, 500, 650):
        estimator = trained()
        assert {estimator.update(sample).label for sample in samples[first : first + 30]} == {
            "free"
        }


@pytest.mark.slow
def test_positions_in_degrees_and_efforts_in_other_units_give_the_same_answers():
    plain, other = (pushed(90, first=70, joints=4, rate_hz=50) for _ in range(2))
    other.position, other.velocity = np.degrees(other.position), np.degrees(other.velocity)
    other.effort *= 1000
    first, second = (Answers(StateEstimator(), run).during(68) for run in (plain, other))
    assert {estimate.label for estimate in second} == {"free", "contact"}
    assert np.mean([a.label == b.label for a, b in zip(first, second, strict=True)]) > 0.98


@pytest.mark.slow
def test_an_arm_that_never_moves_leaves_warm_up_and_feels_a_push():
    answers = Answers(StateEstimator(), pushed(30, first=20, stops_at=0))
    assert answers.statuses(17, 20) == answers.statuses(20.3, 20.8) == {"ok"}
    assert answers.labels(17, 20) == {"free"}
    assert answers.labels(20.3, 20.8) == {"contact"}


@pytest.mark.slow
def test_an_arm_known_only_at_rest_warms_up_again_when_it_moves_off():
    run, rest = stretch(10, seed=3), stretch(20, seed=3, stops_at=0)
    estimator = StateEstimator()
    assert Answers(estimator, rest).statuses(17) == {"ok"}
    assert Answers(estimator, run).statuses(1.5) == {"warming_up"}


@pytest.mark.slow
def test_motion_beyond_the_learned_range_is_unfamiliar_rather_than_an_alarm():
    estimator = StateEstimator({"learning.warm_up_s": 30})
    narrow = Answers(estimator, stretch(40, reach_rad=0.2, rate_hz=50))
    estimator.set_parameters({"learning.enabled": False})
    wide = Answers(estimator, stretch(20, seed=1, rate_hz=50))
    assert np.mean([estimate.status == "unfamiliar" for estimate in wide.all]) > 0.9
    assert wide.share("free") > 0.97
    assert len(wide.alarms("novelty")) == 1
    assert np.median([e.novelty for e in narrow.during(35)]) < 1 < wide.all[-1].novelty
    assert wide.all[-1].prototype >= 0
    assert (wide.all[-1].alarm_level > narrow.all[-1].alarm_level).all()
    assert not estimator.clear_to_move


def test_external_torque_needs_no_positions():
    run = pushed(25, first=20, stops_at=0)
    run.effort -= stretch(25, stops_at=0).effort.mean(axis=0)
    run.position[:] = run.velocity[:] = 0.0
    answers = Answers(StateEstimator({"features.type": "external"}), run)
    assert answers.labels(17, 20) == {"free"}
    assert answers.labels(20.3, 20.8) == {"contact"}
