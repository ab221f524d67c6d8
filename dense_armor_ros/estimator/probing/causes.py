"""Why the arm is dull at a place: the force is worked out again without each cause in turn."""

from dataclasses import replace

import numpy as np

from ..sample import Array
from .pushes import Moments

FRICTION, BRISK, UNSURE, EXCUSED, POSE = "friction", "brisk", "unsure", "excused", "pose"
UNJUDGED = "unjudged"

# A cause is named if the force would be this many times less without it.
_TELLING = 1.3


def cause_of(
    moments: Moments, force: Array, threshold: float, usual_scale: Array, dullness: float
) -> tuple[str, np.ndarray]:
    """Of this least force at the tool, and the joints whose friction hides most of it."""
    newtons, nothing = float(np.linalg.norm(force)), 0.0 * moments.stuck
    sliding = replace(
        moments,
        stuck=nothing,
        residual=nothing,
        dead_band=np.where(moments.stuck > 0.1, 0.0, moments.dead_band),
    )
    calm = replace(sliding, dead_band=nothing, scale=np.minimum(moments.scale, usual_scale))
    by_rule, if_sliding, if_calm = (
        one.least_forces(0, force[:, None] / newtons, threshold).item()
        for one in (moments, sliding, calm)
    )
    factors = {
        POSE: _TELLING,
        EXCUSED: newtons / by_rule,
        FRICTION: by_rule / if_sliding,
        UNSURE if dullness > _TELLING else BRISK: if_sliding / if_calm,
    }
    hidden = (np.abs(moments.per_newton[:, 0] @ force) * moments.stuck / moments.scale).mean(axis=0)
    return max(factors, key=factors.__getitem__), hidden > 0.3 * hidden.max()
