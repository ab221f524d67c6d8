"""The cell's arm as a stiff robot that follows streamed setpoints exactly.

Its controller feeds the acceleration forward, so the currents step ten times a second. That is the
hardest case for a driver that reports the motion later than the efforts.
"""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.ndimage import uniform_filter1d

from dense_armor_ros.estimator.labels import CONTACT, FREE
from dense_armor_ros.estimator.sample import Array

from ..curves import resampled
from ..run import Event, Run
from .arm import COULOMB, JOINTS, NM_PER_AMPERE, ROTOR_INERTIA, TICK_S, VISCOUS, build_model
from .robot import NOISE_MOVING, POSITION_NOISE, VELOCITY_NOISE

HOME = np.array([0, -1.2, 1.5, -1.8, -1.5, 0])
SETPOINT_S, SMOOTHING_S, TICKS_PER_SAMPLE = 0.1, 0.04, 5
PUSH_EVERY_S, PUSH_S, BUILD_UP_S = 5.0, 1.0, 0.15


@dataclass(frozen=True)
class Streamed:
    seed: int
    minutes: float
    push_n: float = 0.0
    """At the tool, in random directions; 0 for no pushes."""


def simulate_streamed(settings: Streamed) -> Run:
    rng = np.random.default_rng(settings.seed)
    path = _path(round(60 * settings.minutes / SETPOINT_S), rng)
    speed = np.diff(path, axis=0, prepend=path[:1]) / TICK_S
    change = np.diff(speed, axis=0, prepend=speed[:1]) / TICK_S
    path, speed, change = (table[::TICKS_PER_SAMPLE] for table in (path, speed, change))
    time = (np.arange(len(path)) * TICKS_PER_SAMPLE * TICK_S).round(6)

    force, labels, events = np.zeros((len(time), 3)), np.full(len(time), FREE, object), []
    starts = np.arange(PUSH_EVERY_S, time[-1] - 3, PUSH_EVERY_S) if settings.push_n else ()
    for start in map(float, starts):
        end, direction = start + PUSH_S, rng.normal(size=3)
        shape = (np.minimum(time - start, end - time) / BUILD_UP_S).clip(0, 1)
        force += np.outer(settings.push_n * shape, direction / np.linalg.norm(direction))
        labels[(time >= start) & (time < end)] = CONTACT
        held = start + BUILD_UP_S, end - BUILD_UP_S
        events.append(Event("push", start, end, settings.push_n, "tool", held))

    torque = _link_torque(path, speed, change, force) + ROTOR_INERTIA * change
    torque += COULOMB * np.tanh(speed / 0.01) + VISCOUS * speed
    return Run(
        JOINTS,
        time,
        rng.normal(path, POSITION_NOISE),
        rng.normal(speed, VELOCITY_NOISE),
        rng.normal(torque / NM_PER_AMPERE, NOISE_MOVING),
        labels.tolist(),
        [None] * len(time),
        events,
    )


def _path(setpoints: int, rng: np.random.Generator) -> Array:
    points, speed = [HOME], np.zeros(len(HOME))
    for _ in range(setpoints):
        speed = 0.9 * speed + rng.normal(0, 0.1, len(HOME)) - 0.05 * (points[-1] - HOME)
        points.append(points[-1] + speed * SETPOINT_S)
    path = resampled(np.array(points), np.arange(0, setpoints, TICK_S / SETPOINT_S))
    return uniform_filter1d(path, round(SMOOTHING_S / TICK_S), axis=0, mode="nearest")


def _link_torque(path: Array, speed: Array, change: Array, force: Array) -> Array:
    """What moves the links, and holds them against the force at the tool."""
    model = build_model()
    data, tool = mujoco.MjData(model), model.site("tool").id
    torque, jacobian = np.empty_like(path), np.empty((3, model.nv))
    for row in range(len(path)):
        data.qpos[:], data.qvel[:], data.qacc[:] = path[row], speed[row], change[row]
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        mujoco.mj_rne(model, data, 1, torque[row])
        mujoco.mj_jacSite(model, data, jacobian, None, tool)
        torque[row] -= force[row] @ jacobian
    return torque
