"""The evidence depends on the input alone, and one excuse never hides another touch."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support.arms import Answers, trained

from dense_armor_ros.estimator.detector_replay import DetectorReplay
from dense_armor_ros.estimator.explain.causes import Cause, unexplained
from dense_armor_ros.estimator.signals.score import Bands
from dense_armor_ros.estimator.training import observations
from tools.analytic_arm import stretch

FROZEN = {"learning.enabled": False}
forces = st.tuples(*[st.floats(-60, 60)] * 3)


def touched(seed, force_n):
    run = stretch(6, seed=seed, stops_at=2)
    run.push(1, 4, force_n)
    run.strike(5)
    return run


@pytest.mark.slow
@settings(max_examples=6)
@given(st.integers(0, 99), forces, st.floats(2, 50), st.floats(5, 200))
def test_train_tune_and_the_node_see_the_same_evidence(seed, force_n, contact, collision):
    run = touched(seed, force_n)
    changed = FROZEN | {"contact.threshold": contact, "collision.threshold": collision}
    usual, node = Answers(trained(FROZEN), run).all, Answers(trained(changed), run).all
    training = [seen for _, seen, _ in observations(trained(), [run])]
    for others in (usual, training):
        for one, other in zip(node, others, strict=True):
            assert np.array_equal(one.evidence, other.evidence)
            assert one.held_score == other.held_score

    tune = DetectorReplay(trained(changed).parameters)
    touches = [None if e.evidence is None else tune.touch_probability(e.evidence) for e in usual]
    labels = map(tune.label, touches, [one.held_score for one in usual])
    assert list(labels) == [one.label.replace("collision", "contact") for one in node]


efforts = arrays(float, (3, 4), elements=st.floats(-100, 100))


@given(efforts, st.lists(efforts, max_size=4), st.integers(0, 3))
def test_no_set_of_causes_hides_a_load_on_a_joint_that_none_of_them_loads(values, causes, joint):
    for cause in causes:
        cause[:, joint] = 0.0
    bands = Bands(values, np.ones((3, 4)), np.ones((3, 4)))
    left = unexplained(bands, bands.score(), [Cause(cause[None], 0.25) for cause in causes])[1]
    assert left.low >= abs(values[0, joint]) - 1.0 - 1e-9


@given(efforts, st.lists(efforts, min_size=1, max_size=4))
def test_causes_together_hide_no_more_than_the_best_alone(values, efforts):
    bands = Bands(values, np.ones((3, 4)), np.ones((3, 4)))
    causes = [Cause(effort[None]) for effort in efforts]
    alone = [unexplained(bands, bands.score(), [cause])[1].low for cause in causes]
    assert unexplained(bands, bands.score(), causes)[1].low == min(alone)


@pytest.mark.slow
@settings(max_examples=6)
@given(st.permutations(range(7)), st.sampled_from([-1.0, 1.0]))
def test_an_alarm_that_is_labelled_free_on_one_joint_hides_no_push_on_another(joints, sign):
    excused, pushed = joints[:2]
    estimator, labelled, run = trained(), stretch(6, stops_at=2), stretch(6, stops_at=2)
    level = Answers(trained(), run).during(4)[0].alarm_level
    labelled.effort[labelled.during(4, 5), excused] += 3 * level[excused]
    assert "contact" in Answers(estimator, labelled, teach=True).labels(4, 5)
    run.effort[run.during(4, 5), excused] += 3 * level[excused]
    assert Answers(estimator, run).labels(4.3, 4.9) == {"free"}
    run.effort[run.during(4, 5), pushed] += sign * 2.5 * level[pushed]
    assert "free" not in Answers(estimator, run).labels(4.3, 4.9)
