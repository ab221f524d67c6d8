import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator.alarm.rule import rule_probabilities
from dense_armor_ros.estimator.teaching.pooling import pooled_touch, share_out

shares, scores = st.floats(0, 1), st.floats(0, 100)
opinions = st.dictionaries(st.sampled_from(["contact", "collision", "slip"]), shares, min_size=1)


@given(shares, shares, shares)
def test_the_pooling_kernel_agrees_with_its_reference(taught, by_rule, weight):
    wanted = reference(pooled_touch)(taught, by_rule, weight)
    assert pooled_touch(taught, by_rule, weight) == pytest.approx(wanted)


@given(shares, opinions, scores, scores)
def test_kernel_and_reference_share_out_a_touch_without_losing_any(touch, taught, push, impact):
    rule = rule_probabilities(push, impact, 8.5, 25.0)
    shared = share_out(touch, dict(taught), rule)
    assert shared == pytest.approx(reference(share_out)(touch, dict(taught), rule))
    assert sum(shared.values()) == pytest.approx(1.0)
    assert shared["free"] <= 1.0 - touch
