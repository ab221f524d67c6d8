"""Each kernel of the rigid-body model against its NumPy reference."""

import copy
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chains import MOVING, chain

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator.model.rigid.arm import Arm
from dense_armor_ros.estimator.model.rigid.description import parse_description
from dense_armor_ros.estimator.model.rigid.sensitivity import smallest_alarming_force
from dense_armor_ros.estimator.model.rigid.terms import Terms
from dense_armor_ros.estimator.model.rigid.tree import reduce_to
from dense_armor_ros.estimator.model.rigid.weighing import accumulate, solve_part
from dense_armor_ros.estimator.model.rigid.wrench import solve_wrenches

pytest.importorskip("pinocchio", reason="Pinocchio is not installed")


@cache
def arm():
    """Four bodies on three joints in another order, and a joint that it lacks."""
    text = chain(np.random.default_rng(0), '<mimic joint="j4" multiplier="-2" offset="0.3"/>')
    return Arm(reduce_to(parse_description(text), ["j4", "other", *MOVING[:2]], "l5", ()))


def call(kernel, name, values):
    """A function, or the method of `Terms` that has this name."""
    if name == kernel.__name__:
        return kernel(*values)
    return getattr(kernel(arm(), values[0]), name)(*values[1:])


def arguments(seed):
    """By kernel and name. Some joints take no part."""
    random = np.random.default_rng(seed)
    joints, samples = random.integers(1, 9, 2).tolist()

    def signed(*shape):
        return random.normal(size=shape)

    def positive(*shape):
        return random.uniform(0.05, 2.0, shape)

    def square(*shape):
        root = signed(*shape, shape[-1])
        return root @ root.swapaxes(-1, -2)

    scale = signed(joints) * (random.random(joints) < 0.8)
    loads, held = signed(2, 4, 40), signed(4)
    one = loads, signed(15, 4), random.random(), signed(4, 60), signed(4), held
    functions = {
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
    return {(kernel, kernel.__name__): values for kernel, values in functions.items()} | {
        (Terms, "of"): (loads, signed(samples, 17, 4), signed(samples)),
        (Terms, "predict"): one,
        (Terms, "variance"): (*one[:3], *one[4:], square(4, 60), 0.05),
    }


KERNELS = pytest.mark.parametrize(
    ("kernel", "name"), arguments(0), ids=[name for _, name in arguments(0)]
)


@KERNELS
@given(seed=st.integers(0, 10**6))
def test_a_kernel_returns_and_writes_what_its_reference_does(kernel, name, seed):
    ours = arguments(seed)[kernel, name]
    theirs, results = copy.deepcopy(ours), []
    for function, given_to_it in ((kernel, ours), (reference(kernel), theirs)):
        result = call(function, name, given_to_it)
        returned = result if isinstance(result, tuple) else [] if result is None else [result]
        results.append(np.concatenate([np.ravel(one) for one in (*returned, *given_to_it)]))
    np.testing.assert_allclose(*results, rtol=1e-6, atol=1e-8)


@KERNELS
def test_a_kernel_refuses_any_array_that_is_too_short(kernel, name):
    if kernel is reference(kernel):
        pytest.skip("the kernels are not built")
    right = arguments(2)[kernel, name]
    for index, array in enumerate(right):
        if isinstance(array, np.ndarray):
            with pytest.raises(ValueError, match="expected"):
                call(kernel, name, (*right[:index], array[..., :-1].copy(), *right[index + 1 :]))


def test_the_terms_of_a_branched_tree_are_pinocchios():
    random = np.random.default_rng(1)
    text = chain(random).replace('<parent link="l5"/>', '<parent link="l2"/>')
    forked = Arm(reduce_to(parse_description(text), MOVING, "l5", ()))
    assert [body.parent for body in forked.tree.bodies].count(0) == 2
    loads, tables, kg = (random.normal(size=shape) for shape in ((2, 4, 40), (9, 17, 4), 9))
    ours, theirs = (kind(forked, loads).of(tables, kg) for kind in (Terms, reference(Terms)))
    np.testing.assert_allclose(ours, theirs, atol=1e-11)
