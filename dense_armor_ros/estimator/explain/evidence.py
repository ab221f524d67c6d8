"""The vector that sums up a sample for the rule and the classifier."""

from itertools import compress
from math import hypot, log1p

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.residual import Residual

CONTACT_SCORE, COLLISION_SCORE, RECENT_SCORE = range(3)
SUMMARY = 5
"""The number of scores that precede the per-joint residuals, which are in noise units."""

REFERENCE_THRESHOLDS = 8.5, 25.0
"""The contact and collision thresholds at which a classifier's input is not rescaled. They are
saved with it, and do not follow the defaults."""

_MIDDLE = log1p(8.5)
CARRYING_SHARE = 0.4
"""A joint carries a residual when it has this share of the largest part, in noise units."""


def evidence_of(residual: Residual, moving: bool) -> Array:
    """A fresh vector."""
    contact, collision = residual.contact_score, residual.collision_score
    return joined((contact, collision, residual.recent_score, residual.rise, moving), residual.z)


def blame(evidence: Array | None, joints: tuple[str, ...]) -> tuple[float, tuple[str, ...]]:
    """The contact score, and the joints that carry it."""
    if evidence is None:
        return 0.0, ()
    carriers = carrying(evidence[SUMMARY:], CARRYING_SHARE)
    return evidence.item(CONTACT_SCORE), tuple(compress(joints, carriers))


@compiled
def carrying(z: Array, share: float) -> list[bool]:
    """For each joint, whether it has this share of the largest size."""
    return (np.abs(z) >= share * np.abs(z).max()).tolist()


@compiled
def joined(summary: tuple[float, ...], z: Array) -> Array:
    return np.concatenate([summary, z])


@compiled
def features_of(evidence: Array, contact_gain: float = 1.0, collision_gain: float = 1.0) -> Array:
    """What the classifier sees. The gains let the thresholds set its sensitivity too.

    The size of the residual weighs most and its direction least, so that a few taught touches
    carry over to other places on the arm.
    """
    contact, collision, recent, rise, moving, *residuals = evidence.tolist()
    size = log1p(contact * contact_gain)
    summary = (
        3.0 * (size - _MIDDLE),
        1.5 * (log1p(collision * collision_gain) - 1.0),
        2.0 * (size - log1p(recent * contact_gain)),
        log1p(rise * collision_gain) - 1.0,
        0.5 * moving,
    )
    length = max(contact, hypot(*residuals)) + 4.0
    direction = [z / length for z in residuals]
    return np.array([*summary, *map(abs, direction), *[0.5 * part for part in direction]])
