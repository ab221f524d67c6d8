"""Steps the arm in MuJoCo under a 1 kHz position servo."""

from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from dense_armor_ros.estimator.sample import Array

from .motion import HOME, commanded_velocity
from .script import Grip, Script, Touch

JOINTS = ("base", "shoulder", "elbow", "wrist_1", "wrist_2", "wrist_3")
TICK_S = 0.001

INTEGRAL_RATE = 8.0  # the servo's integral gain over its proportional gain, in 1/s
LOAD_FRICTION = 0.06  # extra Coulomb friction per unit of torque through the gear
STICTION = 0.25  # extra friction at standstill, as a share
STRIBECK_SPEED = 0.02  # rad/s over which stiction fades
FRICTION_TICKS = 5  # friction levels change slowly, so they need not be set on every tick
HANDOVER_S = 0.12  # a payload's weight passes between table and gripper in this time
DRAG_TURN_S = 0.1  # a dragging hand follows a change of direction in this time


@dataclass(frozen=True)
class Trace:
    """True values, one row per servo tick."""

    position: Array
    """Of the motors, in joint radians."""
    motor_torque: Array
    gear_torque: Array
    """What the gear passes on to the link."""
    friction: Array


def simulate(script: Script) -> Trace:
    """Run a script from rest at the home pose."""
    model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("arm.xml")))
    data = mujoco.MjData(model)
    motor, gear = slice(0, None, 2), slice(1, None, 2)
    stiffness, viscous = model.jnt_stiffness[gear], model.dof_damping[motor]
    coulomb = model.dof_frictionloss[motor].copy()
    kp, kv = model.actuator_gainprm[:, 0], -model.actuator_biasprm[:, 2]

    ticks = round(script.program.time / TICK_S)
    speed = commanded_velocity(script.program.moves, ticks, TICK_S)
    target = HOME + (np.cumsum(speed, axis=0) - speed) * TICK_S
    command = target + speed * kv / kp
    forces = _forces(script.touches, ticks)
    masses = _masses(script.grips)

    # These views stay valid, and fetching them anew would cost as much as the physics.
    qpos, ctrl, applied = data.qpos, data.ctrl, data.qfrc_applied
    position, velocity, deflection = qpos[motor], data.qvel[motor], qpos[gear]
    torque, dry_friction = data.actuator_force, data.qfrc_constraint[motor]
    friction_level = model.dof_frictionloss[motor]

    position[:] = HOME
    mujoco.mj_forward(model, data)
    deflection[:] = -data.qfrc_bias[gear] / stiffness
    integral = data.qfrc_bias[motor] / kp

    states = np.empty((ticks, model.nq))
    torques, frictions = np.empty_like(target), np.empty_like(target)
    direction, touching = np.zeros(3), None
    for tick in range(ticks):
        if tick % FRICTION_TICKS == 0:
            level = coulomb + LOAD_FRICTION * np.abs(stiffness * deflection)
            friction_level[:] = level * (1 + STICTION * np.exp(-np.abs(velocity) / STRIBECK_SPEED))
        if tick in masses:
            _hold(model, masses[tick])
        if tick in forces:
            touch, force_n = forces[tick]
            if touch is not touching:
                direction, touching = touch.direction.copy(), touch
            _apply(model, data, touch, force_n, direction)
        elif touching is not None:
            applied[:], touching = 0.0, None
        integral += (target[tick] - position) * (INTEGRAL_RATE * TICK_S)
        np.add(command[tick], integral, out=ctrl)
        mujoco.mj_step(model, data)
        states[tick], torques[tick], frictions[tick] = qpos, torque, dry_friction
    if data.warning.number.any():
        raise RuntimeError("MuJoCo reported an unstable simulation")

    moved = np.diff(states[:, motor], axis=0, prepend=[HOME]) / TICK_S
    return Trace(
        states[:, motor], torques, -stiffness * states[:, gear], viscous * moved - frictions
    )


def force_profile(touch: Touch) -> tuple[int, Array]:
    """The first tick of a touch, and its force in newtons on that tick and those after."""
    ticks = np.arange(int(touch.start / TICK_S), int(touch.end / TICK_S) + 1)
    return int(ticks[0]), touch.magnitude((ticks + 0.5) * TICK_S)


def _forces(touches: list[Touch], ticks: int) -> dict[int, tuple[Touch, float]]:
    forces = {}
    for touch in touches:
        first, profile = force_profile(touch)
        if first + len(profile) > ticks or first in forces:
            raise ValueError(f"the {touch.kind} at {touch.start:.2f} s does not fit the script")
        forces.update({first + i: (touch, force) for i, force in enumerate(profile.tolist())})
    return forces


def _masses(grips: list[Grip]) -> dict[int, float]:
    masses, held = {}, 0.0
    for grip in grips:
        ramp = np.linspace(held, grip.mass_kg, round(HANDOVER_S / TICK_S))
        masses.update(dict(enumerate(ramp.tolist(), round(grip.time / TICK_S))))
        held = grip.mass_kg
    return masses


def _hold(model: mujoco.MjModel, mass_kg: float) -> None:
    body = model.body("payload")
    change = max(mass_kg, 0.001) - body.mass[0]
    body.inertia[:] *= 1 + change / body.mass[0]
    body.mass[0] += change
    # The payload is the tip of a single chain, so it is part of every body's subtree.
    model.body_subtreemass[:] += change


def _apply(
    model: mujoco.MjModel, data: mujoco.MjData, touch: Touch, force_n: float, direction: Array
) -> None:
    """Set the touch's force on its link, and turn `direction` in place if it is a drag."""
    body = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, touch.link)
    point = data.xpos[body] + data.xmat[body].reshape(3, 3) @ touch.point
    if touch.kind == "drag":
        jacobian = np.empty((3, model.nv))
        mujoco.mj_jac(model, data, jacobian, None, point, body)
        travel = jacobian @ data.qvel
        direction -= travel / (np.linalg.norm(travel) + 0.01) * (TICK_S / DRAG_TURN_S)
        direction /= np.linalg.norm(direction)
    data.qfrc_applied[:] = 0.0
    mujoco.mj_applyFT(model, data, force_n * direction, np.zeros(3), point, body, data.qfrc_applied)
