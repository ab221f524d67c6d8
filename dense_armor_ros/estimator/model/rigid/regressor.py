"""The terms of an arm, and what is believed of their weights before any data."""

import itertools

import numpy as np

from ...sample import Array
from ...signals.motion import POSITION
from .arm import GRAVITY, Arm
from .gains import root_of
from .terms import OWN, Terms
from .tree import Tree, point_mass

# Prior deviations. Masses and lengths are shares of the arm's own, so they suit any size of arm.
_LINK_MASS = 0.2
_ARM_MASS = 0.08
_LINK_SHAPE = 0.1
_TOOL_MASS = 0.08
_PAYLOAD_MASS = 0.2
_TOOL_LENGTH = 0.12
_PART_MASS = 0.5
_GRID = np.array(list(itertools.product((-1.0, 0.0, 1.0), repeat=3)))


class Regressor:
    """The prior of the inertial parameters is in SI units."""

    def __init__(self, arm: Arm) -> None:
        tree = arm.tree
        self.arm = arm
        self.joints = len(tree.described)
        self.tool = arm.tool
        self.part = slice(10 * len(tree.bodies), 10 * len(tree.bodies) + 10)
        self.inertial = self.part.stop
        self.width = self.inertial + OWN
        self.mean = np.concatenate([*(b.inertia for b in tree.bodies), point_mass(tree.tool_point)])
        self.covariance, self.payload_covariance = self._covariances(tree)
        # Unnamed parts are weighed with the very gains that are to be found, and would seem to
        # confirm any. So all of their masses may be off by one factor.
        whole = self.covariance.copy()
        whole[self.part, self.part] += _PART_MASS**2 * np.outer(*[self.mean[self.part]] * 2)
        # Errors of the links' masses do not all average out: covers and cables are often missing.
        links = slice(self.part.start)
        whole[links, links] += _ARM_MASS**2 * np.outer(*[self.mean[links]] * 2)
        self.root = self._telling_part(root_of(whole))
        """The prior is `mean + root @ z`, for a standard normal `z`."""
        self.torque_nm = self._typical_torques()
        loads = np.zeros((2, 1, self.part.start))
        loads[0], loads[1, 0, self.tool] = self.mean[: self.part.start], self.mean[self.part]
        self.terms = Terms(arm, loads / self.torque_nm[:, None])

    def __deepcopy__(self, memo: object) -> "Regressor":
        return self

    def _covariances(self, tree: Tree) -> tuple[Array, Array]:
        """Each error is a cloud of point masses, which ties the ten parameters together."""
        mass = sum(body.inertia[0] for body in tree.bodies)
        lengths = [
            np.linalg.norm(body.placement[:3, 3]) for body in tree.bodies if body.parent >= 0
        ]
        reach = (sum(lengths) + np.linalg.norm(tree.tool_point)) / len(tree.ends) or 1.0
        covariance, payload = np.zeros((2, self.inertial, self.inertial))
        for index, body in enumerate(tree.bodies):
            own, block = body.inertia, (slice(10 * index, 10 * index + 10),) * 2
            centre = own[1:4] / own[0] if own[0] else np.zeros(3)
            spread = _LINK_SHAPE * (own[0] + 0.1 * mass / len(tree.bodies))
            covariance[block] = _LINK_MASS**2 * np.outer(own, own)
            covariance[block] += spread**2 * _cloud(centre, _TOOL_LENGTH * reach)
            if index in tree.ends:
                point = tree.tool_point if index == tree.tool else body.tip[1]
                cloud = _cloud(point, _TOOL_LENGTH * reach) * (mass / len(tree.ends)) ** 2
                covariance[block] += _TOOL_MASS**2 * cloud
                payload[block] = _PAYLOAD_MASS**2 * cloud
        # A kilogram of the part is a kilogram; only its centre and inertia are in doubt.
        part = _cloud(tree.tool_point, _TOOL_LENGTH * reach)
        covariance[self.part, self.part] = part - np.outer(part[0], part[0]) / part[0, 0]
        return covariance, payload

    def _telling_part(self, root: Array) -> Array:
        """Without the combinations that no motion turns into a torque, which are nearly half."""
        random = np.random.RandomState(0)
        rigid = self.arm.regressors(*random.uniform(-3.0, 3.0, (3, 100, self.joints)))
        part = rigid[:, :, self.tool] * random.rand(100, 1)
        torques = np.concatenate((rigid, part), axis=2).reshape(-1, self.inertial) @ root
        values, vectors = np.linalg.eigh(torques.T @ torques)
        return root @ vectors[:, values > 1e-12 * values[-1]]

    def _typical_torques(self) -> Array:
        """Each joint's root mean square torque over all poses, at a tenth of gravity's pace."""
        random = np.random.RandomState(0)
        position, acceleration = random.uniform(-1.0, 1.0, (2, 64, self.joints))
        turns = np.zeros(self.joints)
        for body in self.arm.tree.bodies:
            turns[body.driver[0]] = 0.2 if body.joint.kind == "prismatic" else np.pi
        rigid = self.arm.regressors(turns * position, 0.0 * position, 0.2 * GRAVITY * acceleration)
        bodies = slice(self.part.start)
        doubt = (rigid @ self.covariance[bodies, bodies] * rigid).sum(axis=2)
        return np.sqrt(((rigid @ self.mean[bodies]) ** 2 + doubt).mean(axis=1)) + 1e-9


def _cloud(centre: Array, radius_m: float) -> Array:
    """The covariance of the parameters of masses around a point, whose sum varies by 1 kg."""
    points = point_mass(centre + radius_m * _GRID)
    return points.T @ points / len(points)


def at_rest(tables: Array) -> Array:
    """One signal table or several, of the same poses without any motion."""
    still = np.zeros_like(tables)
    still[..., POSITION, :] = tables[..., POSITION, :]
    return still
