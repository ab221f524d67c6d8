"""Each kernel of the intake against its reference."""

from collections import deque
from math import inf, nan, tau

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator.intake import differentiator, frozen, reckoning, values

seeds = st.integers(0, 2**32 - 1)
EDGES = [0.0, 1.0, -1e-31, 1e-30, 1e6, -2e6, 1e8, 2e8, nan, inf, 3]


def both(fast):
    return fast, reference(fast)


def motion(seed, samples=120):
    """Steps, positions and velocities of two joints, as sensors good and bad give them."""
    rng = np.random.default_rng(seed)
    steps = 0.01 * rng.choice(
        [1.0, 0.01, 1.1, 3.0, 40.0], samples, p=[0.88, 0.03, 0.05, 0.03, 0.01]
    )
    time = np.cumsum(steps if rng.random() < 0.5 else np.full(samples, 0.01))[:, None]
    reach, speed = rng.choice([0.0, 0.02, 2.0, 5.0], 2), rng.uniform(0.2, 3.0, 2)
    position = reach * np.sin(speed * time) + rng.choice([0, 1e-4]) * rng.normal(size=(samples, 2))
    hold = rng.choice([1, 1, 3])
    position = position.round(rng.choice([3, 12]))[np.arange(samples) // hold * hold] % tau
    velocity = reach * speed * np.cos(speed * time) * rng.choice([1.0, 1.0, 0.7, -1.0, 0.0])
    return list(zip(steps.tolist(), position.tolist(), velocity.tolist(), strict=True))


@given(st.tuples(*[st.lists(st.sampled_from(EDGES), max_size=2)] * 3), st.integers(0, 2))
def test_values(columns, count):
    assert values.is_sound(columns, count) == reference(values.is_sound)(columns, count)
    for column in columns:
        for kernel in (values.has_nan, values.array_of, values.listed):
            np.testing.assert_equal(kernel(column), reference(kernel)(column))


@pytest.mark.parametrize("field", range(3))
@pytest.mark.parametrize("value", EDGES)
def test_one_value_at_a_limit(field, value):
    columns = [1.0, 2.0], [1.0, 2.0], [1.0, 2.0]
    columns[field][1] = value
    assert values.is_sound(columns, 2) == reference(values.is_sound)(columns, 2)


@given(st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6)), max_size=7))
def test_distance(pairs):
    first, second = [a for a, _ in pairs], [b for _, b in pairs]
    ours, theirs = both(values.distance)
    assert ours(first, second) == pytest.approx(theirs(first, second))


@settings(max_examples=40)
@given(seeds)
def test_dead_reckoning(seed):
    rows = motion(seed)
    ours, theirs = (kind(rows[0][1]) for kind in both(reckoning.Drift))
    for dt, position, velocity in rows[1:]:
        step = position, velocity, dt, [0.006, 0.02]
        assert ours.parted(*step) == theirs.parted(*step)
    for start in range(0, len(rows), 10):
        window = rows[start : start + 11]
        travel, agrees = reference(reckoning.compare)(window, 1, 0.003)
        assert reckoning.compare(window, 1, 0.003) == (pytest.approx(travel), agrees)


def test_rows_of_another_length_are_refused():
    with pytest.raises(IndexError):
        reckoning.Drift([0.0]).parted([0.1], [0.0, 0.0], 0.01, [0.0])
    with pytest.raises(IndexError):
        differentiator.Differentiator([0.0]).tracker(1)
    with pytest.raises(IndexError):
        values.distance([0.0], [0.0, 0.0])


@given(seeds, st.integers(1, 6), st.integers(0, 20))
def test_noise(seed, levels, count):
    rows = np.random.default_rng(seed).integers(0, levels, (count, 4)) / 2
    windows = deque(map(tuple, rows.tolist()))
    assert frozen.is_noisy(windows) == reference(frozen.is_noisy)(windows)
