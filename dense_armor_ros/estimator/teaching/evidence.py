"""The vector that sums up a sample for the rule and the classifier."""

from math import log1p

import numpy as np

from ..dynamics.bands import Bands
from ..sample import Array

CONTACT_SCORE, COLLISION_SCORE = 0, 1
SUMMARY = 5
"""The number of scores that precede the per-joint residuals, which are in noise units."""

_MIDDLE = log1p(8.5)


def evidence_of(bands: Bands, moving: bool) -> Array:
    """A fresh vector from the bands as they are now."""
    summary = bands.contact_score, bands.collision_score, bands.recent_score, bands.rise, moving
    return np.array([*summary, *bands.z[0].tolist()])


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
    direction = [z / (contact + 4.0) for z in residuals]
    return np.array([*summary, *map(abs, direction), *[0.5 * part for part in direction]])
