"""What widens the dead band and the scale beyond the noise that was fitted."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.arms import Answers, trained

from dense_armor_ros.estimator.model.noise import NoiseModel, assumed_friction
from tools.analytic_arm import stretch

sizes = arrays(float, 4, elements=st.floats(0.01, 100))


@given(sizes, sizes, st.integers(1, 3), sizes)
def test_assumed_friction_is_at_least_what_was_found_and_follows_each_joints_unit(
    friction, sensor, known, unit
):
    def assumed(factor):
        noise = NoiseModel(4)
        noise.slid[:], noise.reversed[:known], noise.sensor[:] = True, True, sensor * factor
        return assumed_friction(noise, friction * factor) / factor

    assert (assumed(1.0) >= friction).all()
    assert np.isclose(assumed(1.0)[:known], friction[:known]).any()
    np.testing.assert_allclose(assumed(unit), assumed(1.0), rtol=1e-9, atol=1e-6)


def test_the_scale_of_sliding_joints_is_wider_far_from_the_codebook():
    def widening(novelty):
        estimator = trained({"learning.enabled": False})
        Answers(estimator, stretch(4.5, seed=100))
        arm = estimator.pipeline.arm
        free, arm.novelty.novelty = arm.generator.free_effort, novelty
        free.update(arm.motion, arm.bank.model, arm.novelty)
        return np.mean(free.scale[0] / free.noise[0])

    assert 1.2 * widening(0.0) < widening(1.0) == widening(5.0) < 1.8
