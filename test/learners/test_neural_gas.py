import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.vq import kmeans2, vq
from scipy.spatial.distance import cdist

from dense_armor_ros.learners import CodebookIndex, NeuralGas
from tools.published_streams import clustered_vectors

CENTRES = np.array([[0.0, 0.0], [5.0, 5.0], [10.0, 0.0]])


def blobs(count, seed=0):
    return np.random.default_rng(seed).normal(np.tile(CENTRES, (count // 3, 1)), 0.2)


def streamed(rows, *arguments, **named):
    gas = NeuralGas(*arguments, **named)
    for x in rows:
        gas.learn_one(np.atleast_1d(x))
    return gas


@pytest.fixture(scope="module")
def gas():
    return NeuralGas(15).fit(blobs(900))


def test_a_stream_starts_the_prototypes_at_its_first_distinct_samples():
    assert streamed([1, 1, 5, 1, 3], 3).prototypes.ravel().tolist() == [1, 5, 3]


def test_every_prototype_moves_by_its_rank_and_the_nearest_two_are_joined():
    gas = streamed([0, 10, 20, 30, 12], 4)
    gaps, ranks = np.array([12, 2, -8, -18]), np.array([2, 0, 1, 3])
    assert gas.prototypes.ravel() == pytest.approx(12 - gaps + 0.5 * np.exp(-ranks / 2) * gaps)
    assert gas.edges == [(1, 2)]


@pytest.mark.parametrize("wins, edges", [(3, [(0, 1), (1, 2)]), (4, [(1, 2)])])
def test_an_edge_expires_after_max_age_wins_and_its_prototype_stays(wins, edges):
    gas = streamed([0, 10, 20, 9, *[11] * wins], 3, max_age=3, rate_start=1e-6, rate_end=1e-6)
    assert gas.edges == edges
    assert gas.clusters().tolist() == ([0, 0, 0] if wins == 3 else [0, 1, 1])


@given(arrays(float, (40, 2), elements=st.floats(-9, 9), fill=st.nothing()))
def test_edges_are_symmetric_and_never_loops(rows):
    ages = streamed(rows, 5, max_age=2).edge_ages
    assert (ages == ages.T).all()
    assert (ages.diagonal() == -1).all()
    assert ages.max() <= 2


def test_separate_blobs_become_separate_clusters_with_no_prototype_between_them(gas):
    homes = cdist(gas.prototypes, CENTRES)
    assert homes.min(axis=1).max() < 1.0
    assert len(set(zip(homes.argmin(axis=1), gas.clusters(), strict=True))) == 3
    assert set(gas.clusters()) == {0, 1, 2}


def test_a_code_is_the_nearest_prototype_and_decodes_to_it(gas):
    rows = blobs(300, seed=1)
    nearest = cdist(rows, gas.prototypes).argmin(axis=1)
    assert (gas.encode(rows) == nearest).all()
    assert (gas.decode(gas.encode(rows)) == gas.prototypes[nearest]).all()


@pytest.mark.parametrize("size, kind", [(256, np.uint8), (257, np.uint16)])
def test_codes_take_the_smallest_type_and_stay_exact_far_from_the_origin(size, kind):
    rows = 1e9 + np.arange(size)[:, None]
    codes = streamed(rows, size).encode(rows)
    assert (codes.dtype, codes.tolist()) == (kind, list(range(size)))


def test_the_learned_threshold_passes_familiar_samples_and_flags_strange_ones(gas):
    assert 0.002 < np.mean([gas.is_anomaly(x) for x in blobs(3000, seed=1)]) < 0.03
    assert all(gas.is_anomaly(x) for x in [(2.5, 2.5), (5, 0), (-2, 0)])


def test_floors_let_the_codebook_follow_a_shift_after_the_schedule_has_run_out():
    before, after = np.random.default_rng(0).random((2, 2000, 2)) + [[[0]], [[3]]]
    frozen, alive = (
        np.mean(vq(after, streamed([*before, *after], decay_steps=1000, **f).prototypes)[1] ** 2)
        for f in ({}, {"rate_floor": 0.05, "reach_floor": 2.0})
    )
    assert alive < 0.05  # one prototype in the middle of the unit square gives 1/6
    assert frozen > 0.15


def test_it_fits_fewer_distinct_samples_than_prototypes():
    gas = NeuralGas(8, decay_steps=1).fit([[1.0], [1.0], [4.0]])
    assert sorted(gas.prototypes.ravel()) == pytest.approx([1, 4], abs=0.1)


def test_an_index_over_all_cells_is_exact_although_the_gas_moves_on():
    rows = blobs(300)
    gas = streamed(rows, 6)
    index = CodebookIndex(gas)
    index.add(rows[:100])
    gas.learn_one([99.0, 99.0])
    index.add(rows[100:])
    distances = cdist([[4.0, 4.0]], rows)[0]
    numbers, found = index.search([4.0, 4.0], 7, n_cells=6)
    assert numbers.tolist() == distances.argsort()[:7].tolist()
    assert found == pytest.approx(np.sort(distances)[:7])
    assert index.search(rows[250], 1, n_cells=1)[0].tolist() == [250]


@pytest.mark.slow
def test_a_large_index_finds_the_neighbours_in_a_tenth_of_the_vectors_and_rivals_k_means():
    vectors, queries = clustered_vectors(100_000, 100)
    gas = NeuralGas(256).fit(vectors)
    index = CodebookIndex(gas)
    index.add(vectors)
    recalled = 0
    for x in queries:
        exact = cdist([x], vectors)[0].argpartition(10)[:10]
        recalled += len(set(exact) & set(index.search(x, 10, 20)[0]))
        assert index.compared(x, 20) == len(index.search(x, 100_000, 20)[0]) <= 10_000
    assert recalled >= 970
    centres, _ = kmeans2(vectors, vectors[:256], iter=20, minit="matrix")
    ours, theirs = (np.mean(vq(vectors, book)[1] ** 2) for book in (gas.prototypes, centres))
    assert ours < 1.05 * theirs
