from dataclasses import replace
from math import nan

import numpy as np
import pytest
from support.drivers import causes, merged, messages, taken_in

from dense_armor_ros.estimator.intake import Intake, Reading
from tools.analytic_arm import stretch

RUN = stretch(3, joints=4, seed=1)
RUN.time += 1000.0
OURS = messages(RUN)


def copies(offset_s=0.004, **changes):
    return messages(replace(RUN, time=RUN.time + offset_s), **changes)


COPIES = {
    "joint_state_publisher": copies(effort=[], velocity=[], position=[0.0] * 4),
    "no efforts": copies(effort=[]),
    "zero efforts": copies(effort=[0.0] * 4),
    "NaN efforts": copies(effort=[nan] * 4),
    "zero positions": copies(position=[0.0] * 4),
    "clock ahead": copies(204.0),
    "clock behind": copies(-204.0),
    "clock slightly ahead": copies(0.2),
    "clock slightly behind": copies(-0.1),
    "wall clock": copies(1.7e9),
    "zero stamps": copies(time=0.0),
}


@pytest.mark.parametrize("kind", COPIES)
@pytest.mark.parametrize("every", [1, 10])
def test_a_second_publisher_is_ignored_and_named_once(kind, every):
    intake, answers = taken_in(merged(OURS, COPIES[kind], every))
    later = answers[3 * (every + 1) :]
    found = [one for one in later if isinstance(one, Reading)]
    assert [one.time for one in found] == RUN.time[3 * every :].tolist()
    assert not any(one.restart for one in found)
    assert all(isinstance(one, Reading) or one.ignored for one in later)
    (warning,) = intake.warnings
    assert "second publisher" in warning


def test_joint_state_publisher_never_costs_an_answer():
    intake, _ = taken_in(merged(OURS, COPIES["joint_state_publisher"], 10), Intake())
    assert not intake.skipped and intake.ignored == 30


@pytest.mark.parametrize("kind", ["joint_state_publisher", "no efforts", "zero efforts"])
def test_a_copy_does_not_hide_that_the_driver_has_stopped(kind):
    _, answers = taken_in(merged(OURS[:100], COPIES[kind], 10) + COPIES[kind][109::10])
    assert not any(one.ignored for one in answers[116:])


def test_the_other_clock_takes_over_when_ours_stops():
    _, answers = taken_in(merged(OURS[:100], COPIES["clock ahead"], 10) + copies(204.0)[109::10])
    assert set(causes(answers[117:])) == {""} and answers[-1].time > 1204


def test_the_faster_publisher_wins_even_if_the_copy_spoke_first():
    _, answers = taken_in(COPIES["clock ahead"][:1] + merged(OURS, COPIES["clock ahead"], 10))
    found = [one.time for one in answers[55:] if isinstance(one, Reading)]
    assert found == RUN.time[-len(found) :].tolist() and len(found) > 240


def test_a_driver_that_sometimes_omits_its_efforts_is_no_second_publisher():
    flawed = [replace(one, effort=[]) if i % 10 == 9 else one for i, one in enumerate(OURS)]
    intake, answers = taken_in(flawed)
    assert np.count_nonzero(causes(answers) == "no_effort") == 30 and not intake.warnings
