"""The cell's arm on a rail or a lift whose effort is not measured."""

from dataclasses import replace

import numpy as np
import pytest
from support.described import TEXT, described, untouched

from dense_armor_ros.estimator import JointSample
from tools.simulation.cell import NM_PER_AMPERE, urdf_text

pinocchio = pytest.importorskip("pinocchio")
STROKE_M, SECONDS, START_S = 1.5, 1.5, 4.0


def on_carriage(axis):
    joint = (
        '<link name="floor"/><joint name="rail" type="prismatic"><parent link="floor"/><child '
        f'link="base"/><axis xyz="{axis[0]} {axis[1]} {axis[2]}"/><limit lower="-3" upper="3" '
        'effort="1" velocity="1"/></joint></robot>'
    )
    return TEXT.replace("</robot>", joint)


def carried(axis):
    """Each of the arm's samples with the rail's position and speed, as it makes one brisk move."""
    model = pinocchio.buildModelFromXML(urdf_text(gripper=True))
    data, weight = model.createData(), model.gravity.linear.copy()
    for sample, _ in untouched().between(0, 7):
        turn = 2 * np.pi * np.clip((sample.time - START_S) / SECONDS, 0, 1)
        x, v = (
            STROKE_M * (turn - np.sin(turn)) / (2 * np.pi),
            STROKE_M * (1 - np.cos(turn)) / SECONDS,
        )
        a = STROKE_M * 2 * np.pi * np.sin(turn) / SECONDS**2
        torques = []
        for model.gravity.linear in (weight - a * np.array(axis), weight):
            torques.append(pinocchio.computeGeneralizedGravity(model, data, sample.position).copy())
        yield replace(sample, effort=sample.effort + np.subtract(*torques) / NM_PER_AMPERE), x, v


def unheard(sample, x, v):
    return [sample]


def in_one_message(sample, x, v):
    effort, position, velocity = sample.effort, sample.position, sample.velocity
    values = [*effort, np.nan], [*position, x], [*velocity, v]
    return [JointSample(sample.time, (*sample.names, "rail"), *values)]


def apart_and_without_velocity(sample, x, v):
    return [JointSample(sample.time, ("cell_rail",), (), [x]), sample]


@pytest.mark.slow
@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 0, 1)])
@pytest.mark.parametrize("messages", [unheard, in_one_message, apart_and_without_velocity])
def test_its_motion_is_no_touch_once_its_position_is_given(axis, messages):
    estimator = described()
    estimator.set_urdf(on_carriage(axis))
    estimates = [[estimator.update(one) for one in messages(*row)][-1] for row in carried(axis)]
    assert ("contact" in {one.label for one in estimates}) == (messages is unheard)
    plain = described()
    last = [plain.update(sample) for sample, _ in untouched().between(0, 7)][-1]
    moved = STROKE_M * np.array(axis) * (messages is not unheard)
    assert estimates[-1].tool_point == pytest.approx(last.tool_point + moved, abs=0.05)
