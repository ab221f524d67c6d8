"""Unlabelled training on a program with an error that no model of free motion can fit."""

import numpy as np
import pytest
from support.arms import Answers

from dense_armor_ros.offline.training import train
from tools.analytic_arm import stretch

SNAG_N = np.array([1.6, 1.2, -0.8])


def cycle(number, force_n):
    """The same moves each time, with a brief force in the third."""
    run = stretch(24, joints=3, seed=3, rate_hz=50)
    run.effort += np.random.default_rng(number).normal(0.0, 0.02, run.effort.shape)
    run.push(7.0, 7.1, force_n, rise_s=0.04)
    return run


def alarms(estimator, force_n):
    return Answers(estimator, cycle(99, force_n)).labels(6.9, 7.5) != {"free"}


@pytest.mark.parametrize(
    ("factors", "excused"),
    [([1] * 6, True), ([1, 0, 0] * 3, False), ([4] * 6, False)],
    ids=["faint, every cycle", "faint, now and then", "hard, every cycle"],
)
def test_only_what_is_faint_and_comes_with_most_cycles_is_excused(factors, excused):
    runs = [list(cycle(number, factor * SNAG_N)) for number, factor in enumerate(factors)]
    estimator = train(runs, use_labels=False)
    assert not alarms(estimator, 0 * SNAG_N)
    assert alarms(estimator, SNAG_N) != excused
    assert alarms(estimator, 4 * SNAG_N) and alarms(estimator, -SNAG_N)
