"""What the arm is told to do: a program, a planner, a hand on a joystick, or a learned policy."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from dense_armor_ros.estimator.sample import Array

from ..curves import low_pass, resampled
from .arms import TICK_S
from .robot import Robot

Pieces = Iterator[tuple[Array, bool]]
"""Endless stretches of path, each with whether a part is held."""


@dataclass(frozen=True)
class Plan:
    """One row a tick."""

    path: Array
    holding: NDArray[np.bool_]


def program(robot: Robot, rng: Generator) -> Pieces:
    """Picks at one station, and fills six slots at another."""
    arm, layout = robot.arm, np.random.default_rng(robot.program_seed)
    side = np.eye(robot.count)[0] * 0.8
    pick, pallet = (
        robot.home
        + way * side
        + 0.5 * robot.span * layout.uniform(-1, 1, robot.count) * (side == 0)
        for way in (-1, 1)
    )
    slots = [robot.shifted(pallet, (0.06 * x, 0.06 * y, 0)) for x in (-1, 0, 1) for y in (0, 1)]
    stations = [(up, robot.shifted(up, (0, 0, -0.1))) for slot in slots for up in (pick, slot)]
    fast = 0.8 * arm.speed, 0.8 * arm.acceleration, 0.08
    slow = 0.3 * arm.speed, 0.5 * arm.acceleration, 0.08
    here, holding = pick, False
    while True:
        for up, down in stations:
            yield _move(here, up, *fast), holding
            yield _move(up, down, *slow), holding
            yield _stand(down, 0.2), holding
            here, holding = up, not holding
            yield _stand(down, 0.4), holding
            yield _move(down, up, *slow), holding
            yield _stand(up, 0 if holding else rng.uniform(0, 2)), holding


def planner(robot: Robot, rng: Generator) -> Pieces:
    """Random goals, bends and speeds. Half are trapezoids, and half S-curves."""
    arm, here = robot.arm, robot.home
    while True:
        goal = robot.home + robot.span * rng.uniform(-1, 1, robot.count)
        speed = rng.uniform(0.2, 1) * arm.speed
        bend = robot.span * rng.normal(0, 0.3, robot.count) * rng.integers(2)
        acceleration, jerk_s = rng.uniform(0.3, 1) * arm.acceleration, rng.choice([0.015, 0.2])
        yield _move(here, goal, speed, acceleration, jerk_s, bend), False
        yield _stand(goal, rng.uniform(0.1, 1.5)), False
        here = goal


def teleop(robot: Robot, rng: Generator) -> Pieces:
    """Bursts of a hand's shaky speed commands, sent 20 times a second and smoothed by the robot."""
    here, count = robot.home, robot.count
    while True:
        commands, at = [], here
        for _ in range(rng.integers(3, 12)):
            wish = rng.normal(0, 1, count) - 1.2 * (at - robot.home) / robot.span
            wish *= rng.uniform(0.05, 0.3)
            shaky = wish * rng.normal(1, 0.2, (rng.integers(4, 20), count))
            shaky += rng.normal(0, 0.02, count)
            commands.append(np.repeat(shaky.clip(-0.7, 0.7) * robot.arm.speed, 10, axis=0))
            at = at + commands[-1].sum(axis=0) * TICK_S
        speeds = np.vstack([0 * here, *commands, _stand(0 * here, rng.uniform(0.6, 2))])
        speeds = low_pass(low_pass(speeds, 3.5, TICK_S), 8.0, TICK_S)
        path = here + np.cumsum(speeds[1:], axis=0) * TICK_S
        yield path, False
        here = path[-1]


def policy(robot: Robot, rng: Generator) -> Pieces:
    """Ten setpoints a second, joined by straight lines and smoothed over 40 ms."""
    here = robot.home
    while True:
        points, speed = [here], 0 * here
        for _ in range(rng.integers(40, 120)):
            homewards = 0.03 * (robot.home - points[-1]) / robot.span
            speed = 0.9 * speed + robot.arm.speed * (rng.normal(0, 0.06, robot.count) + homewards)
            points.append(points[-1] + 0.1 * speed)
        here = points[-1]
        path = resampled(np.array(points), np.arange(-1, len(points) + 4, TICK_S / 0.1))
        yield uniform_filter1d(path, 8, axis=0, mode="nearest"), False


MOTIONS = {motion.__name__: motion for motion in (program, planner, teleop, policy)}


def plan_motion(robot: Robot, motion: str, ticks: int, rng: Generator) -> Plan:
    """A second's rest, and then the motion for a little longer than the run."""
    stream, pieces, length = MOTIONS[motion](robot, rng), [], 0
    while length <= ticks + 1000:
        pieces.append(next(stream))
        length += len(pieces[-1][0])
    paths, holding = zip((_stand(pieces[0][0][0], 1), False), *pieces, strict=True)
    return Plan(np.concatenate(paths), np.repeat(holding, [len(path) for path in paths]))


def _move(
    start: Array,
    goal: Array,
    speed: float,
    acceleration: float,
    jerk_s: float,
    bend: Array | float = 0.0,
) -> Array:
    """A trapezoid of speed, rounded into an S-curve over `jerk_s`, along a line or a bent path."""
    length = np.abs(goal - start).max() + np.abs(bend).max() + 1e-6
    speed = min(speed, np.sqrt(length * acceleration))
    duration = length / speed + speed / acceleration
    time = np.arange(0, duration, TICK_S)
    rate = np.minimum(np.minimum(time, duration - time) * acceleration, speed) + 1e-9
    share = np.cumsum(np.convolve(rate, np.ones(max(round(jerk_s / TICK_S), 1))))[:, None]
    share /= share[-1]
    return start + share * (goal - start) + 2 * share * (1 - share) * bend


def _stand(angles: Array, seconds: float) -> Array:
    return np.tile(angles, (round(seconds / TICK_S), 1))
