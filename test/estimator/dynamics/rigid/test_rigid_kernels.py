"""Each kernel of the rigid-body model against its NumPy reference."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator.dynamics.rigid.sensitivity import smallest_alarming_force
from dense_armor_ros.estimator.dynamics.rigid.terms import fill_terms, sum_terms, variance_of_terms
from dense_armor_ros.estimator.dynamics.rigid.weighing import accumulate, solve_part
from dense_armor_ros.estimator.dynamics.rigid.wrench import solve_wrenches


def arguments(seed):
    """For each kernel, on an arm of random size. Some joints and terms take no part."""
    random = np.random.default_rng(seed)
    joints, samples, bodies = random.integers(1, 9, 3).tolist()
    columns, width = 10 * bodies, 10 * bodies + 20

    def signed(*shape):
        return random.normal(size=shape)

    def positive(*shape):
        return random.uniform(0.05, 2.0, shape)

    def square(*shape):
        root = signed(*shape, shape[-1])
        return root @ root.swapaxes(-1, -2)

    scale = signed(joints) * (random.random(joints) < 0.8)
    terms = signed(joints, 1, width) * (
        np.arange(width) >= random.integers(columns, size=(joints, 1, 1))
    )
    weights, held = signed(joints, width), signed(4)
    return {
        fill_terms: (
            *(signed(joints, samples, width), signed(joints, samples)),
            *(signed(joints, samples, columns), signed(samples, 15, joints), signed(samples)),
            *(signed(2, joints, columns), 10 * int(random.integers(bodies))),
        ),
        sum_terms: (
            *(signed(6, joints), signed(joints, 4), terms, positive(joints, 1)),
            *(signed(joints, columns), weights, scale, held),
        ),
        variance_of_terms: (
            *(signed(joints), terms, weights, square(joints, width), scale, held),
            *positive(3).tolist(),
        ),
        solve_wrenches: (
            *(signed(samples, 6, joints), 30 * positive(samples, 6), signed(joints)),
            *(positive(joints), scale, 0.01 * positive(joints)),
        ),
        smallest_alarming_force: (
            signed(6, joints),
            scale,
            positive(joints),
            positive(joints),
            8.0,
        ),
        accumulate: (
            *(square(4), signed(4), signed(joints, 4), signed(joints), positive(joints)),
            *random.random(2).tolist(),
        ),
        solve_part: (
            *(held, positive(2, 4) * [[-1.0], [1.0]], 20 * square(4), 30 * signed(4)),
            *(-random.random(), 3.0, random.random() < 0.2),
        ),
    }


KERNELS = pytest.mark.parametrize("kernel", arguments(0), ids=lambda kernel: kernel.__name__)


@KERNELS
@given(seed=st.integers(0, 10**6))
def test_a_kernel_returns_and_writes_what_its_reference_does(kernel, seed):
    ours = arguments(seed)[kernel]
    theirs, results = copy.deepcopy(ours), []
    for function, given_to_it in ((kernel, ours), (reference(kernel), theirs)):
        result = function(*given_to_it)
        returned = result if isinstance(result, tuple) else [result or 0.0]
        results.append(np.concatenate([np.ravel(one) for one in (*returned, *given_to_it)]))
    np.testing.assert_allclose(*results, rtol=1e-6, atol=1e-8)


@KERNELS
def test_a_kernel_refuses_any_array_that_is_too_short(kernel):
    if kernel is reference(kernel):
        pytest.skip("the kernels are not built")
    right = arguments(2)[kernel]
    for index, array in enumerate(right):
        if isinstance(array, np.ndarray):
            with pytest.raises(ValueError, match="expected|missing"):
                kernel(*right[:index], array[..., :-1].copy(), *right[index + 1 :])
