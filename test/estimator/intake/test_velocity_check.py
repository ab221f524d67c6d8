from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from support.drivers import WRONG_VELOCITIES, held, messages, taken_in, velocities

from dense_armor_ros.estimator.intake import Intake
from dense_armor_ros.recordings import open_recording
from tools.analytic_arm import stretch

RUN = stretch(9, joints=4, seed=1)


@pytest.mark.parametrize("kind", WRONG_VELOCITIES)
@pytest.mark.parametrize("from_s", [0.0, 4.2])
def test_a_wrong_velocity_is_replaced_and_warned_of_once(kind, from_s):
    wrong = np.where(RUN.during(from_s, 9)[:, None], WRONG_VELOCITIES[kind](RUN), RUN.velocity)
    intake, answers = taken_in(messages(replace(RUN, velocity=wrong)))
    error = np.abs(velocities(answers) - RUN.velocity)[2:]
    # In mid-motion, a small step passes for a jolt at first.
    assert error.max() < (0.06 if from_s == 0 else 0.45)
    assert error[-100:].max() < 0.02
    (warning,) = intake.warnings
    assert "velocity" in warning and "joint2" in warning


@pytest.mark.parametrize("rate_hz", [20, 100, 1000])
@pytest.mark.parametrize("per_radian", [1.0, np.degrees(1.0)])
def test_only_the_wrong_joint_is_derived_within_a_second_of_moving(rate_hz, per_radian):
    run = stretch(1.3, joints=4, seed=1, rate_hz=rate_hz)
    run.position *= per_radian
    run.velocity *= per_radian * np.array([1, 0, 1, 1])
    intake, answers = taken_in(messages(run))
    assert "velocity of joint2 does" in intake.warnings[0]
    assert (velocities(answers) == run.velocity).all(axis=0).tolist() == [True, False, True, True]


def test_the_verdict_outlasts_a_gap_and_a_new_recording():
    wrong = messages(replace(RUN, velocity=1.4 * RUN.velocity))
    intake, _ = taken_in(wrong[:300])
    for _ in range(2):
        _, answers = taken_in(wrong[420:430], intake)
        assert [one.restart for one in answers[:3]] == [True, True, False]
        np.testing.assert_allclose(velocities(answers)[1:], RUN.velocity[421:430], atol=0.01)
        intake.new_stretch()


def test_a_mended_driver_is_believed_again():
    run = stretch(30, joints=1, seed=1)
    run.velocity[run.time < 3] = 0.0
    intake, answers = taken_in(messages(run))
    assert intake.warnings and (velocities(answers)[-100:] == run.velocity[-100:]).all()


def lagging(run):
    return replace(run, velocity=lfilter([0.25], [1, -0.75], run.velocity, axis=0))


def noisy(run):
    noise = np.random.default_rng(0).normal(1, 0.1, run.velocity.shape)
    return replace(run, velocity=run.velocity * noise + 0.1 * (noise - 1))


def coarse(run):
    """The steps of a hobby servo."""
    position, velocity = np.round(run.position / 0.0015), np.round(run.velocity / 0.024)
    return replace(run, position=0.0015 * position, velocity=0.024 * velocity)


@pytest.mark.parametrize("flaw", [lagging, noisy, coarse, lambda run: held(run, 4)])
def test_a_poor_but_honest_velocity_is_kept(flaw):
    run = flaw(RUN)
    intake, answers = taken_in(messages(run))
    assert not intake.warnings and not intake.skipped
    assert np.mean(velocities(answers) == run.velocity) > 0.9


@pytest.mark.parametrize(
    "name",
    [
        "lwr_p2p/free_01.csv.gz",
        "baxter_pnp/free_01.csv.gz",
        "ur10_forearm/hit_01.csv.gz",
        "ur10e_programs/move_12harm.csv.gz",
        "bags/rover_arm_sim_mcap",
    ],
)
def test_real_drivers_raise_no_suspicion(real_data, name):
    intake, _ = taken_in([sample for sample, _ in open_recording(real_data / name)], Intake())
    assert intake.accepted > 400 and not intake.warnings and not intake.skipped
