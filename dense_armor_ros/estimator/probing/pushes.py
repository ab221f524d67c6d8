"""What a push would add to the efforts, and a first guess at the least force that alarms."""

from dataclasses import dataclass

import numpy as np

from ..features import ResidualFeatures
from ..model.free_effort import STUCK
from ..model.rigid.arm import Arm
from ..model.rigid.sensitivity import DIRECTIONS, holding_friction
from ..model.rigid.wrench import GEAR_LOSS
from ..sample import Array
from ..signals.motion import POSITION
from ..signals.residual import LOW

TOOL = "tool"
MOST_N = 2000.0
"""A force that is not felt at this size is never felt."""

_LEAST_N, _HALVINGS = 0.1, 10
_SHORTEST_LINK_M = 0.05
_SPHERE = np.c_[DIRECTIONS, -DIRECTIONS]
_CIRCLE = np.array([f(np.linspace(0, 2 * np.pi, 32, endpoint=False)) for f in (np.cos, np.sin)])


class Targets:
    """The tool point, and the middle of each link, which is pushed from its sides."""

    def __init__(self, arm: Arm) -> None:
        self.arm, tree = arm, arm.tree
        links = [i for i, body in enumerate(tree.bodies) if body.joint.child != TOOL]
        self.names = [TOOL, *(tree.bodies[i].joint.child for i in links)]
        self.bodies = np.array([tree.tool, *links])
        self.points = np.array([tree.tool_point, *(0.5 * self._end(i) for i in links)])

    def _end(self, index: int) -> Array:
        bodies = self.arm.tree.bodies
        ends = [body.placement[:3, 3] for body in bodies if body.parent == index]
        return max(ends or [bodies[index].tip[1]], key=lambda end: float(end @ end))

    def spaces(self, position: Array) -> list[Array]:
        """For each, the axes that its forces lie along, as columns in the root link's frame."""
        turns = self.arm.frames(position)[self.bodies, :3, :3]
        along = (turns @ self.points[:, :, None])[1:, :, 0]
        sides = [np.linalg.svd(one[:, None])[0] for one in along]
        long = 2 * np.linalg.norm(along, axis=1) > _SHORTEST_LINK_M
        return [np.eye(3), *(axes[:, int(skip) :] for axes, skip in zip(sides, long, strict=True))]


@dataclass(frozen=True)
class Moments:
    """The untouched arm at some samples. Each array is by sample and then by joint."""

    per_newton: Array
    """By target too, and last by axis: the effort that holds out against a force."""
    residual: Array
    dead_band: Array
    scale: Array
    stuck: Array
    """From 0 for a joint that slides to 1 for one that stands."""
    friction: Array
    """What it holds while it stands."""
    sure_band: Array
    noise: Array
    """The dead band and the scale without the model's doubts."""

    @classmethod
    def now(cls, arm: ResidualFeatures, targets: Targets, scale: Array) -> "Moments":
        free, residual = arm.generator.free_effort, arm.residual
        jacobians = targets.arm.jacobians(arm.motion.raw[POSITION], targets.bodies, targets.points)
        per_newton = -(jacobians[1][:, :3] * scale).swapaxes(1, 2) * (1.0 - GEAR_LOSS)
        friction = np.maximum(holding_friction(free), np.abs(residual.low_band))
        rows = residual.low_band, residual.dead_band, residual.scale, free.parts[0, STUCK], friction
        return cls(per_newton[None], *np.array([*rows, free.usual_band, free.noise[LOW]])[:, None])

    @classmethod
    def joined(cls, parts: list["Moments"]) -> "Moments":
        return cls(*map(np.concatenate, zip(*(vars(one).values() for one in parts), strict=True)))

    def added(self, load: Array) -> Array:
        """To the efforts, by a load on the joints. The motor of a standing joint feels nothing
        until its friction has taken all that it can."""
        held = np.clip(self.residual, load - self.friction, load + self.friction) - self.residual
        return load + self.stuck * (held - load)

    def least_forces(self, target: int, forces: Array, threshold: float) -> Array:
        """For each column, how many newtons of it pass the threshold at any of the samples."""
        loads = (self.per_newton[:, target] @ forces).transpose(2, 0, 1)
        low, high = np.full((2, len(loads)), [[_LEAST_N], [MOST_N]])
        for _ in range(_HALVINGS):
            middle = np.sqrt(low * high)
            residual = self.residual + self.added(middle[:, None, None] * loads)
            z = np.maximum(np.abs(residual) - self.dead_band, 0.0) / self.scale
            felt = (z * z).sum(axis=2).max(axis=1) > threshold**2
            low, high = np.where(felt, low, middle), np.where(felt, middle, high)
        return high

    def directions(self, target: int, space: Array, threshold: float) -> Array:
        """Unit columns, which are even once the forces that go unfelt are made about round."""
        level = self.dead_band + self.stuck * self.friction + threshold * self.scale
        effect = self.per_newton[:, target] @ space / level[:, :, None]
        normal = np.einsum("sja,sjb->ab", effect, effect) + np.eye(space.shape[1]) / MOST_N**2
        even = _SPHERE if space.shape[1] == 3 else _CIRCLE
        forces = space @ np.linalg.solve(np.linalg.cholesky(normal).T, even)
        return forces / np.linalg.norm(forces, axis=0)
