from dataclasses import replace

import numpy as np
from support.streams import ARM, answers, interleaved, moving_arm, part_of, readings, restarts

from dense_armor_ros.estimator.intake import Intake, Reading


def test_joints_are_matched_by_name_on_every_message():
    random = np.random.default_rng(0)
    arm = moving_arm(3)
    shuffled = [arm[0]] + [part_of(sample, random.permutation(6)) for sample in arm[1:]]
    found = readings(Intake(), shuffled)
    for field in ("effort", "position", "velocity"):
        assert [getattr(r, field).tolist() for r in found] == [getattr(s, field) for s in arm]


def test_names_in_another_letter_case_match():
    sample = moving_arm(1, names=[name.upper() for name in ARM])[0]
    assert Intake(ARM).accept(sample).effort.tolist() == sample.effort


def test_parts_are_joined_and_dated_by_one_publishers_clock():
    arm = moving_arm(1)
    first = [part_of(s, (0, 1, 2)) for s in arm]
    second = [part_of(s, (5, 4, 3), time=s.time + 204) for s in arm]
    intake = Intake(ARM)
    found = readings(intake, interleaved(first, second))
    assert [r.effort.tolist() for r in found] == [s.effort for s in arm]
    assert [r.time for r in found] == [s.time for s in arm]
    assert restarts(found) == [0]
    assert intake.ignored == 100 and not intake.skipped


def test_a_part_that_stops_is_a_fault_that_names_its_joints_until_it_returns():
    arm = moving_arm(2)
    intake = Intake(ARM)
    found = answers(intake, [part_of(s, (0, 1, 2)) for s in arm[:100]])
    assert all(skip.ignored for skip in found[:50])
    assert not any(skip.ignored for skip in found[52:])
    assert "not joint4, joint5, joint6" in found[-1].message
    assert intake.missing == ARM[3:]
    assert isinstance(intake.accept(part_of(arm[99], (3, 4, 5))), Reading)
    assert intake.missing == ()


def test_another_robots_stream_becomes_a_fault():
    intake = Intake(["a", "b"])
    last = answers(intake, moving_arm(1))[-1]
    assert (last.cause, last.ignored) == ("missing_joints", False)
    assert intake.missing == ("a", "b")


def test_faults_in_another_devices_message_are_not_ours():
    broken = replace(moving_arm(1)[0], names=["x", "x"], effort=[2e37])
    assert Intake(ARM).accept(broken).ignored
