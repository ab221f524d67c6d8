"""Forces on the tool, which is more than a point and may be missing from the description."""

import numpy as np

from ...sample import Array
from .reference import Reference

UNKNOWN_TOOL_M = 0.3
"""How far a tool that is not given may reach beyond the end of the chain."""

# A force on the tool acts within this distance of one of its points.
_RADIUS_M = 0.05


def outwards(end: Array, axis: Array) -> Array:
    """The direction in which a tool continues a last body, from its end and its joint's axis."""
    return end / length if (length := np.linalg.norm(end)) else axis


class Tool:
    def __init__(self, reference: Reference, given: bool) -> None:
        self._reference, self._arm = reference, reference.regressor.arm
        tree = self._arm.tree
        self._reach_m = 0.0 if given else UNKNOWN_TOOL_M
        steps = np.arange(0.0, self._reach_m + _RADIUS_M, 2 * _RADIUS_M)
        direction = outwards(tree.tool_point, tree.bodies[tree.tool].joint.axis)
        self._points = tree.tool_point + np.outer(steps, direction)
        self._bodies = np.full(len(steps), tree.tool)

    def effects(self, position: Array, newtons: float) -> tuple[Array, Array]:
        """The efforts of such a force, shape (points, joints, axes), and a band around them."""
        jacobians = self._arm.jacobians(position, self._bodies, self._points)[1]
        efforts = jacobians * self._reference.scales.of_known * self._largest(newtons)
        return efforts[:, :3].swapaxes(1, 2), _RADIUS_M * np.linalg.norm(efforts[0, 3:], axis=0)

    def ignored(self, jacobian: Array, newtons: float) -> tuple[float, Array]:
        """About what `effects` can explain, as a force at the tool point and a band of efforts."""
        turning = np.linalg.norm(jacobian[3:], axis=0) * np.abs(self._reference.scales.of_known)
        force = self._largest(newtons)
        return force, force * (_RADIUS_M + self._reach_m / 3) * turning

    def _largest(self, newtons: float) -> float:
        """What such a force may seem to be, with gains that are in doubt."""
        return newtons * (1.0 + self._reference.weight_doubt)
