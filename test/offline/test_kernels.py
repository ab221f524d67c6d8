"""The kernels of a replay against their references."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator import Estimate
from dense_armor_ros.offline.answers import Answers
from dense_armor_ros.offline.observed_time import ObservedTime

LABELS = st.sampled_from(["free", "pousse\u0301", "pouss\u00e9"])
ESTIMATES = st.builds(
    Estimate,
    st.floats(0, 9),
    LABELS,
    st.dictionaries(LABELS, st.floats(0, 1)),
    st.sampled_from(["ok", "no_data"]),
    effort=st.none() | st.lists(st.floats(-9, 9), min_size=2, max_size=2).map(np.array),
)


@given(st.lists(st.tuples(st.none() | LABELS, ESTIMATES), max_size=4))
def test_answers_become_the_same_columns(answers):
    ours, plain = Answers(4, 2), reference(Answers)(4, 2)
    for answer in answers:
        ours.add(*answer)
        plain.add(*answer)
    assert ours.room == plain.room == 4 - len(answers)
    np.testing.assert_equal(ours.columns(), plain.columns())


@pytest.mark.parametrize("kind", [Answers, reference(Answers)])
def test_an_answer_that_does_not_fit_is_refused(kind):
    answers, estimate = kind(1, 2), Estimate(0.0, "free", {}, "ok", effort=np.ones(3))
    with pytest.raises(ValueError):
        answers.add(None, estimate)
    answers.add(None, Estimate(0.0, "free", {}, "ok"))
    with pytest.raises(IndexError):
        answers.add(None, Estimate(0.0, "free", {}, "ok"))


@given(st.lists(st.sampled_from([0.1, 0.03, 0.0, -0.2, 5.0, -9.0, 1e6])), st.integers(0, 9))
def test_time_is_observed_alike_also_after_a_journey_between_processes(steps, cut):
    times = (1.7e9 + np.cumsum(steps)).tolist()
    ours, plain = ObservedTime(), reference(ObservedTime)()
    assert ours.advance(times[:cut]) == plain.advance(times[:cut])
    ours = pickle.loads(pickle.dumps(ours))
    assert ours.advance(times[cut:]) == plain.advance(times[cut:])
    assert (ours.elapsed, ours.period) == (plain.elapsed, plain.period)
