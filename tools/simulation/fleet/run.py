"""A run of one robot: what its driver publishes, and what really touched it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from dense_armor_ros.estimator.labels import FREE
from dense_armor_ros.estimator.sample import Array

from ..cell.touches import LABELS
from ..curves import low_pass
from ..run import Event, Run
from .arms import TICK_S, Build
from .motions import plan_motion
from .physics import Trace, follow
from .robot import Robot
from .touches import CLAMP_HELD_S, plan_touches

TICKS_PER_SAMPLE = 2


@dataclass(frozen=True)
class Trial:
    build: Build
    motion: str
    """One of `MOTIONS`."""
    seed: int = 1
    minutes: float = 5.0
    touch_every_s: float = 0.0
    """About this long between touches; 0 for none."""


def simulate(trial: Trial) -> Run:
    """Sampled at 100 Hz, with jitter in the stamps. A part that is held is named `part`."""
    robot, ticks = Robot(trial.build), round(60 * trial.minutes / TICK_S)
    streams = np.random.SeedSequence([trial.seed, trial.build.unit]).spawn(3)
    motion, timing, noise = map(np.random.default_rng, streams)
    plan = plan_motion(robot, trial.motion, ticks, motion)
    plan, touches = plan_touches(robot, plan, ticks, trial.touch_every_s, timing)
    trace = follow(robot, plan, touches, ticks, noise)

    time, labels, events = np.arange(1, ticks + 1) * TICK_S, np.full(ticks, FREE, object), []
    for touch in touches:
        newtons = trace.newtons[touch.tick :][: len(touch.sizes)]
        if newtons.any():
            first, last = touch.tick + np.flatnonzero(newtons)[[0, -1]]
            labels[first : last + 1] = LABELS[touch.kind]
            full = np.flatnonzero(touch.sizes == touch.sizes.max())[[0, -1]] * TICK_S
            held = time[touch.tick] + np.array(CLAMP_HELD_S if touch.kind == "clamp" else full)
            start, end, peak = map(float, (time[first], time[last], newtons.max()))
            events.append(Event(touch.kind, start, end, peak, touch.link, tuple(held.tolist())))
    stamps = time + noise.normal(0, robot.arm.jitter_s, ticks).clip(-0.004, 0.004)
    kept = slice(0, ticks, TICKS_PER_SAMPLE)
    return Run(
        robot.joints,
        *(column[kept].round(6) for column in (stamps, *_sense(robot, trace, noise))),
        labels[kept].tolist(),
        ["part" if holding else "" for holding in plan.holding[kept]],
        events,
    )


def _sense(robot: Robot, trace: Trace, rng: Generator) -> tuple[Array, Array, Array]:
    """Position, velocity and effort as the driver has them."""
    arm, angle, speed = robot.arm, trace.position[:, ::2], trace.velocity[:, ::2]
    if arm.nm_per_ampere:
        # Commutation adds noise.
        effort, noise = trace.motor_torque, robot.noise * (1 + 2 * np.tanh(np.abs(speed) / 0.1))
    else:
        # A torque sensor also feels the bearing's share of the friction, and the gear's wave.
        twist = trace.position[:, 1::2]
        wave = 0.02 * robot.coulomb * np.sin(2 * arm.gear_ratio * angle + robot.phases[4])
        effort, noise = -robot.stiffness * twist - 0.08 * trace.friction[:, ::2] + wave, robot.noise
        angle, speed = angle + twist, speed + trace.velocity[:, 1::2]
    offset, step = robot.noise * np.cos(robot.phases[4]), robot.noise / 3
    count_rad = 2 * np.pi / 2**arm.encoder_bits
    effort = low_pass(effort + noise * rng.normal(size=effort.shape), arm.driver_hz, TICK_S)
    speed = speed + rng.normal(0, 0.0005 + 20 * count_rad, speed.shape)
    return (
        np.round(angle / count_rad + rng.normal(0, 0.3, angle.shape)) * count_rad,
        low_pass(speed, arm.driver_hz, TICK_S),
        np.round((effort + offset) / step) * step / robot.nm_per_unit,
    )
