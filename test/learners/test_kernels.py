"""Each kernel agrees with its reference, and refuses arrays that do not fit together."""

import copy
from collections import Counter
from types import MappingProxyType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from dense_armor_ros.compiled import reference
from dense_armor_ros.learners import (
    base,
    markov_filter,
    naive_bayes,
    neural_gas_steps,
    softmax_regression,
)


class Draws:
    """Arguments for `rows` classes or prototypes of `size` features."""

    def __init__(self, seed, rows, size, coarse):
        self.random, self.rows, self.size = np.random.default_rng(seed), rows, size
        self.coarse = coarse
        self.labels = {f"class {row}": row for row in range(rows)}

    def numbers(self, *shape):
        """Coarse ones are whole, so that distances tie exactly."""
        numbers = self.random.normal(0, 1.5, shape)
        return numbers.round() if self.coarse else numbers

    def x(self):
        return self.numbers(self.size)

    def table(self, more=0):
        return self.numbers(self.rows, self.size + more)

    def row(self):
        return int(self.random.integers(self.rows))

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def shares(self):
        return self.random.dirichlet(np.ones(self.rows))

    def edge_ages(self):
        ages = np.triu(self.random.integers(0, 6, (self.rows + self.pick(0, 2),) * 2), 1)
        return (ages + ages.T - 1).astype(np.int32)


def posterior(d):
    counts = (1 + 50 * d.shares()).tolist()
    return d.labels, counts, d.table(), d.table() ** 2, d.x(), d.pick(0.0, 0.1), 0.01


def update_moments(d):
    return d.table(), d.table() ** 2, d.table(), d.x(), d.row(), 7.5, d.pick(1.0, 0.9)


def predict(d):
    return d.labels, d.pick(1, 1000) * d.table(1), d.x()


def descend(d):
    return d.table(1), d.pick(None, 1 + d.table(1) ** 2), d.x(), d.row(), 0.1, d.pick(0, 0.1), 1e-3


def forward(d):
    counts = d.numbers(d.rows, d.rows) ** 2
    return d.shares(), counts, d.shares().tolist(), 9.0, 0.5, 20.0, d.pick(True, False)


def nearest_prototype(d):
    return d.table(), d.x()


def adapt(d):
    return d.table(), d.edge_ages(), d.x(), 0.3, d.pick(0.01, 0.11, 2.0, 50.0), 4


KERNELS = {
    posterior: naive_bayes.posterior,
    update_moments: naive_bayes.update_moments,
    predict: softmax_regression.predict,
    descend: softmax_regression.descend,
    forward: markov_filter.forward,
    nearest_prototype: neural_gas_steps.nearest_prototype,
    adapt: neural_gas_steps.adapt,
}
each_kernel = pytest.mark.parametrize("arguments_of", KERNELS, ids=lambda one: one.__name__)
draws = st.builds(
    Draws, st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 9), st.booleans()
)


def outcome(function, arguments):
    """What it returns, and what becomes of its arguments."""
    arguments = copy.deepcopy(arguments)
    returned = function(*arguments)
    return [*(returned if isinstance(returned, tuple) else [returned]), *arguments]


def assert_agrees(kernel, arguments):
    for ours, expected in zip(
        outcome(kernel, arguments), outcome(reference(kernel), arguments), strict=True
    ):
        if isinstance(expected, np.ndarray):
            np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-11)
        elif isinstance(expected, dict):
            assert list(ours) == list(expected)
            assert ours == pytest.approx(expected, rel=1e-9)
        else:
            assert ours == expected or ours == pytest.approx(expected, rel=1e-9)


def shortened(argument):
    """The argument with its last entry missing, once for each axis."""
    if isinstance(argument, np.ndarray):
        return [np.delete(argument, -1, axis) for axis in range(argument.ndim)]
    return [dict(list(argument.items())[:-1])] if isinstance(argument, dict) else []


@each_kernel
@given(draws)
def test_a_kernel_agrees_with_its_reference(arguments_of, draw):
    assert_agrees(KERNELS[arguments_of], arguments_of(draw))


@each_kernel
@pytest.mark.parametrize("seed", range(4))
def test_a_kernel_refuses_a_short_array_unless_its_reference_takes_it_too(arguments_of, seed):
    kernel, arguments = KERNELS[arguments_of], arguments_of(Draws(seed, 4, 3, False))
    refused = 0
    for place, argument in enumerate(arguments):
        for short in shortened(argument):
            changed = (*arguments[:place], short, *arguments[place + 1 :])
            try:
                outcome(kernel, changed)
            except ValueError:
                refused += 1
            else:
                assert_agrees(kernel, changed)
    assert refused


@pytest.mark.parametrize("row", [-1, 4])
def test_a_row_outside_the_table_is_refused(row):
    d = Draws(0, 4, 3, False)
    with pytest.raises(ValueError, match="do not fit"):
        naive_bayes.update_moments(d.table(), d.table(), d.table(), d.x(), row, 1.0, 1.0)
    with pytest.raises(ValueError, match="do not fit"):
        softmax_regression.descend(d.table(1), None, d.x(), row, 0.1, 0.0, 0.0)


@given(
    arrays(st.sampled_from(["f8", ">f8", "f4", "i8"]), array_shapes(min_dims=0, min_side=0)),
    st.sampled_from([1, 2, -1]),
    st.integers(0, 3),
)
def test_the_check_of_a_vector_agrees_with_its_reference(x, step, size):
    for one in (x[::step] if x.ndim else x, np.ones(3)[::step], [1.0] * size):
        assert base.is_vector(one, size, 1e9) == reference(base.is_vector)(one, size, 1e9)


@given(
    st.dictionaries(st.sampled_from("abcd"), st.floats() | st.integers(-9, 9) | st.booleans()),
    st.sampled_from([dict, Counter, MappingProxyType]),
)
def test_gathering_features_agrees_with_its_reference(features, kind):
    assert_same = np.testing.assert_array_equal
    assert_same(base.gather(kind(features), [*"cab"]), reference(base.gather)(features, [*"cab"]))
