"""One built robot in MuJoCo: each joint is a servoed motor, joined to its link by a spring."""

import mujoco
import numpy as np
import pinocchio as pin

from dense_armor_ros.estimator.sample import Array

from ..cell.arm import spaced
from .arms import STEP_S, Build, Pair
from .description import exact_urdf


class Robot:
    """In MuJoCo's arrays, the even degrees of freedom are motors and the odd ones gears' twists."""

    def __init__(self, build: Build) -> None:
        self.arm = arm = build.arm
        self.count = count = len(arm.home)
        self.home, self.span = np.array(arm.home, float), np.array(arm.span)
        rng = np.random.default_rng([build.unit, *arm.urdf.encode()])

        def per_joint(pair: Pair, spread: float = 0.0) -> Array:
            nominal = np.where(np.arange(count) <= arm.shoulder_elbow_wrist[1], *pair)
            return nominal * rng.uniform(1 - spread, 1 + spread, count)

        self.coulomb = per_joint(arm.coulomb, 0.25)
        self.rotor = per_joint(arm.rotor)
        self.noise = per_joint(arm.noise, 0.2)
        self.stiffness = per_joint(arm.stiffness, 0.2)
        self.nm_per_unit = per_joint(
            arm.nm_per_ampere or (1, 1), 0.05 if arm.nm_per_ampere else 0.01
        )
        self.viscous = self.coulomb * rng.uniform(0.8, 1.6, count)
        self.stiction = rng.uniform(0.1, 0.3, count)
        self.load_friction = rng.uniform(0.04, 0.1, count)
        self.phases = rng.uniform(0, 2 * np.pi, (5, count))
        """Of the cables' pull, two waves in the friction, the motor's ripple and the sensor's."""
        bandwidth = per_joint((arm.servo_rad_s, 1.8 * arm.servo_rad_s))
        self.program_seed = rng.integers(2**31)

        chain = pin.buildModelFromXML(exact_urdf(arm))
        self.joints = tuple(chain.names)[1:]
        at_home = pin.integrate(chain, pin.neutral(chain), self.home)
        self.inertia = self.rotor + np.diag(pin.crba(chain, chain.createData(), at_home))
        self.kp, self.kd = self.inertia * bandwidth**2, self.inertia * 1.6 * bandwidth
        self.model = self._model_of(chain)
        self.model.actuator_biasprm[:, 1], self.model.actuator_biasprm[:, 2] = -self.kp, -self.kd
        self.data, self.tool_body = mujoco.MjData(self.model), self.model.nbody - 1

    def tool_at(self, angles: Array) -> tuple[Array, Array]:
        """The tool's position, and its linear and angular Jacobian."""
        self.data.qpos[::2], jacobian = angles, np.zeros((6, self.model.nv))
        mujoco.mj_fwdPosition(self.model, self.data)
        mujoco.mj_jacBody(self.model, self.data, jacobian[:3], jacobian[3:], self.tool_body)
        return self.data.xpos[self.tool_body].copy(), jacobian[:, ::2]

    def shifted(self, angles: Array, offset: tuple[float, float, float]) -> Array:
        """The angles that move the tool by `offset` without turning it."""
        step = np.r_[offset, 0, 0, 0] / 10
        for _ in range(10):
            angles = angles + np.linalg.pinv(self.tool_at(angles)[1], 0.02) @ step
        return angles

    def _model_of(self, chain: pin.Model) -> mujoco.MjModel:
        """Its last body is the part that is held, at the tool point."""
        data, bodies, motors = chain.createData(), "", ""
        pin.computeJointJacobians(chain, data, pin.neutral(chain))
        for j, name in enumerate(self.joints):
            place, link = chain.jointPlacements[j + 1], chain.inertias[j + 1]
            axis = spaced(pin.getJointJacobian(chain, data, j + 1, pin.LOCAL)[3:, j])
            moments = (link.inertia + 2e-4 * np.eye(3))[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
            bodies += f"""
              <body pos="{spaced(place.translation)}" xyaxes="{spaced(place.rotation.T.flat[:6])}">
                <inertial mass="{link.mass}" pos="{spaced(link.lever)}"
                  fullinertia="{spaced(moments)}"/>
                <joint name="{name}" axis="{axis}" armature="{self.rotor[j]}"
                  frictionloss="1" damping="{0.5 * self.viscous[j]}"
                  solreffriction="{2 * STEP_S} 1" solimpfriction="0.999 0.999 0.001"/>
                <joint axis="{axis}" stiffness="{self.stiffness[j]}"
                  damping="{0.7 * STEP_S * self.stiffness[j]}"/>"""
            motors += f'<general joint="{name}" dyntype="integrator" biastype="affine"/>'
        tool = np.array(self.arm.tool)
        for mass, where in ((self.arm.gripper_kg, 0.7 * tool + 0.01), (1e-6, tool)):
            bodies += f"""<body pos="{spaced(where)}">
              <inertial mass="{mass}" pos="0 0 0" diaginertia="1e-3 1e-3 1e-3"/></body>"""
        return mujoco.MjModel.from_xml_string(f"""<mujoco>
          <compiler balanceinertia="true"/>
          <option timestep="{STEP_S}" integrator="Euler" tolerance="1e-7">
            <flag contact="disable" sensor="disable" island="disable"/>
          </option>
          <worldbody>{bodies}{"</body>" * self.count}</worldbody>
          <actuator>{motors}</actuator></mujoco>""")
