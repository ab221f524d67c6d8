import numpy as np
import pytest

from dense_armor_ros.learners import LVQClassifier
from tools.published_streams import accuracy, three_state_stream


def started(samples, **arguments):
    model = LVQClassifier(**arguments)
    for x, y in samples:
        model.learn_one(np.atleast_1d(x), y)
    return model


@pytest.mark.parametrize("label, moved_to", [("a", 0.2), ("b", -0.2)])
def test_lvq1_moves_only_the_winner_towards_its_class_and_away_from_another(label, moved_to):
    model = started([(0, "a"), (10, "b"), (2, label)], prototypes_per_class=1, learning_rate=0.1)
    assert model.prototypes.ravel() == pytest.approx([moved_to, 10])
    assert model.prototype_labels == ["a", "b"]


def test_cooperation_moves_every_prototype_of_the_right_class_by_its_rank():
    samples = [(0, "a"), (-8, "a"), (10, "b"), (2, "a")]
    model = started(samples, prototypes_per_class=2, learning_rate=0.1, cooperation=1.0)
    assert model.prototypes.ravel() == pytest.approx([0.2, -8 + np.exp(-1), 10])


@pytest.mark.parametrize("metric", ["global", "local"])
def test_a_step_follows_the_numerical_gradient_of_the_relative_distance(metric):
    starts, x = np.array([[0.0, 0.0], [2.0, 1.0]]), np.array([0.1, 0.3])
    samples = [*zip(starts, "ab", strict=True), (x, "a")]
    model = started(samples, prototypes_per_class=1, metric=metric)
    omegas = np.array([np.eye(2) / 2**0.5] * (2 if metric == "local" else 1))

    def cost(prototypes, omegas):
        right, wrong = (np.sum((omegas[i] @ (x - prototypes[i])) ** 2) for i in (0, -1))
        return (right - wrong) / (right + wrong)

    def gradient(function, at):
        nudges = 1e-6 * np.eye(at.size).reshape(-1, *at.shape)
        return np.reshape([function(at + n) - function(at - n) for n in nudges], at.shape) / 2e-6

    ratios = (starts - model.prototypes) / gradient(lambda p: cost(p, omegas), starts)
    assert ratios.min() > 0
    assert ratios == pytest.approx(np.full((2, 2), ratios.min()))
    stepped = omegas - 0.01 * gradient(lambda o: cost(starts, o), omegas)
    shares = (stepped**2).sum(axis=1) / (stepped**2).sum(axis=(1, 2))[:, None]
    assert model.relevances.ravel() == pytest.approx(shares.ravel(), abs=1e-7)


def test_a_learned_metric_finds_the_useful_features_among_loud_noise():
    plain, learned = LVQClassifier(), LVQClassifier(metric="global")
    stream = three_state_stream(0)
    assert accuracy(learned, stream) > accuracy(plain, stream) + 0.2
    assert learned.relevances.sum() == pytest.approx(1.0)
    assert learned.relevances[:2].sum() > 0.9
