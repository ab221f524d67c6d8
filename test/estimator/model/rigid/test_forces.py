"""Newtons and the link, in the simulated cell."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.described import answers, described, held, pushed

from dense_armor_ros.estimator.model.rigid.gains import Scales
from dense_armor_ros.estimator.model.rigid.sensitivity import smallest_alarming_force
from tools.simulation.cell import Cell, Touch, simulate


@pytest.fixture(scope="module")
def pushes():
    run = pushed()
    estimates = answers(described(), run)
    return estimates, {e.link: held(run, estimates, e) for e in run.events if e.kind == "push"}


@pytest.mark.slow
def test_a_push_at_the_tool_is_told_within_a_tenth_and_within_its_deviation(pushes):
    during = pushes[1]["tool"]
    errors = np.array([estimate.contact.force - force for estimate, force in during])
    assert np.median(np.linalg.norm(errors, axis=1)) < 6.0
    assert np.mean(np.abs(errors) < 3 * np.array([e.contact.force_std for e, _ in during])) > 0.9
    assert np.median([np.linalg.norm(e.wrench[:3] - force) for e, force in during]) < 12.0
    assert {estimate.contact.frame for estimate, _ in during} == {"base"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("touched", "links"),
    [("tool", {"wrist_2", "wrist_3"}), ("forearm", {"forearm"}), ("upper_arm", {"upper_arm"})],
)
def test_the_touched_link_is_named(pushes, touched, links):
    assert np.mean([estimate.contact.link in links for estimate, _ in pushes[1][touched]]) > 0.7


@pytest.mark.slow
def test_two_joints_cannot_tell_three_components_and_say_so(pushes):
    contacts = [estimate.contact for estimate, _ in pushes[1]["upper_arm"]]
    assert np.mean([np.isnan(contact.force).any() for contact in contacts]) > 0.7
    assert np.mean([contact.in_words.startswith("at least") for contact in contacts]) > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("force_n", [20.0, 50.0])
def test_a_force_that_is_told_as_at_least_is_no_larger_than_the_push(force_n):
    touches = [Touch("push", force_n, "motion", link) for link in ("upper_arm", "forearm") * 4]
    run = simulate(Cell(seed=3, minutes=2, masses="0", override="1", touches=touches), True)
    contacts = [estimate.contact for estimate in answers(described(), run) if estimate.contact]
    bounds = [c.newtons for c in contacts if c.in_words.startswith("at least")]
    assert np.quantile(bounds, 0.95) < force_n < 3 * np.median(bounds)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["push", "bump", "impact"])
def test_a_push_is_told_within_its_deviation_and_a_blow_as_a_lower_bound(kind):
    touches = [Touch(kind, 100.0, "motion", "tool")] * 4
    run = simulate(Cell(seed=4, minutes=1, masses="0", override="1", touches=touches), True)
    told = [e.episode.contact for e in answers(described(), run) if e.episode and e.episode.end]
    assert len(told) == 4
    if kind == "push":
        assert all(abs(one.newtons - 100) / 2 < one.newtons_std < 8 for one in told)
    else:
        assert all(one.in_words.startswith("at least") and one.newtons < 100 for one in told)


@pytest.mark.slow
def test_there_is_a_contact_exactly_during_an_alarm(pushes):
    known = [estimate for estimate in pushes[0] if estimate.label != "unknown"]
    assert all((e.contact is None) == (e.label == "free") for e in known)


@given(st.integers(0, 10**6))
def test_the_sensitivity_is_the_force_that_alarms_in_every_direction(seed):
    random = np.random.default_rng(seed)
    jacobian, noise = random.normal(size=(6, 6)), random.uniform(0.05, 1.0, 6)
    band, scale = random.uniform(0, 10, 6) * (random.random(6) < 0.5), random.uniform(-2, 2, 6)
    force = smallest_alarming_force(jacobian, scale, noise, band, 8.0)
    directions = random.normal(size=(20000, 3))
    effects = (
        np.abs(directions @ jacobian[:3] * scale) / np.linalg.norm(directions, axis=1)[:, None]
    )

    def least_score(size):
        return np.linalg.norm(np.maximum(size * effects - band, 0) / noise, axis=1).min()

    assert least_score(0.9 * force) < 8.0 < least_score(1.1 * force)


def test_a_direction_that_no_joint_of_known_gain_feels_has_no_sensitivity():
    jacobian, ones = np.eye(6), np.ones(6)
    unsure = Scales(ones, np.array([0.0, 0.0, 2.0, 0.0, 0.0, 0.0]))
    assert smallest_alarming_force(jacobian, unsure.of_known, ones, 0 * ones, 8.0) == np.inf
    assert smallest_alarming_force(jacobian, ones, ones, 0 * ones, 8.0) == pytest.approx(8.0)
