"""The terms that each joint's effort is linear in, and what is believed of them before any data.

The columns are ten inertial parameters for each body, ten for one kilogram of the part that the
tool holds, and the joint's own terms: offset, cable or spring torque, rotor inertia and friction.
"""

import itertools
from typing import NamedTuple

import numpy as np

from ...sample import Array
from .arm import GRAVITY, Arm
from .gains import root_of
from .tree import Tree, point_mass

OWN = 10
STATIC = slice(-10, -7)
"""The offset, and a cable's or spring's torque."""
VISCOUS = -6
FRICTION = slice(-6, None)
COULOMB = slice(-4, -2)
DAHL = -3

# Prior deviations. Masses and lengths are shares of the arm's own, so they suit any size of arm.
_LINK_MASS = 0.2
_LINK_SHAPE = 0.1
_TOOL_MASS = 0.08
_PAYLOAD_MASS = 0.2
_TOOL_LENGTH = 0.12
_PART_SHAPE = 0.5
_STRIBECK_RAD_S = 0.15
_GRID = np.array(list(itertools.product((-1.0, 0.0, 1.0), repeat=3)))


class Motion(NamedTuple):
    """What the terms are made of. The last axis of each is the joints."""

    position: Array
    velocity: Array
    acceleration: Array
    sliding: Array
    """The velocity's sign, smoothed."""
    direction: Array
    """Dahl's friction state."""


class Regressor:
    """Evaluates the terms, and holds the prior of the inertial parameters, in SI units."""

    def __init__(self, arm: Arm) -> None:
        tree = arm.tree
        self.arm = arm
        self.joints = len(tree.described)
        self.tool = slice(10 * tree.tool, 10 * tree.tool + 10)
        self.part = slice(10 * len(tree.bodies), 10 * len(tree.bodies) + 10)
        self.inertial = self.part.stop
        self.width = self.inertial + OWN
        self.mean = np.concatenate([*(b.inertia for b in tree.bodies), point_mass(tree.tool_point)])
        self.covariance, self.payload_covariance = self._covariances(tree)
        self.root = root_of(self.covariance)
        self.torque_nm = self._typical_torques()
        self.groups = np.repeat(np.eye(3), (self.part.start, 10, OWN), axis=0)
        """Sums the columns of the bodies, of the part, and of the own terms."""
        self._urdf = self.mean[: self.part.start]

    def __deepcopy__(self, memo: object) -> "Regressor":
        return self

    def terms(self, motion: Motion) -> Array:
        """Shape (joints, width), with the columns of one kilogram of the part."""
        terms = np.empty((self.joints, self.width))
        self._fill(terms, self.arm.regressor(*motion[:3]), motion, self.torque_nm)
        return terms

    def many_terms(self, motion: Motion) -> Array:
        """`terms` for a motion of shape (samples, joints): shape (joints, samples, width)."""
        terms = np.empty((self.joints, len(motion.position), self.width))
        by_joint = Motion(*(signal.T for signal in motion))
        self._fill(terms, self.arm.regressors(*motion[:3]), by_joint, self.torque_nm[:, None])
        return terms

    def _fill(self, terms: Array, rigid: Array, motion: Motion, torque_nm: Array) -> None:
        position, velocity, acceleration, sliding, direction = motion
        terms[..., : self.part.start] = rigid
        terms[..., self.part] = rigid[..., self.tool]
        load = np.abs(rigid.dot(self._urdf)) / torque_nm
        own = terms[..., self.inertial :].T
        own[0] = 1.0
        own[1:] = np.array(
            [
                np.sin(position),
                np.cos(position),
                acceleration,
                velocity,
                np.tanh(velocity / _STRIBECK_RAD_S) - sliding,
                sliding,
                direction,
                load * sliding,
                load * direction,
            ]
        ).swapaxes(1, -1)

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
        covariance[self.part, self.part] = _PART_SHAPE**2 * (
            part - np.outer(part[0], part[0]) / part[0, 0]
        )
        return covariance, payload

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
