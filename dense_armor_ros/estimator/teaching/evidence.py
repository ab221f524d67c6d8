"""The vector that sums up a sample for the rule and the classifier."""

from math import log1p

import numpy as np

from ..dynamics.bands import Bands
from ..sample import Array

CONTACT_SCORE, COLLISION_SCORE, RECENT_SCORE, RISE_SCORE, MOVING = range(5)
SUMMARY = 5
"""The per-joint residuals, in noise units, follow these."""

_MIDDLE = log1p(8.5)


def evidence_of(bands: Bands, moving: bool) -> Array:
    """A fresh vector from the bands as they are now."""
    summary = bands.contact_score, bands.collision_score, bands.recent_score, bands.rise, moving
    return np.concatenate([summary, bands.z[0]])


def features_of(evidence: Array, contact_gain: float = 1.0, collision_gain: float = 1.0) -> Array:
    """What the classifier sees. The gains let the thresholds set its sensitivity too.

    The size of the residual weighs most and its direction least, so that a few taught touches
    carry over to other places on the arm.
    """
    contact, collision, recent, rise, moving = evidence[:SUMMARY].tolist()
    size = log1p(contact * contact_gain)
    summary = (
        3.0 * (size - _MIDDLE),
        1.5 * (log1p(collision * collision_gain) - 1.0),
        2.0 * (size - log1p(recent * contact_gain)),
        log1p(rise * collision_gain) - 1.0,
        0.5 * moving,
    )
    direction = evidence[SUMMARY:] / (contact + 4.0)
    return np.concatenate([summary, np.abs(direction), 0.5 * direction])
