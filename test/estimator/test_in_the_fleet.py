"""Faults that only a simulated arm of the fleet shows."""

from importlib.metadata import distributions

import pytest

pytest.importorskip("mujoco")
pytest.importorskip("pinocchio")

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.urdf import joint_fits
from dense_armor_ros.offline.replay import replay
from dense_armor_ros.offline.scoring import summarise
from dense_armor_ros.offline.training import train
from tools.simulation.fleet import ARMS, Build, Trial, simulate, urdf_text, varied

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not list(distributions(name="example-robot-data")), reason="needs example-robot-data"
    ),
]


def test_a_joint_that_turns_one_way_with_a_part_may_hold_its_friction_either_way():
    """A push leaves a stuck gear loaded against the only way that its model saw it slide."""
    build = Build(varied(ARMS["ur5"], 104), 104)
    estimator = train([simulate(Trial(build, "program", 1, minutes=3))])
    assert not estimator.pipeline.arm.bank.model.data.noise.reversed.all()
    run = simulate(Trial(build, "program", 3, minutes=2, touch_every_s=4.0))
    scores = summarise([replay(estimator, run, "").scorer])
    assert scores["false_alarms"] == 0
    assert scores["events_detected"] >= 0.7 * scores["events"]


@pytest.mark.parametrize(("arm", "unit"), [("panda", 100), ("z1", 208)])
def test_a_program_that_repeats_its_errors_gives_gains_that_are_right_or_unknown(
    arm, unit, tmp_path
):
    build = Build(varied(ARMS[arm], unit), unit)
    (path := tmp_path / "arm.urdf").write_text(urdf_text(build))
    estimator = train([simulate(Trial(build, "program", minutes=2))], {"urdf.path": path}, False)
    known = [fit for fit in joint_fits(estimator.urdf) if fit.gain]
    assert len(known) >= 2
    assert all(abs(fit.gain - 1.0) < 2.5 * fit.gain_std for fit in known)


def test_a_cold_start_learns_the_part_of_a_program_that_its_first_fit_missed():
    run = simulate(Trial(Build(varied(ARMS["ur5"], 104), 104), "program", minutes=2))
    scores = summarise([replay(StateEstimator(), run, "").scorer])
    assert scores["false_alarms"] == 0 and scores["clear_share"] > 0.2


def test_the_first_fit_of_a_second_payload_leaves_the_dead_band_finite():
    """It meets the other model's inertial effort before all of its joints have a noise scale."""
    estimator = StateEstimator()
    estimator.set_urdf(urdf_text(build := Build(varied(ARMS["z1"], 108), 108)))
    run = simulate(Trial(build, "program", minutes=0.3))
    levels = [estimator.update(sample).alarm_level for sample, _ in run]
    assert max(level.max() for level in levels if level is not None) < 100.0
