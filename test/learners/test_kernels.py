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
    knn,
    lvq_steps,
    markov_filter,
    metric_steps,
    naive_bayes,
    neural_gas_steps,
    quantile,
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

    def metric(self):
        """Semi-definite, and often singular."""
        root = self.numbers(self.rows, self.size)
        return root.T @ root

    def members(self):
        owners = self.random.integers(0, self.pick(1, 2, 4), self.rows)
        return [np.flatnonzero(owners == code).tolist() for code in np.unique(owners)]

    def omegas(self):
        return self.pick(None, *(self.numbers(n, self.size, self.size) for n in (1, self.rows)))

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


def class_shares(d):
    members = d.members()
    return dict.fromkeys("abcd"[: len(members)], 0), members, d.table(), d.omegas(), d.x(), 2.5


def move_prototypes(d):
    members = d.members()
    code = d.row() % len(members)
    return members, d.table(), d.omegas(), d.x(), code, 0.05, 0.01, d.pick(0.0, 1.5)


def nearest_slots(d):
    count, metric = d.row() + 1, d.pick(None, d.metric())
    codes = d.random.integers(0, 3, d.rows, np.int32)
    return d.table().T.copy(), codes, metric, d.x(), count, min(d.pick(1, 5, 40), count)


def draw_partners(d):
    share = d.pick(0.0, d.random.random(), 1 - 2**-53)
    return d.random.integers(0, 3, d.rows, np.int32), d.rows - d.pick(0, 0, 1), 1, lambda: share


def oasis_step(d):
    return d.numbers(d.size, d.size), d.x(), d.x(), d.x(), d.pick(0.01, 100.0)


def lego_step(d):
    return d.metric() + np.eye(d.size), d.x(), d.pick(0.0, 0.5, 900.0), 0.1, 0.01


def pola_step(d):
    return d.metric(), d.pick(1.0, 20.0), d.x(), d.pick(1.0, 1.0, -1.0)


KERNELS = {
    draw_partners: knn.draw_partners,
    oasis_step: metric_steps.oasis_step,
    lego_step: metric_steps.lego_step,
    pola_step: metric_steps.pola_step,
    class_shares: lvq_steps.class_shares,
    move_prototypes: lvq_steps.move_prototypes,
    nearest_slots: knn.nearest_slots,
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
    Draws,
    st.integers(0, 2**32),
    st.integers(1, 9) | st.integers(30, 90),
    st.integers(1, 9),
    st.booleans(),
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
    if isinstance(argument, list):
        return [argument[:-1]]
    return [dict(list(argument.items())[:-1])] if isinstance(argument, dict) else []


@each_kernel
@given(draws)
def test_a_kernel_agrees_with_its_reference(arguments_of, draw):
    assert_agrees(KERNELS[arguments_of], arguments_of(draw))


@each_kernel
def test_a_kernel_refuses_a_short_array_unless_its_reference_takes_it_too(arguments_of):
    kernel, refused = KERNELS[arguments_of], 0
    for seed in range(4):
        arguments = arguments_of(Draws(seed, 4, 3, False))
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


@pytest.mark.parametrize("size", [2, 7, 30])
@pytest.mark.parametrize("scale", [0.1, 1.0, 1e3])
def test_polas_kernel_follows_its_reference_over_many_steps_on_correlated_gaps(size, scale):
    random, A, b = np.random.default_rng(0), np.eye(size), 1.0
    mixing = scale * random.normal(size=(size, size)) * np.logspace(0, -4, size)
    for y in random.choice([1.0, 1.0, -1.0], 300):
        z, expected = mixing @ random.normal(size=size), A.copy()
        tolerance = 1e-9 * A.trace() + 1e-300
        reference(metric_steps.pola_step)(expected, b, z, y)
        b = metric_steps.pola_step(A, b, z, y)
        np.testing.assert_allclose(A, expected, rtol=1e-9, atol=tolerance)


@pytest.mark.parametrize("row", [-1, 4])
def test_a_row_outside_the_table_is_refused(row):
    d = Draws(0, 4, 3, False)
    with pytest.raises(ValueError, match="do not fit"):
        naive_bayes.update_moments(d.table(), d.table(), d.table(), d.x(), row, 1.0, 1.0)
    with pytest.raises(ValueError, match="do not fit"):
        softmax_regression.descend(d.table(1), None, d.x(), row, 0.1, 0.0, 0.0)
    with pytest.raises(ValueError, match="do not fit"):
        lvq_steps.class_shares({"a": 0}, [[0, row]], d.table(), None, d.x(), 1.0)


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


@given(
    arrays(st.sampled_from(["f8", "f4", "i4"]), st.integers(1, 60)) | draws.map(Draws.x),
    st.sampled_from([0.0, 0.5, 1.0]) | st.floats(0, 1),
)
def test_the_quantile_agrees_with_its_reference(values, share):
    before, expected = values.copy(), reference(quantile.quantile)(values, share)
    np.testing.assert_equal(quantile.quantile(values, share) + 0.0, expected + 0.0)
    np.testing.assert_array_equal(values, before)
