import numpy as np
import pytest

from dense_armor_ros.learners import LEGO, OASIS, POLA, MetricKNNClassifier
from tools.published_streams import hits, three_state_stream


@pytest.mark.parametrize("kind", [OASIS, LEGO, POLA])
def test_neighbors_and_votes_are_exact_over_the_window_under_the_current_metric(kind):
    rows, labels = three_state_stream(0)
    model = MetricKNNClassifier(kind(), window_size=70)
    hits(model, (rows[:200], labels[:200]))
    for x in rows[200:210]:
        distances = {i: model.metric_learner.distance(x, rows[i]) for i in range(130, 200)}
        best = sorted(distances, key=distances.get)[:5]
        found = model.neighbors(x, 5)
        assert [one.features.tolist() for one in found] == rows[best].tolist()
        assert [one.distance for one in found] == pytest.approx([distances[i] for i in best])
        votes = [labels[i] for i in best]
        assert [one.label for one in found] == votes
        assert model.predict_proba_one(x) == {y: votes.count(y) / 5 for y in range(3)}


def test_it_gives_no_more_neighbors_than_it_holds():
    model = MetricKNNClassifier(None)
    assert model.neighbors([0.0], 3) == []
    model.learn_one([2.0], "a")
    assert [one.distance for one in model.neighbors([0.0], 3)] == [2.0]


class Recording(OASIS):
    def __init__(self):
        super().__init__()
        self.triplets = []

    def learn_triplet(self, x, x_pos, x_neg):
        self.triplets.append((x[0], x_pos[0], x_neg[0]))


def triplets(**arguments):
    model = MetricKNNClassifier(Recording(), window_size=6, **arguments)
    for step in range(1, 31):
        model.learn_one([step], step % 2)
    return model.metric_learner.triplets


def test_every_nth_sample_gets_a_partner_of_its_class_and_one_of_another_from_the_window():
    drawn = triplets(update_every=5)
    assert [x for x, _, _ in drawn] == [5, 10, 15, 20, 25, 30]
    assert all(x - same in (2, 4, 6) and x - other in (1, 3, 5) for x, same, other in drawn)


def test_the_metric_can_be_left_alone():
    assert triplets(learn_metric=False) == []


def test_lego_takes_its_targets_once_as_soon_as_both_kinds_of_pair_exist():
    model, targets = MetricKNNClassifier(LEGO()), []
    for x, y in [(0, "a"), (3, "b"), (6, "c"), (1, "a"), (50, "b")]:
        model.learn_one([x], y)
        targets.append(model.targets)
    far = np.percentile([9, 36, 9, 4, 25], 95)
    assert targets == [None] * 3 + [pytest.approx((1, far))] * 2


@pytest.mark.parametrize("window_size, first", [(1000, 19), (8, 5)])
def test_lego_can_wait_for_more_samples_but_no_more_than_the_window_allows(window_size, first):
    model, waiting = MetricKNNClassifier(LEGO(), window_size=window_size, target_samples=10), 0
    for step in range(30):
        model.learn_one([step], step % 2)
        waiting += model.targets is None
    assert waiting == first
