import math

import pytest

from dense_armor_ros.learners import CUSUMDriftDetector

# Median 0 and a standard deviation of 1, by the median absolute deviation.
REFERENCE = [-1 / 1.4826, 1 / 1.4826] * 15


def alarms(values, **arguments):
    detector, found = CUSUMDriftDetector(**arguments), []
    for step, value in enumerate(values):
        detector.update(value)
        if detector.drift_detected:
            found.append(step)
    return found


@pytest.mark.parametrize("level", [3.5, -3.5])
def test_a_shift_alarms_each_time_its_excess_over_k_passes_h(level):
    assert alarms(REFERENCE + [level] * 15, reference="fixed") == [36, 43]


def test_one_sided_ignores_a_fall():
    assert alarms(REFERENCE + [-9.0] * 50, reference="fixed", two_sided=False) == []


def test_reset_on_alarm_takes_the_new_level_as_the_reference():
    values = REFERENCE + [30 + value for value in REFERENCE * 3]
    assert alarms(values, reference="fixed", reset_on_alarm=True) == [30]


def test_an_adaptive_reference_gets_used_to_a_new_level():
    found = alarms(REFERENCE * 2 + [30 + value for value in REFERENCE * 3])
    assert (found[0], found[-1] < 90) == (60, True)


def test_an_adaptive_reference_needs_four_values():
    assert alarms([0, 1, 2, 1e6]) == []
    assert alarms([0, 1, 2, 3, 1e6]) == [4]


def test_a_fixed_reference_slides_on_until_it_has_a_spread():
    assert alarms([5.0] * 99 + REFERENCE + [1e3], reference="fixed", two_sided=False) == [129]


def test_only_min_sigma_sees_a_constant_signal_jump():
    values = [0.0] * 50 + [1.0] * 3
    assert (alarms(values), alarms(values, min_sigma=0.1)) == ([], [52])


def test_non_finite_values_are_skipped():
    values = [math.nan, *REFERENCE, math.inf, 99.0, math.nan]
    assert alarms(values, reference="fixed") == [32]
