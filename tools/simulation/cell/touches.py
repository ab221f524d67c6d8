"""Forces from outside: when each acts, and how it builds and fades."""

from dataclasses import dataclass

import numpy as np

from dense_armor_ros.estimator.labels import COLLISION, CONTACT, FREE
from dense_armor_ros.estimator.sample import Array

from ..run import Event
from .arm import TICK_S, TOUCH_POINTS, Kinematics
from .program import Plan
from .settings import TOUCH_SECONDS, Cell, Touch

LABELS = {"push": CONTACT, "clamp": CONTACT, "impact": COLLISION, "bump": COLLISION, "press": FREE}
PUSH_N, HIT_N = (10, 20, 30, 50, 80, 120, 180), (70, 140, 280)
RANDOM_SECONDS = {"push": (0.9, 1.6), "impact": (0.01, 0.03), "bump": (0.06, 0.12)}
BUILD_UP_S = 0.25
APART_S = 2.0
UNDER_WAY_S = 0.3  # into a long move, where it counts as `motion`
SETTLE_S = 1.0  # of rest on either side of a touch at `rest`
CLAMP_BRAKE_S, CLAMP_RESUME_S = 0.3, 1.0
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Force:
    """An event, and the world's force on the robot on each of its ticks."""

    event: Event
    ticks: slice
    vectors: Array


def plan_forces(
    cell: Cell, plan: Plan, timing: np.random.Generator, directions: np.random.Generator
) -> tuple[Plan, list[Force]]:
    """The plan with the pauses that the touches need, and its presses and touches."""
    placed, free_from = [], APART_S
    for touch in cell.touches:
        seconds = touch.seconds or TOUCH_SECONDS[touch.kind]
        plan, start = _place(touch, seconds, plan, max(free_from, touch.after_s))
        if not 0 <= start <= cell.seconds - seconds:
            raise ValueError(f"the run has no room for {touch}")
        placed.append((touch, start, seconds))
        free_from = start + seconds + APART_S

    forces = []
    for touch, start, seconds in placed + _random_touches(cell, timing):
        direction = directions.normal(size=3)
        if touch.direction is not None:
            direction = np.array(touch.direction, dtype=float)
        elif touch.kind == "clamp":
            direction = _against_motion(plan, start, touch.link, direction)
        ramp_s = BUILD_UP_S if LABELS[touch.kind] == CONTACT else seconds / 2
        end = start + seconds
        held = (start + ramp_s, end - ramp_s)
        event = Event(touch.kind, start, end, touch.force_n, touch.link, held)
        forces.append(_force(event, direction))
    return plan, [_force(event, UP) for event in plan.events if event.kind == "press"] + forces


def _place(touch: Touch, seconds: float, plan: Plan, earliest: float) -> tuple[Plan, float]:
    start = touch.at
    if isinstance(start, str):
        moments = _moments(plan, start)
        start = float(min(moments[moments >= earliest], default=np.inf))
    if start == np.inf:
        return plan, start
    if touch.at == "rest":
        return plan.paused(start, TICK_S, seconds + 2 * SETTLE_S, TICK_S), start + SETTLE_S
    if touch.kind == "clamp":
        plan = plan.paused(start + BUILD_UP_S / 2, CLAMP_BRAKE_S, seconds, CLAMP_RESUME_S)
    return plan, start


def _moments(plan: Plan, moment: str) -> Array:
    if kind := {"grip": "pick", "release": "drop", "hard_stop": "hard_stop"}.get(moment):
        return np.array([event.start for event in plan.events if event.kind == kind])
    return plan.starts("travel") + (UNDER_WAY_S if moment == "motion" else 0.0)


def _random_touches(cell: Cell, rng: np.random.Generator) -> list[tuple[Touch, float, float]]:
    """At times that take no notice of the motion."""
    touches, time = [], cell.touch_from_s
    while cell.touch_every_s > 0:
        time += cell.touch_every_s * rng.uniform(0.6, 1.4)
        if time >= cell.seconds - 3:
            break
        kind = str(rng.choice(list(RANDOM_SECONDS), p=[0.7, 0.15, 0.15]))
        force_n = float(rng.choice(PUSH_N if kind == "push" else HIT_N))
        seconds = rng.uniform(*RANDOM_SECONDS[kind])
        link = str(rng.choice(list(TOUCH_POINTS)))
        touches.append((Touch(kind, force_n, time, link), time, seconds))
    return touches


def _against_motion(plan: Plan, time: float, link: str, at_rest: Array) -> Array:
    before, after = plan.path[round(time / TICK_S) :][:2]
    travel = Kinematics().jacobian(before, link)[:3] @ (after - before)
    return -travel if np.linalg.norm(travel) > 1e-3 * TICK_S else at_rest


def _force(event: Event, direction: Array) -> Force:
    first = round(event.start / TICK_S)
    count = max(round(event.end / TICK_S) - first, 1)
    time, length = (np.arange(count) + 0.5) * TICK_S, count * TICK_S
    shape = np.sin(np.pi * time / length)
    if LABELS[event.kind] == CONTACT:
        shape = np.sin(np.pi / 2 * np.minimum(np.minimum(time, length - time) / BUILD_UP_S, 1)) ** 2
    vectors = np.outer(event.force_n * shape, direction / np.linalg.norm(direction))
    return Force(event, slice(first, first + count), vectors)
