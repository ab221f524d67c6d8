"""The arm under its controller, one sample at a time, and what its driver publishes."""

from collections.abc import Mapping

import mujoco
import numpy as np

from dense_armor_ros.estimator.sample import Array

from .arm import COULOMB, KD, KI, KP, NM_PER_AMPERE, VISCOUS, build_model
from .settings import Cell

# These are guesses.
WARM_UP_MIN = 25.0  # the time constant of the gearboxes' temperature
COLD_VISCOUS, COLD_COULOMB = 0.3, 0.1  # extra friction when cold, as shares
LOAD_FRICTION = 0.04  # extra Coulomb friction per unit of torque through the gear
COMPENSATED = 0.8  # share of the Coulomb friction that the controller feeds forward
STRIBECK_SPEED = 0.02  # rad/s
HANDOVER_S = 0.03  # the time constant with which a weight changes hands
PART_INERTIA_PER_KG = 0.002

# In amperes, as in a real UR10e's log of point-to-point moves.
NOISE_MOVING = np.array([0.164, 0.216, 0.161, 0.033, 0.042, 0.029])
NOISE_STILL = np.array([0.046, 0.049, 0.026, 0.014, 0.014, 0.014])
POSITION_NOISE, VELOCITY_NOISE, STILL_SPEED = 2e-5, 0.002, 5e-4

_NO_MOMENT = np.zeros(3)


class Robot:
    """Starts at rest. Of the `cell` it uses the rate, the friction and the tilt."""

    def __init__(self, cell: Cell, position: Array) -> None:
        self.model = build_model()
        self.data = mujoco.MjData(self.model)
        self.mass_kg = 0.0
        """What the gripper now carries."""
        self._cell, self._samples, self._part = cell, 0, self.model.body("part").id
        self._integral, self._inertial = np.zeros(len(position)), np.zeros(len(position))
        self._coulomb = COULOMB
        tilt = np.radians(cell.tilt_deg)
        self.model.opt.gravity[:] = 9.81 * np.sin(tilt), 0.0, -9.81 * np.cos(tilt)
        self.data.qpos[:] = position
        mujoco.mj_forward(self.model, self.data)

    def step(
        self,
        target: Array,
        speed: Array,
        acceleration: Array,
        mass_kg: float = 0.0,
        forces: Mapping[str, Array] | None = None,
    ) -> tuple[Array, Array, Array]:
        """Run for one sample. Returns position, velocity and motor torque at its start.

        `target`, `speed` and `forces` (newtons in the world, by touch point) each hold one row
        for the whole sample, or one for each of its ticks.
        """
        cell, model, data = self._cell, self.model, self.data
        ticks, period = cell.ticks_per_sample, 1 / cell.rate_hz
        self._set_friction()
        self._hand_over(mass_kg, period)
        target = np.atleast_2d(target)
        mujoco.mj_mulM(model, data, self._inertial, acceleration)
        # The integral leaks, or joints that stick would hunt.
        self._integral += period * (KI * (target[0] - data.qpos) - self._integral)
        friction = VISCOUS * speed + COMPENSATED * COULOMB * np.tanh(speed / STRIBECK_SPEED)
        commands = KP * target + KD * speed + cell.friction * friction
        commands += data.qfrc_bias + self._inertial + self._integral

        position, velocity, ctrl = data.qpos.copy(), data.qvel.copy(), data.ctrl
        for tick in range(ticks):
            ctrl[:] = commands[tick % len(commands)]
            if forces:
                self._apply(forces, tick)
            mujoco.mj_step(model, data)
            if tick == 0:
                torque = data.actuator_force.copy()
        if forces:
            data.qfrc_applied[:] = 0.0
        self._samples += 1
        return position, velocity, torque

    def _set_friction(self) -> None:
        cell, data = self._cell, self.data
        if self._samples % cell.rate_hz == 0:
            cold = np.exp(-(cell.warm_min + self._samples / cell.rate_hz / 60) / WARM_UP_MIN)
            self.model.dof_damping[:] = cell.friction * VISCOUS * (1 + COLD_VISCOUS * cold)
            self._coulomb = COULOMB * (1 + COLD_COULOMB * cold)
        level = cell.friction * (self._coulomb + LOAD_FRICTION * np.abs(data.qfrc_bias))
        if cell.breakaway:
            level *= 1 + cell.breakaway * np.exp(-np.abs(data.qvel) / STRIBECK_SPEED)
        self.model.dof_frictionloss[:] = level

    def _hand_over(self, mass_kg: float, period: float) -> None:
        if abs(mass_kg - self.mass_kg) > 1e-4:
            self.mass_kg += (mass_kg - self.mass_kg) * (1 - np.exp(-period / HANDOVER_S))
            self.model.body_mass[self._part] = self.mass_kg + 1e-6
            self.model.body_inertia[self._part] = self.mass_kg * PART_INERTIA_PER_KG + 1e-9

    def _apply(self, forces: Mapping[str, Array], tick: int) -> None:
        model, data = self.model, self.data
        data.qfrc_applied[:] = 0.0
        for name, rows in forces.items():
            site, force = model.site(name), rows if rows.ndim == 1 else rows[tick]
            point, body = data.site_xpos[site.id], site.bodyid[0]
            mujoco.mj_applyFT(model, data, force, _NO_MOMENT, point, body, data.qfrc_applied)


def sense(
    position: Array, velocity: Array, torque: Array, rng: np.random.Generator, noise: float = 1.0
) -> tuple[Array, Array, Array]:
    """Position, velocity and motor current as published, for one sample or for many."""
    moving = np.tanh(np.abs(velocity) / 0.03)
    sigma = noise * (NOISE_STILL + (NOISE_MOVING - NOISE_STILL) * moving)
    current = torque / NM_PER_AMPERE + sigma * rng.normal(size=torque.shape)
    jittered = velocity + VELOCITY_NOISE * moving * rng.normal(size=torque.shape)
    velocity = np.where(np.abs(velocity) < STILL_SPEED, 0.0, jittered)
    position = position + POSITION_NOISE * rng.normal(size=torque.shape)
    return position.round(5), velocity.round(4), current.round(4)
