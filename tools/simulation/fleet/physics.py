"""The robot following a plan under its servos, with friction, cables and ripple."""

from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

from dense_armor_ros.estimator.sample import Array

from ..curves import low_pass
from .arms import STEPS_PER_TICK, TICK_S
from .motions import Plan
from .robot import Robot
from .touches import Touch, applying

HANDOVER_TICKS = 20
LOST_RAD = 0.5


@dataclass(frozen=True)
class Trace:
    """The truth at the end of each tick. All but the last two have MuJoCo's columns."""

    position: Array
    velocity: Array
    friction: Array
    motor_torque: Array
    newtons: Array


def follow(robot: Robot, plan: Plan, touches: list[Touch], ticks: int, rng: Generator) -> Trace:
    model, data, arm = robot.model, robot.data, robot.arm
    path = uniform_filter1d(plan.path[: ticks + 1], 2, axis=0, mode="nearest")
    # What varies slowly with the pose is taken along the commanded path, which saves time.
    command, cable, dry = _command(robot, path), _cable(robot, path), _dry(robot, path, rng)
    handover = np.full(HANDOVER_TICKS, arm.part_kg / HANDOVER_TICKS)
    part_kg = 1e-6 + lfilter(handover, 1, plan.holding[:ticks].astype(float))

    mujoco.mj_resetData(model, data)
    angle, twist, speed = data.qpos[::2], data.qpos[1::2], data.qvel[::2]
    friction, masses = model.dof_frictionloss[::2], model.body_mass
    drive, drive_rate, bias, applied = data.act, data.ctrl, data.qfrc_bias[::2], data.qfrc_applied
    angle[:] = path[0]
    mujoco.mj_forward(model, data)
    twist[:], drive[:] = -bias / robot.stiffness, command[0] + bias

    integral, ki = np.zeros(robot.count), robot.kp * arm.integral_rad_s * TICK_S
    per_twist, concave = robot.load_friction * robot.stiffness, 0.4 * robot.viscous
    logged = data.qpos, data.qvel, data.qfrc_constraint, data.actuator_force
    log, newtons = np.empty((ticks, 7 * robot.count)), np.zeros(ticks)
    starts = {touch.tick: touch for touch in touches}
    force: Iterator[float] = iter(())
    for tick in range(ticks):
        integral += ki * (path[tick] - angle) - 0.001 * integral
        drive_rate[:] = (command[tick + 1] + bias + integral - drive) / TICK_S
        pace, sliding = np.abs(speed), dry[tick] + per_twist * np.abs(twist)
        friction[:] = sliding * (1 + robot.stiction * np.exp(-50 * pace))
        friction += concave * np.tanh(2.5 * pace)
        applied[:], masses[-1] = cable[tick], part_kg[tick]
        applied[::2] += 0.12 * sliding * np.sin(2 * arm.gear_ratio * angle + robot.phases[3])
        if tick in starts:
            force = applying(robot, starts[tick])
        newtons[tick] = next(force, 0.0)
        mujoco.mj_step(model, data, STEPS_PER_TICK)
        np.concatenate(logged, out=log[tick])
    trace = Trace(*np.split(log, np.array([2, 4, 6]) * robot.count, axis=1), newtons)
    if np.abs(trace.position[:, ::2] - path[1:]).max() > LOST_RAD:
        raise RuntimeError("the servo lost its path")
    return trace


def _command(robot: Robot, path: Array) -> Array:
    """The servo's setpoints as a torque, with a feed-forward that is rough on purpose."""
    speed = np.gradient(path, TICK_S, axis=0)
    forward = 0.8 * robot.inertia * np.gradient(speed, TICK_S, axis=0)
    forward += 0.7 * robot.viscous * speed + 0.6 * robot.coulomb * np.tanh(speed / 0.03)
    return robot.kp * path + robot.kd * speed + low_pass(forward, 20, TICK_S)


def _cable(robot: Robot, path: Array) -> Array:
    offset = (path - robot.home) / robot.span
    coupled = np.sin(1.7 * offset + 1.3 * np.roll(offset, -1, axis=1) + robot.phases[0])
    pull = 0.25 * offset + 0.15 * offset**3 + 0.2 * coupled
    return np.repeat(-0.15 * robot.coulomb * pull, 2, axis=1)


def _dry(robot: Robot, path: Array, rng: Generator) -> Array:
    """Coulomb friction, which wanders with temperature and is uneven over the angle."""
    minutes = np.arange(len(path))[:, None] * TICK_S / 60
    warmth = 1 + 0.03 * np.sin(minutes / 4 + rng.uniform(0, 2 * np.pi))
    uneven = 0.05 * np.sin(2 * path + robot.phases[1]) + 0.03 * np.sin(11 * path + robot.phases[2])
    return robot.coulomb * warmth * (1 + uneven)
