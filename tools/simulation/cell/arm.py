"""The cell's arm: a UR10e's size, with a gripper.

Links, friction and drive gains follow the UR10e of github.com/shamilmamedov/dynamic_calibration.
The rotor inertias, the servo and the gripper are guesses.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import mujoco
import numpy as np

from dense_armor_ros.estimator.sample import Array

Vector = tuple[float, float, float]

TICK_S = 0.002


@dataclass(frozen=True)
class Link:
    """Its frame is moved from its parent's by `origin`, then turned by `pitch` about y."""

    name: str
    origin: Vector
    pitch: float
    axis: Vector
    mass_kg: float
    centre: Vector
    inertia: Vector


Y, Z, QUARTER = (0, 1, 0), (0, 0, 1), np.pi / 2
LINKS = (
    Link("shoulder", (0, 0, 0.181), 0, Z, 7.778, (0, 0, 0), (0.0315, 0.0315, 0.0219)),
    Link("upper_arm", (0, 0.176, 0), QUARTER, Y, 12.93, (0, 0, 0.3065), (0.4231, 0.4231, 0.0364)),
    Link("forearm", (0, -0.137, 0.613), 0, Y, 3.87, (0, 0, 0.2855), (0.1106, 0.1106, 0.0109)),
    Link("wrist_1", (0, 0, 0.571), QUARTER, Y, 1.96, (0, 0.135, 0), (0.0051, 0.0051, 0.0055)),
    Link("wrist_2", (0, 0.135, 0), 0, Z, 1.96, (0, 0, 0.12), (0.0051, 0.0051, 0.0055)),
    Link("wrist_3", (0, 0, 0.12), 0, Y, 0.202, (0, 0.092, 0), (0.00014, 0.0002, 0.00014)),
)
GRIPPER = Link("gripper", (0, 0.117, 0), 0, Y, 1.1, (0, 0.06, 0), (0.003, 0.001, 0.003))
"""Fixed to the last link, at its flange."""
PART_CENTRE = (0.01, 0.18, 0)
TOUCH_POINTS = {
    "tool": ("gripper", (0, 0.15, 0)),
    "forearm": ("forearm", (0, 0, 0.3)),
    "upper_arm": ("upper_arm", (0, 0, 0.4)),
}
"""Where a touch acts: a link, and a point in its frame."""

JOINTS = tuple(
    f"{name}_joint"
    for name in ("shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3")
)
NM_PER_AMPERE = np.array([10.0, 10.70, 8.46, 9.00, 9.48, 10.12])
VISCOUS = np.array([21.26, 20.22, 10.38, 3.58, 2.49, 3.03])  # N·m s/rad
COULOMB = np.array([12.55, 13.27, 4.99, 2.00, 2.69, 2.30])  # N·m
ROTOR_INERTIA = np.array([3.7, 3.7, 1.5, 0.25, 0.25, 0.25])

SERVO_INERTIA = np.array([12.0, 14.0, 5.0, 0.4, 0.3, 0.25])
SERVO_RAD_S, SERVO_DAMPING = 60.0, 0.8
KP = SERVO_INERTIA * SERVO_RAD_S**2
KD = SERVO_INERTIA * 2 * SERVO_DAMPING * SERVO_RAD_S
KI = 4 * KP


def spaced(values: Iterable[float]) -> str:
    """A vector as XML formats write it."""
    return " ".join(map(str, values))


def build_model() -> mujoco.MjModel:
    """A joint's torque is `ctrl - KP * position - KD * velocity`. Touch points are sites."""
    chain = servos = ""
    for i, (link, joint) in enumerate(zip(LINKS, JOINTS, strict=True)):
        # Stiff friction constraints, so that a joint at rest sticks instead of creeping.
        chain += f"""{_opened_body(link)}
          <joint name="{joint}" axis="{spaced(link.axis)}" armature="{ROTOR_INERTIA[i]}"
            damping="{VISCOUS[i]}" frictionloss="{COULOMB[i]}"
            solreffriction="0.004 1" solimpfriction="0.98 0.98 0.001"/>"""
        servos += f'<general joint="{joint}" biastype="affine" biasprm="0 {-KP[i]} {-KD[i]}"/>'
    return mujoco.MjModel.from_xml_string(f"""<mujoco>
      <compiler angle="radian"/>
      <option timestep="{TICK_S}" integrator="implicitfast"><flag contact="disable"/></option>
      <worldbody>{chain}{_opened_body(GRIPPER)}
        <body name="part" pos="{spaced(PART_CENTRE)}">
          <inertial mass="1e-6" pos="0 0 0" diaginertia="1e-9 1e-9 1e-9"/>
        </body>{"</body>" * (len(LINKS) + 1)}
      </worldbody>
      <actuator>{servos}</actuator></mujoco>""")


def _opened_body(link: Link) -> str:
    sites = "".join(
        f'<site name="{name}" pos="{spaced(point)}"/>'
        for name, (body, point) in TOUCH_POINTS.items()
        if body == link.name
    )
    return f"""<body name="{link.name}" pos="{spaced(link.origin)}" euler="0 {link.pitch} 0">
      <inertial mass="{link.mass_kg}" pos="{spaced(link.centre)}"
        diaginertia="{spaced(link.inertia)}"/>{sites}"""


class Kinematics:
    def __init__(self) -> None:
        self._model = build_model()
        self._data = mujoco.MjData(self._model)

    def jacobian(self, position: Array, point: str) -> Array:
        """A touch point's linear, then angular velocity for each joint's."""
        model, data, jacobian = self._model, self._data, np.zeros((6, len(JOINTS)))
        data.qpos[:] = position
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], model.site(point).id)
        return jacobian

    def solve(self, pose: Array) -> Array:
        """Elbow-up joint angles that put the tool at x, y, z and a yaw, pointing down."""
        x, y, _, yaw = pose
        pan = np.arctan2(y, x) % (2 * np.pi) if x < 0 else np.arctan2(y, x)
        position, tool = np.array([pan - 0.2, -1.2, 1.6, -1.97, -1.57, 0]), self._data.site("tool")
        for _ in range(50):
            jacobian = self.jacobian(position, "tool")
            error = np.r_[pose[:3] - tool.xpos, np.cross(tool.xmat[1::3], (0, 0, -1))]
            if np.abs(error).max() < 1e-5:
                return np.r_[position[:5], position[0] - yaw]
            step = np.linalg.lstsq(jacobian[:5, :5], error[:5], rcond=None)[0]
            position[:5] += step.clip(-0.4, 0.4)
        raise ValueError(f"the arm cannot reach {pose[:3]}")
