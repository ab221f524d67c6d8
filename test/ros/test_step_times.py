import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.ros.step_times import StepTimes


@given(times=st.lists(st.floats(0.001, 1000), min_size=1), share=st.floats(0.01, 1))
def test_a_quantile_is_never_too_low_and_at_most_a_twentieth_too_high(times, share):
    steps = StepTimes()
    for part in (times[:3], [], times[3:]):
        steps.recent_s += [time / 1000 for time in part]
        steps.tally(budget_ms=10)
    exact = sorted(times)[math.ceil(share * len(times)) - 1]
    assert exact * (1 - 1e-9) <= steps.quantile_ms(share) <= exact * 1.05 * (1 + 1e-9)
    assert steps.mean_ms == pytest.approx(sum(times) / len(times))
    assert steps.overruns == len([time for time in times if time > 10])
