from dataclasses import replace

import numpy as np
import pytest
from support.drivers import held, in_bursts, messages, taken_in, velocities

from tools.analytic_arm import stretch

RUN = stretch(6, joints=3, seed=1)
ACCELERATION = np.abs(np.diff(RUN.position, 2, axis=0)).max() * 100**2


def derived(run):
    """The velocity, and the acceleration that the detector gets from it."""
    _, answers = taken_in(messages(run, velocity=None))
    velocity, steps = velocities(answers), np.array([one.dt for one in answers])
    return velocity, np.diff(velocity, axis=0) / steps[1:, None]


def jittering(run):
    return replace(run, time=run.time + np.random.default_rng(0).uniform(0, 0.004, len(run.time)))


def with_late_stamps(run):
    return replace(run, time=run.time + 0.002 * (np.arange(len(run.time)) % 37 == 36))


def with_hiccups(run):
    return in_bursts(run, [1] * 90 + [6])


@pytest.mark.parametrize(
    ("flaw", "delay_s"),
    [
        (lambda run: run, 0.01),
        (lambda run: held(run, 2), 0.04),
        (lambda run: held(run, 4), 0.08),
        (lambda run: in_bursts(run, [2]), 0.02),
        (lambda run: in_bursts(run, [10]), 0.02),
        (lambda run: in_bursts(run, [5], spacing_s=0.0), 0.02),
        (lambda run: in_bursts(run, [3, 7, 2, 5]), 0.06),
        (jittering, 0.08),
        (with_late_stamps, 0.02),
        (with_hiccups, 0.06),
    ],
)
def test_held_values_and_bad_stamps_make_no_jolts(flaw, delay_s):
    velocity, acceleration = derived(flaw(RUN))
    assert np.abs(velocity - RUN.velocity)[100:].max() < delay_s * ACCELERATION
    # A plain difference gives 15 to 1,000 times the true acceleration.
    assert np.abs(acceleration[20:]).max() < 4 * ACCELERATION


def test_an_encoder_that_flickers_between_two_counts_is_at_rest():
    counts = np.random.default_rng(0).integers(0, 2, RUN.position.shape)
    velocity, _ = derived(replace(RUN, position=1.0 + 0.0015 * counts))
    assert np.abs(velocity[20:]).max() < 1e-4


def test_an_abrupt_stop_is_followed_within_a_few_samples():
    time = RUN.time[:, None] - 1.0
    braking_s = np.clip(time, 0.0, 0.1)
    position = np.minimum(time, 0.0) + braking_s - 5.0 * braking_s**2 + np.full(3, 2.0)
    velocity, _ = derived(replace(RUN, position=position))
    assert np.abs(velocity - (1.0 - 10.0 * braking_s))[2:].max() < 0.25
    assert np.abs(velocity[115:]).max() < 0.01


@pytest.mark.parametrize("sizes", [[4], [3, 7, 2, 5]])
def test_stamps_in_bursts_give_the_sensors_rate_and_even_steps(sizes):
    intake, answers = taken_in(messages(in_bursts(RUN, sizes)))
    assert intake.rate_hz == pytest.approx(100, rel=0.01)
    assert [one.dt for one in answers[200:]] == pytest.approx([0.01] * 400, rel=0.03)
