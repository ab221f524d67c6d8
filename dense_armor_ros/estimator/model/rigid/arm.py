"""The arm's kinematics and regressor, through Pinocchio."""

from typing import Any

import numpy as np

from ...sample import Array
from .description import import_pinocchio
from .tree import Tree

GRAVITY = 9.81

# A vector times this is its cross-product matrix, flattened.
_CROSS = np.array([np.cross(np.eye(3), axis).ravel() for axis in np.eye(3)])


class Arm:
    """A tree of bodies as a function of the measured joints. It holds nothing learned.

    Pinocchio gets the joints one by one rather than the URDF, which keeps continuous joints at one
    coordinate and mimic joints the same in all of its versions.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._pinocchio = pinocchio = import_pinocchio()
        self._model = pinocchio.Model()
        self.coupling = np.zeros((len(tree.bodies), len(tree.described)))
        self.offset = np.zeros(len(tree.bodies))
        """The bodies' coordinates are `coupling @ position + offset`."""
        for index, body in enumerate(tree.bodies):
            kind = pinocchio.JointModelRevoluteUnaligned
            if body.joint.kind == "prismatic":
                kind = pinocchio.JointModelPrismaticUnaligned
            joint, placement = kind(*body.joint.axis.tolist()), pinocchio.SE3(body.placement)
            self._model.addJoint(body.parent + 1, joint, placement, body.joint.name)
            measured, multiplier, self.offset[index] = body.driver
            self.coupling[index, measured] = multiplier
        self._data = self._model.createData()
        self._mounted = self._model.copy()
        """For the kinematics, which follow a carriage."""
        self.mounted_at: list[float] = []
        self.tool = slice(10 * tree.tool, 10 * tree.tool + 10)
        """The regressor's columns for the body that holds the tool."""
        self.moved_by = np.zeros((len(tree.bodies), *self.coupling.shape))
        """For each body, the coupling of only the joints between it and the root."""
        for index, body in enumerate(tree.bodies):
            if body.parent >= 0:
                self.moved_by[index] = self.moved_by[body.parent]
            self.moved_by[index, index] = self.coupling[index]

    def __deepcopy__(self, memo: Any) -> "Arm":
        return self

    def regressors(self, position: Array, velocity: Array, acceleration: Array) -> Array:
        """Shape (joints, samples, 10 * bodies). Times the inertial parameters, it gives torques."""
        coupling = self.coupling
        states = position @ coupling.T + self.offset, velocity @ coupling.T
        by_body = np.empty((len(coupling), len(position), 10 * len(coupling)))
        for index, state in enumerate(zip(*states, acceleration @ coupling.T, strict=True)):
            by_body[:, index] = self._pinocchio.computeJointTorqueRegressor(
                self._model, self._data, *state
            )
        return np.tensordot(coupling, by_body, (0, 0))

    def mount(self, frames: Array, at: list[float]) -> None:
        """Move the first bodies to where a carriage has them, given every body's frame at zero."""
        self.mounted_at = at
        for index, body in enumerate(self.tree.bodies):
            if body.parent < 0:
                self._mounted.jointPlacements[index + 1] = self._pinocchio.SE3(frames[index])

    def frames(self, position: Array) -> Array:
        """Each body's, in the root link's frame."""
        self._axes(position)
        return self._frames()

    def tool_position(self, position: Array) -> Array:
        """The tool point in the root link's frame."""
        configuration = self.coupling.dot(position) + self.offset
        self._pinocchio.forwardKinematics(self._mounted, self._data, configuration)
        return self._data.oMi[self.tree.tool + 1].act(self.tree.tool_point)

    def tool_jacobian(self, position: Array) -> tuple[Array, Array]:
        """`jacobians` for the tool point alone."""
        jacobian = self._axes(position).dot(self.moved_by[self.tree.tool])
        place = self._data.oMi[self.tree.tool + 1].act(self.tree.tool_point)
        jacobian[:3] -= place.dot(_CROSS).reshape(3, 3).dot(jacobian[3:])
        return place, jacobian

    def jacobians(self, position: Array, bodies: np.ndarray, points: Array) -> tuple[Array, Array]:
        """Where points of these bodies are in the root link's frame, and their Jacobians.

        The Jacobians have the shape (points, 6, joints), with the linear rows first.
        """
        jacobians = (self._axes(position) @ self.moved_by)[bodies]
        frames = self._frames()[bodies]
        places = (frames[:, :3, :3] @ points[:, :, None])[:, :, 0] + frames[:, :3, 3]
        jacobians[:, :3] -= places.dot(_CROSS).reshape(-1, 3, 3) @ jacobians[:, 3:]
        return places, jacobians

    def _frames(self) -> Array:
        placed = self._data.oMi
        return np.array([placed[joint].homogeneous for joint in range(1, len(placed))])

    def _axes(self, position: Array) -> Array:
        """Each body's joint's motion in the root link's frame, as a column. Places the bodies."""
        configuration = self.coupling.dot(position) + self.offset
        axes = self._pinocchio.computeJointJacobians(self._mounted, self._data, configuration)
        return axes.reshape(6, -1)
