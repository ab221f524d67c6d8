import numpy as np
import pytest
from scipy.special import expit, logit, softmax

from dense_armor_ros.learners import OnlinePlattScaling, OnlineTemperatureScaling


class Echo:
    """Gives its feature as the probability of `True`."""

    def learn_one(self, x, y):
        pass

    def predict_proba_one(self, x):
        return {True: x[0], False: 1.0 - x[0]}


def newton_step(p, y):
    gradient = (p - y) * np.array([logit(p), 1.0])
    curvature = 100 * np.eye(2) + np.outer(gradient, gradient)
    return [1, 0] - np.linalg.inv(curvature) @ gradient / 0.1, curvature


@pytest.mark.parametrize("p, clipped", [(0.8, 0.8), (1.0, 0.99)])
def test_platt_takes_a_newton_step_on_the_clipped_probability(p, clipped):
    model = OnlinePlattScaling(Echo())
    model.learn_one([p], False)
    theta, _ = newton_step(clipped, 0)
    assert model.theta == pytest.approx(theta)
    assert model.predict_proba_one([0.3])[True] == pytest.approx(expit(theta @ [logit(0.3), 1]))


def test_platt_projects_onto_its_ball_in_the_norm_of_the_curvature():
    model = OnlinePlattScaling(Echo(), radius=0.3)
    model.learn_one([0.99], False)
    theta, curvature = newton_step(0.99, 0)
    angles = np.linspace(0, 2 * np.pi, 100_000)
    circle = 0.3 * np.column_stack([np.cos(angles), np.sin(angles)])
    costs = ((circle - theta) @ curvature * (circle - theta)).sum(axis=1)
    assert model.theta == pytest.approx(circle[costs.argmin()], abs=1e-4)


def test_platt_finds_the_slope_and_offset_that_undo_a_distortion():
    model, random = OnlinePlattScaling(Echo()), np.random.default_rng(0)
    for score in random.uniform(-4, 4, 5000):
        model.learn_one([expit(score)], bool(random.random() < expit(0.4 * score - 1)))
    assert model.theta == pytest.approx([0.4, -1], abs=0.15)


def test_platt_refuses_a_third_class_and_names_the_alternative():
    with pytest.raises(ValueError, match="OnlineTemperatureScaling"):
        OnlinePlattScaling(Echo()).learn_one([0.5], "collision")


@pytest.mark.parametrize("temperature", [0.5, 3.0])
def test_temperature_scaling_finds_the_temperature_of_three_classes(temperature):
    calibrator, random = OnlineTemperatureScaling(clip=1e-12), np.random.default_rng(0)
    for scores in random.normal(0, 1.5, (4000, 3)):
        claimed = dict(enumerate(softmax(scores * temperature)))
        calibrator.learn(claimed, random.choice(3, p=softmax(scores)))
    assert calibrator.temperature == pytest.approx(temperature, rel=0.1)


def test_a_unanimous_vote_is_calibrated_to_how_often_it_is_right():
    calibrator, vote = OnlineTemperatureScaling(), {"a": 1.0, "b": 0.0, "c": 0.0}
    for label in ("a" * 18 + "bc") * 200:
        calibrator.learn(vote, label)
    assert calibrator.calibrate(vote) == pytest.approx({"a": 0.9, "b": 0.05, "c": 0.05}, abs=0.01)


def test_a_label_that_had_no_probability_teaches_nothing():
    calibrator = OnlineTemperatureScaling()
    calibrator.learn({"a": 0.9, "b": 0.1}, "new")
    calibrator.learn({}, "a")
    assert calibrator.calibrate({"a": 0.9, "b": 0.1}) == pytest.approx({"a": 0.9, "b": 0.1})
