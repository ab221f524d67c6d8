"""Why the arm is dull at a place: the force is worked out again without each cause in turn."""

from dataclasses import replace

import numpy as np

from ..sample import Array
from .pushes import Moments

FRICTION, BRISK, UNSURE, EXCUSED, POSE = "friction", "brisk", "unsure", "excused", "pose"
UNJUDGED, NO_GAIN = "unjudged", "no gain"

# A cause is named if the force would be this many times less without it.
_TELLING = 1.3


def cause_of(
    moments: Moments, force: Array, threshold: float, usual_scale: Array
) -> tuple[str, np.ndarray]:
    """Of this least force at the tool, and the joints whose friction hides most of it."""
    newtons, nothing = float(np.linalg.norm(force)), 0.0 * moments.stuck
    sure = replace(moments, dead_band=moments.sure_band, scale=moments.noise)
    band = np.where(moments.stuck > 0.1, 0.0, moments.sure_band)
    sliding = replace(sure, stuck=nothing, residual=nothing, dead_band=band)
    calm = replace(sliding, dead_band=nothing, scale=np.minimum(moments.noise, usual_scale))
    forces = [newtons]
    for one in (moments, sure, sliding, calm):
        forces.append(one.least_forces(0, force[:, None] / newtons, threshold).item())
    causes, ratios = (EXCUSED, UNSURE, FRICTION, BRISK), np.divide(forces[:-1], forces[1:])
    hidden = (np.abs(moments.per_newton[:, 0] @ force) * moments.stuck / moments.scale).mean(axis=0)
    return causes[ratios.argmax()] if ratios.max() > _TELLING else POSE, hidden > 0.3 * hidden.max()
