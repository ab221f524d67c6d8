from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest
from support.streams import ARM, answers, moving_arm, readings, restarts

from dense_armor_ros.estimator.intake import Intake, Skip

EPOCH = 1.7e9


def stamped(times, receipts=None):
    arm = moving_arm(len(times) / 100)
    receipts = [None] * len(times) if receipts is None else receipts
    rows = zip(arm, times, receipts, strict=True)
    return [replace(sample, time=time, receipt_time=receipt) for sample, time, receipt in rows]


def steady(count, start=0.0):
    return [start + i / 100 for i in range(count)]


@pytest.mark.parametrize("rate_hz", [20, 100, 1000])
def test_the_rate_comes_from_the_stamps(rate_hz):
    intake = Intake()
    found = readings(intake, moving_arm(3, rate_hz))
    assert intake.rate_hz == pytest.approx(rate_hz)
    assert [r.dt for r in found[1:]] == pytest.approx([1 / rate_hz] * (3 * rate_hz - 1))
    assert restarts(found) == [0]


def test_jittering_stamps_offset_from_receipt_are_used_as_they_are():
    times = (EPOCH + 204 + np.cumsum(np.random.default_rng(0).uniform(0.002, 0.03, 200))).tolist()
    found = readings(Intake(), stamped(times, steady(200, EPOCH)))
    assert [r.time for r in found] == times
    assert [r.dt for r in found[1:]] == np.diff(times).tolist()


@pytest.mark.parametrize("receipts", [None, steady(8, EPOCH)])
@pytest.mark.parametrize("rest", [[0.06, 0.07, 0.08], [0.05, 0.06, 0.07]])
def test_an_isolated_repeated_time_is_one_period_later_and_resets_nothing(receipts, rest):
    found = readings(Intake(), stamped([0.01, 0.02, 0.03, 0.04, 0.04, *rest], receipts))
    assert (found[4].time, found[4].dt) == pytest.approx((0.05, 0.01))
    assert restarts(found) == [0]
    assert np.diff([r.time for r in found]).min() > 0.002
    assert found[-1].time == rest[-1]


def test_two_swapped_stamps_reset_nothing():
    times = steady(20)
    times[10], times[11] = times[11], times[10]
    found = readings(Intake(), stamped(times))
    assert restarts(found) == [0] and found[-1].time == times[-1]


@pytest.mark.parametrize("stamp", [0.0, EPOCH + 204])
def test_receipt_time_stands_in_for_stamps_that_are_zero_or_frozen(stamp):
    intake = Intake()
    receipts = [EPOCH + i / 50 for i in range(100)]
    found = readings(intake, stamped([stamp] * 100, receipts))
    assert [r.time for r in found[3:]] == receipts[3:]
    assert max(restarts(found)) <= 3
    assert intake.on_receipt_time and intake.rate_hz == pytest.approx(50, rel=1e-3)


def test_stamps_are_used_again_once_they_run():
    times = [0.0] * 50 + steady(100, 7.0)
    found = readings(Intake(), stamped(times, steady(150, EPOCH)))
    assert len(found) == 150 and found[-1].time == times[-1]


def test_a_simulators_coarse_clock_does_not_restart_at_every_tick():
    times = [5 + i // 10 / 10 for i in range(300)]
    assert len(restarts(readings(Intake(), stamped(times, steady(300, EPOCH))))) == 2


def test_time_that_stands_still_with_nothing_to_stand_in_is_a_fault():
    last = answers(Intake(), stamped([3.0] * 100))[-1]
    assert last.cause == "time" and "stands still" in last.message


@pytest.mark.parametrize("wild", [1e154, nan, inf, -inf, 0.0, EPOCH + 1e7])
def test_one_wild_stamp_is_skipped_and_leaves_the_clock_alone(wild):
    times = steady(40, EPOCH)
    found = answers(Intake(ARM), stamped([*times[:20], wild, *times[20:]]))
    skip = found.pop(20)
    assert isinstance(skip, Skip) and skip.time == times[19]
    assert [r.time for r in found] == times
    assert restarts(found) == [0]


@pytest.mark.parametrize(
    "times",
    [
        [0.0, *steady(40, EPOCH)],
        [1e154, *steady(40, EPOCH)],
        [*steady(20), 500.0, *steady(20, 0.2)],
    ],
)
def test_the_clock_recovers_at_once_from_a_bad_first_stamp_or_one_far_ahead(times):
    found = readings(Intake(), stamped(times))
    assert len(found) >= 40
    assert [r.time for r in found[-20:]] == times[-20:]
    assert [r.dt for r in found] == pytest.approx([0.01] * len(found), rel=1e-3)


@pytest.mark.parametrize("resumes_at", [100.0, 101.6, 5000.0])
def test_a_jump_back_or_a_long_gap_restarts_once_with_a_nominal_step(resumes_at):
    found = readings(Intake(), stamped(steady(100, 100.0) + steady(50, resumes_at)))
    assert restarts(found) == [0, 100]
    assert (found[100].time, found[100].dt) == pytest.approx((resumes_at, 0.01))


def test_a_clock_that_is_set_by_years_is_believed_at_the_second_sample():
    found = readings(Intake(), stamped(steady(50, 10.0) + steady(50, EPOCH)))
    assert restarts(found) == [0, 50] and found[50].time == EPOCH + 0.01


def test_a_new_stretch_may_start_at_any_time():
    intake = Intake()
    readings(intake, moving_arm(1, start=EPOCH))
    intake.new_stretch()
    first = intake.accept(moving_arm(1, start=0.0)[0])
    assert (first.time, first.restart, first.rejoined) == (0.0, True, False)
