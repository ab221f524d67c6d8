"""What counts as a clamp after a near miss, on one joint that has travelled forwards."""

import numpy as np
import pytest

from dense_armor_ros.estimator.model.clamp import ClampHold
from dense_armor_ros.estimator.model.free_effort import STUCK, FreeEffort
from dense_armor_ros.estimator.model.noise import NoiseModel


@pytest.mark.parametrize(("samples_at_rest", "held"), [(3, False), (15, True)])
def test_an_excess_from_braking_has_to_last_into_the_standstill(samples_at_rest, held):
    clamp, free, noise = ClampHold(1), FreeEffort(1), NoiseModel(1)
    free.friction[:], noise.typical[:] = 1.0, 0.1
    clamp.heading[:], clamp.direction[:], clamp.left_s = 1.0, 5.0, 0.7
    effort = np.full((3, 1), 2.2)
    for stuck in [0.0] * 20 + [1.0] * samples_at_rest:
        free.filtered[STUCK] = stuck
        clamp.score(effort, free, noise, False, 0.01)
    assert clamp.holding == held
