"""The arm's torques and Jacobians, against Pinocchio's own reading of the same URDF."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.chains import MOVING, chain

from dense_armor_ros.estimator.model.rigid.arm import Arm
from dense_armor_ros.estimator.model.rigid.description import parse_description
from dense_armor_ros.estimator.model.rigid.tree import reduce_to

pinocchio = pytest.importorskip("pinocchio", reason="Pinocchio is not installed")


def ours(text, joints):
    arm = Arm(reduce_to(parse_description(text), joints, "", ()))
    return arm, np.concatenate([body.inertia for body in arm.tree.bodies])


def theirs(text, position):
    model = pinocchio.buildModelFromXML(text)
    return model, model.createData(), np.r_[np.cos(position[0]), np.sin(position[0]), position[1:]]


@given(st.integers(0, 10**6))
def test_torques_and_the_tools_jacobian_are_those_of_the_urdf(seed):
    random = np.random.default_rng(seed)
    text, (position, velocity, acceleration) = chain(random), random.uniform(-2, 2, (3, 4))
    (arm, inertias), (model, data, q) = ours(text, MOVING[::-1]), theirs(text, position)
    state = position[::-1], velocity[::-1], acceleration[::-1]
    torque = pinocchio.rnea(model, data, q, velocity, acceleration)[::-1]
    assert arm.regressors(*(x[None] for x in state))[:, 0] @ inertias == pytest.approx(torque)

    frame, aligned = model.getFrameId("l7"), pinocchio.ReferenceFrame.LOCAL_WORLD_ALIGNED
    jacobian = pinocchio.computeFrameJacobian(model, data, q, frame, aligned)
    pinocchio.framesForwardKinematics(model, data, q)
    places, found = arm.jacobians(state[0], np.array([arm.tree.tool]), arm.tree.tool_point[None])
    assert found[0] == pytest.approx(jacobian[:, ::-1])
    assert places[0] == pytest.approx(data.oMf[frame].translation)
    place, at_tool = arm.tool_jacobian(state[0])
    assert arm.tool_position(state[0]) == pytest.approx(places[0]) == place
    assert at_tool == pytest.approx(found[0])


def test_a_mimic_joint_loads_the_joint_that_drives_it():
    mimic = '<mimic joint="j4" multiplier="-2" offset="0.3"/>'
    arm, inertias = ours(chain(np.random.default_rng(0), mimic), MOVING[:3])
    state = np.random.default_rng(1).uniform(-1, 1, (3, 3))
    full = np.c_[state, -2 * state[:, 2] + (0.3, 0, 0)]
    model, data, q = theirs(chain(np.random.default_rng(0)), full[0])
    torque = pinocchio.rnea(model, data, q, full[1], full[2])
    expected = torque[:3] + (0, 0, -2 * torque[3])
    assert arm.regressors(*state[:, None])[:, 0] @ inertias == pytest.approx(expected)
