"""The smallest force at the tool that would alarm now, whatever its direction."""

import math

import numpy as np

from ....compiled import compiled
from ...sample import Array
from ..free_effort import FreeEffort

BLIND_N = 1e4
NEWTON_STEPS = 3
# A slow push must break a joint away, which takes this many times its sliding friction.
_STATIC_FRICTION = 1.2


def _half_sphere(count: int) -> Array:
    """Evenly spread unit vectors, on a Fibonacci spiral."""
    height = (np.arange(count) + 0.5) / count
    turn, radius = np.arange(count) * np.pi * (3.0 - np.sqrt(5.0)), np.sqrt(1.0 - height**2)
    return np.array([radius * np.cos(turn), radius * np.sin(turn), height])


DIRECTIONS = _half_sphere(80)


def holding_friction(free: FreeEffort) -> Array:
    """What a standing joint's gear takes of a load, and its motor never feels. Friction that is
    only assumed has room for an offset too, so half of it counts."""
    return np.maximum(_STATIC_FRICTION * np.abs(free.friction), 0.5 * free.assumed_friction)


def as_force(efforts: Array, effect: Array, level: Array) -> tuple[float, Array]:
    """A force at the tool and a band for each joint that together cover these rows of efforts."""
    forces = np.linalg.lstsq(effect / level[:, None], (efforts / level).T, rcond=None)[0]
    rest = np.abs(efforts - (effect @ forces).T).max(axis=0)
    return float(np.linalg.norm(forces, axis=0).max()), rest


@compiled
def smallest_alarming_force(
    jacobian: Array, scale: Array, noise: Array, band: Array, threshold: float
) -> float:
    """In newtons, or infinity where the pose hides a direction from the joints with a `scale`.

    A force alarms when the efforts that it causes, less the friction `band`, exceed `threshold`
    in the norm of their ratios to `noise`. The forces that do not are a convex set, whose longest
    is searched for in directions that are even once the set is made about round.
    """
    effect = (jacobian[:3] * (scale / noise)).T
    slack = (band / noise)[:, None]
    rounded = effect / (slack + threshold)
    root = np.linalg.cholesky(rounded.T @ rounded + np.eye(3) / BLIND_N**2)
    forces = np.linalg.solve(root.T, DIRECTIONS)
    rates = np.abs(effect @ forces) + 1e-12
    # From where one joint alone would alarm, Newton's method descends to the set's edge.
    sizes = ((slack + threshold) / rates).min(axis=0)
    for _ in range(NEWTON_STEPS):
        z = np.maximum(rates * sizes - slack, 0.0)
        score = np.sqrt((z * z).sum(axis=0))
        sizes -= (score - threshold) * score / (z * rates).sum(axis=0)
    longest = float((sizes * np.linalg.norm(forces, axis=0)).max())
    return longest if longest < BLIND_N else math.inf
