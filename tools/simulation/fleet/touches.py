"""Pushes, impacts and walls: when each comes, and the force that it puts on the arm."""

from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.random import Generator

from dense_armor_ros.estimator.sample import Array

from ..curves import resampled
from .arms import TICK_S
from .motions import Plan
from .robot import Robot

NEWTONS = {"push": (8, 100), "impact": (20, 200), "clamp": (30, 150)}
CLAMP_HELD_S = (0.225, 2.225)
"""At a wall the robot drives in, stops itself, stands for this time, backs out and resumes."""

# The pace along the path at these times after the wall is met.
_DETOUR_S = np.r_[0, 0.075, CLAMP_HELD_S, CLAMP_HELD_S[1] + 0.3 * np.arange(1, 6)]
_DETOUR_PACE = (1, 1, 0, 0, -0.5, -0.5, 0, 0, 1)
_DRIVING_IN = 30  # ticks of the path that the robot covers before it stands


@dataclass(frozen=True)
class Touch:
    kind: str
    tick: int
    link: str
    sizes: Array
    """For each tick: newtons, or a wall's stiffness in N/m."""
    direction: Array


def plan_touches(
    robot: Robot, plan: Plan, ticks: int, every_s: float, rng: Generator
) -> tuple[Plan, list[Touch]]:
    """The plan with a detour at each wall, and the touches."""
    touches, tick = [], round(5 / TICK_S)
    while every_s and tick < ticks - 8 / TICK_S:
        kind = str(rng.choice(list(NEWTONS), p=[0.55, 0.25, 0.2]))
        newtons = robot.arm.force_scale * np.exp(rng.uniform(*np.log(NEWTONS[kind])))
        direction = rng.normal(size=3)
        link = str(rng.choice(["tool", "forearm", "upper_arm"], p=[0.5, 0.3, 0.2]))
        if kind == "clamp":
            tick, travel = _next_straight(robot, plan, range(tick, min(tick + 1000, ticks), 10))
            if travel is None:
                continue
            plan, link, direction = _with_detour(plan, tick), "tool", -travel
            # The wall is taken away before the robot resumes.
            fade = np.minimum(np.arange(round(_DETOUR_S[-2] / TICK_S), 0, -1) / 40, 1)
            sizes = fade * newtons / np.linalg.norm(travel)
        elif kind == "push":
            seconds = rng.uniform(0.6, 1.5)
            time = np.arange(TICK_S, seconds, TICK_S)
            ramp = np.minimum(np.minimum(time, seconds - time) / rng.uniform(0.1, 0.3), 1)
            sizes = newtons * np.sin(np.pi / 2 * ramp) ** 2
        else:
            sizes = newtons * np.sin(np.linspace(0, np.pi, rng.integers(6, 18))[1:-1])
        touches.append(Touch(kind, tick, link, sizes, direction / np.linalg.norm(direction)))
        tick += len(sizes) + round(rng.uniform(0.6, 1.2) * every_s / TICK_S)
    return plan, [touch for touch in touches if touch.tick + len(touch.sizes) < ticks]


def applying(robot: Robot, touch: Touch) -> Iterator[float]:
    """Adds the touch to the applied forces, one tick at a time, and yields its newtons."""
    data, direction = robot.data, touch.direction
    shoulder, elbow, wrist = (joint + 1 for joint in robot.arm.shoulder_elbow_wrist)
    body, near, far = {
        "tool": (robot.tool_body,) * 3,
        "forearm": (elbow, elbow, wrist),
        "upper_arm": (elbow - 1, shoulder, elbow),
    }[touch.link]
    origin, depth = 0.3 * data.xpos[near] + 0.7 * data.xpos[far], 0.0
    local = (origin - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
    for size in touch.sizes:
        point = data.xpos[body] + data.xmat[body].reshape(3, 3) @ local
        if touch.kind == "clamp":
            before, depth = depth, (origin - point) @ direction
            size *= max(depth + 2 * (depth - before), 0.0) * (depth > 0)
        force = size * direction
        mujoco.mj_applyFT(robot.model, data, force, np.zeros(3), point, body, data.qfrc_applied)
        yield size


def _next_straight(robot: Robot, plan: Plan, ticks: range) -> tuple[int, Array | None]:
    """The first of these at which the tool could drive into a wall, and how far it would."""
    for tick in ticks:
        before, start, soon, later = (
            robot.tool_at(plan.path[tick + ahead])[0] for ahead in (-_DRIVING_IN, 0, 1, _DRIVING_IN)
        )
        travel = later - start
        depth = np.linalg.norm(travel)
        along = min((soon - start) @ travel * _DRIVING_IN, (start - before) @ travel)
        gripping = len(set(plan.holding[tick - 120 : tick + 120])) > 1
        if 0.008 < depth < 0.07 and along > 0.5 * depth**2 and not gripping:
            return tick, travel
    return ticks[-1], None


def _with_detour(plan: Plan, tick: int) -> Plan:
    pace = np.interp(np.arange(0, _DETOUR_S[-1], TICK_S), _DETOUR_S, _DETOUR_PACE)
    progress = tick + np.cumsum(pace)
    detour, resume = resampled(plan.path, progress), round(progress[-1]) + 1
    # It ends on a whole tick of the path, or the servo would jolt.
    detour += np.linspace(0, 1, len(detour))[:, None] ** 20 * (plan.path[resume - 1] - detour[-1])
    holding = np.full(len(detour), plan.holding[tick])
    return Plan(
        np.vstack([plan.path[: tick + 1], detour, plan.path[resume:]]),
        np.r_[plan.holding[: tick + 1], holding, plan.holding[resume:]],
    )
