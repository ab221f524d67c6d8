from dataclasses import replace

import numpy as np
import pytest
from support.drivers import causes, held, messages, taken_in, velocities

from tools.analytic_arm import stretch

RUN = stretch(4, joints=4, seed=1)


@pytest.mark.parametrize("per_radian", [1.0, np.degrees(1.0)])
@pytest.mark.parametrize("rows", [[130], [275], [130, 131, 132], list(range(130, 150))])
@pytest.mark.parametrize("leap", [lambda q: 0 * q, lambda q: q + [0, 0.3, 0, 0], lambda q: 900 * q])
def test_a_leap_is_skipped_and_leaves_the_derived_velocity_alone(leap, rows, per_radian):
    position = RUN.position.copy()
    position[rows] = leap(position[rows])
    _, answers = taken_in(messages(replace(RUN, position=position * per_radian), velocity=None))
    assert np.flatnonzero(causes(answers) == "leap").tolist() == rows
    assert "position of joint" in answers[rows[0]].message
    after = rows[-1] + 2
    np.testing.assert_allclose(
        velocities(answers[after:]) / per_radian, RUN.velocity[after:], atol=0.1
    )


def test_a_lasting_leap_is_believed_with_a_restart():
    position = RUN.position + RUN.during(1, 4)[:, None] * [0, 0, 1.5, 0]
    intake, answers = taken_in(messages(replace(RUN, position=position)))
    skipped = np.flatnonzero(causes(answers) == "leap")
    assert skipped[0] == 100 and 25 < len(skipped) < 35
    assert answers[skipped[-1] + 1].restart and not intake.warnings


@pytest.mark.parametrize(("rate_hz", "lost"), [(1000, 80), (100, 30), (20, 3)])
def test_fast_motion_across_lost_samples_is_no_leap(rate_hz, lost):
    samples = messages(stretch(2.5, joints=4, seed=1, rate_hz=rate_hz, reach_rad=4.0))
    del samples[rate_hz : rate_hz + lost]
    assert not taken_in(samples)[0].skipped


def test_a_slow_sensor_on_a_fast_arm_does_not_leap():
    run = held(stretch(6, joints=4, seed=1, reach_rad=3.0), 10)
    assert not taken_in(messages(run)[100:])[0].skipped
