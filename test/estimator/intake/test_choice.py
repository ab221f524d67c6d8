from dataclasses import replace
from math import nan, sin

import pytest
from support.streams import ARM, answers, interleaved, moving_arm, part_of, readings, with_joint

from dense_armor_ros.estimator import InputError, JointSample
from dense_armor_ros.estimator.intake import Intake, Reading


def gripper(samples, names=("left_finger", "right_finger")):
    return [
        JointSample(s.time, names, [2 + sin(s.time)] * len(names), [0.04] * len(names))
        for s in samples
    ]


def test_the_first_message_gives_a_reading_and_the_choice_settles_in_two_seconds():
    intake = Intake()
    arm = moving_arm(3)
    early = readings(intake, arm[:190])
    assert not intake.settled
    late = readings(intake, arm[190:])
    assert intake.settled and intake.joints == ARM
    assert [reading.rejoined for reading in early + late] == [True] + [False] * 299


@pytest.mark.parametrize("names", [("left_finger", "right_finger"), ("tool",)])
@pytest.mark.parametrize("head_start_s", [0, 5])
def test_a_gripper_that_spoke_first_gives_way_to_the_arm(names, head_start_s):
    intake = Intake()
    answers(intake, gripper(moving_arm(head_start_s, start=100 - head_start_s), names))
    arm = moving_arm(3)
    found = answers(intake, interleaved(gripper(arm, names), arm))
    assert intake.joints == ARM and intake.settled
    assert found[1].rejoined
    assert [reading.effort.tolist() for reading in found[1::2]] == [s.effort for s in arm]
    assert all(skip.ignored for skip in found[2::2])


def test_a_gripper_does_not_hide_that_the_arm_has_no_efforts():
    intake = Intake()
    arm = [replace(sample, effort=[]) for sample in moving_arm(3)]
    answers(intake, interleaved(gripper(arm), arm))
    assert intake.skipped == {"no_effort": 300}
    assert not intake.settled


def test_a_second_whole_arm_is_left_to_another_estimator():
    intake = Intake()
    other = moving_arm(3, names=[f"other{i}" for i in range(6)])
    assert len(readings(intake, interleaved(moving_arm(3), other))) == 300
    assert intake.joints == ARM


def test_two_publishers_with_half_the_joints_each_make_one_arm():
    intake = Intake()
    arm = moving_arm(3)
    halves = [[part_of(s, indices) for s in arm] for indices in ((0, 1, 2), (3, 4, 5))]
    found = readings(intake, interleaved(gripper(arm), *halves))
    assert intake.joints == ARM and intake.settled
    assert len(found[-1].effort) == 6 and found[-1].time == arm[-1].time
    assert found[-1].effort[:3].tolist() == arm[-1].effort[:3]
    assert not intake.skipped


def test_a_publisher_that_spoke_once_does_not_hold_up_a_small_arm():
    intake = Intake()
    arm = moving_arm(4, names=ARM[:3])
    answers(intake, [JointSample(99.99, ["turntable"], [1.0], [0.5]), *arm[:-1]])
    assert intake.joints == ARM[:3] and intake.settled
    assert isinstance(intake.accept(arm[-1]), Reading)


@pytest.mark.parametrize("name", ["panda_finger_joint1", "joint7"])
@pytest.mark.parametrize("effort", [0.0, 1.5, nan])
def test_a_joint_with_constant_or_nan_effort_on_a_moving_arm_is_left_out(name, effort):
    intake = Intake()
    found = readings(intake, [with_joint(s, name, effort) for s in moving_arm(3)])
    assert intake.joints == ARM
    assert len(found) == 300


def test_a_finger_is_used_when_asked_for():
    intake = Intake([*ARM, "finger"])
    found = readings(intake, [with_joint(s, "finger", 0.0) for s in moving_arm(3)])
    assert len(found[-1].effort) == 7


@pytest.mark.parametrize("level", [0.0, 0.25])
def test_a_quantised_joint_of_an_arm_at_rest_is_kept_but_a_finger_is_not(level):
    intake = Intake()
    at_rest = [
        JointSample(i / 100, ARM, [level, 5 + 0.25 * (i // 9 % 2), 3, 2, 1, 1], [0.3] * 6, [0] * 6)
        for i in range(300)
    ]
    answers(intake, [with_joint(s, "finger", level) for s in at_rest])
    assert intake.joints == ARM and intake.settled


def test_a_joint_whose_first_effort_is_nan_joins_in_the_drivers_order():
    intake = Intake()
    arm = moving_arm(3)
    arm[0].effort[2] = nan
    answers(intake, arm)
    assert intake.joints == ARM


def test_nothing_is_chosen_while_the_servos_are_off():
    intake = Intake()
    answers(intake, [replace(s, effort=[0.0] * 6) for s in moving_arm(5, start=95)])
    assert intake.joints == () and not intake.settled
    assert len(readings(intake, moving_arm(1))) == 100


def test_abstract_features_at_one_second_steps_are_all_accepted():
    intake = Intake()
    rows = [[0.0, 1.0, 7.0], [0.0, 1.0, 7.0], [0.0, 1.0, 7.0], [-2.0, 0.5, 7.0]] * 20
    found = readings(intake, [JointSample(i, "abc", row) for i, row in enumerate(rows)])
    assert [reading.effort.tolist() for reading in found] == rows
    assert not any(reading.restart or reading.rejoined for reading in found[2:])


def test_256_joints_are_the_limit():
    names = [f"j{i}" for i in range(257)]
    sample = JointSample(0.0, names, [1.0] * 257)
    assert len(Intake().accept(JointSample(0.0, names[:256], [1.0] * 256)).effort) == 256
    assert len(Intake(names[:6]).accept(sample).effort) == 6
    with pytest.raises(InputError, match="257 joints.*256"):
        Intake().accept(sample)
    with pytest.raises(InputError, match="257 joints.*256"):
        Intake(names)


def test_a_joint_asked_for_twice_is_refused():
    with pytest.raises(InputError, match="distinct"):
        Intake(["a", "a"])
