"""The outside force and moment that explain a residual, by least squares under a prior."""

import numpy as np

from ....compiled import compiled
from ...sample import Array
from .gains import Scales

HIDDEN = 0.5
"""A direction is hidden when the efforts leave this share of the prior's deviation."""
# Friction grows with the load, so even a known gain is this far off under a push.
LOAD_FRICTION = 0.03

GEAR_LOSS = 0.08
"""That friction may take this share of a push from the motor, where it helps the motion."""

_AT_TOOL = np.repeat([[100.0, 20.0]], 3, axis=1)  # The prior, in N and N m.
_MOST_VARIANCE = (HIDDEN * _AT_TOOL[0]) ** 2


def wrench_at_tool(jacobian: Array, residual: Array, std: Array, scales: Scales) -> Array:
    """As if at the tool point, with NaN where a component is hidden."""
    mean, variance, _ = solve_wrenches(
        jacobian, _AT_TOOL, residual, std, scales.of_known, scales.own_doubt
    )
    return np.where(variance[0] > _MOST_VARIANCE, np.nan, mean[0])


@compiled
def solve_wrenches(
    jacobians: Array, prior: Array, residual: Array, std: Array, scale: Array, doubt: Array
) -> tuple[Array, Array, Array]:
    """For each point's Jacobian and prior deviations: the wrench, its variances, and the logarithm
    of the evidence. `scale` is zero for a joint that takes no part, and `doubt` is its relative
    variance."""
    std = np.sqrt(std**2 + (doubt + LOAD_FRICTION**2) * residual**2)
    design = jacobians.reshape(len(prior), 6, -1) * (scale / std) * prior[:, :, None]
    normal = design @ design.swapaxes(1, 2) + np.eye(6)
    inverse, pull = np.linalg.inv(normal), design @ (-residual / std)
    mean = (inverse @ pull[:, :, None])[:, :, 0]
    evidence = 0.5 * ((mean * pull).sum(axis=1) - np.linalg.slogdet(normal)[1])
    return mean * prior, inverse.diagonal(0, 1, 2) * prior**2, evidence
