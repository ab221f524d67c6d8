import numpy as np
import pytest

from dense_armor_ros.learners import OnlineSoftmaxRegression

# The first class alone has no error. The second starts at even odds, on z = (2, 1).
GRADIENT = np.array([[1.0, 0.5], [-1.0, -0.5]])


def after_two_classes(**arguments):
    model = OnlineSoftmaxRegression(**arguments)
    model.learn_one([7.0], "a")
    model.learn_one([2.0], "b")
    return model


def test_a_plain_step_follows_the_gradient():
    assert after_two_classes(adaptive=False).weights == pytest.approx(-0.1 * GRADIENT)


def test_adagrad_sums_squared_gradients_from_one():
    assert after_two_classes().weights == pytest.approx(-0.1 * GRADIENT / np.sqrt(1 + GRADIENT**2))


def test_weight_decay_shrinks_the_bias_too():
    plain, decayed = (after_two_classes(adaptive=False, l2=l2) for l2 in (0.0, 0.5))
    for model in (plain, decayed):
        model.learn_one([1.0], "a")
    assert decayed.weights - plain.weights == pytest.approx(0.1 * 0.5 * 0.1 * GRADIENT)
