"""The terms that each joint's effort is a weighted sum of.

A rigid arm's torques are sums of `a·b·cos(k·q + φ)`, where `k` holds small whole numbers and `a·b`
is 1 for gravity, an acceleration for inertia, or two velocities for Coriolis forces. Which `k`
matter depends on the order and twist of the links, which `/joint_states` does not give, so they
are chosen from the data.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...learners.state import Stateful
from ..sample import Array
from .memory import Singles
from .signals import ACCELERATION, DIRECTION, ONE, POSITION, SLIDING, SPEED, VELOCITY

Indices = NDArray[np.intp]

# The slots that every joint has, as two of its own signals. The last two also carry its load.
_OWN = (
    (ONE, ONE),
    (VELOCITY, ONE),
    (VELOCITY, SPEED),
    (SLIDING, ONE),
    (DIRECTION, ONE),
    (ACCELERATION, ONE),
    (SLIDING, ONE),
    (DIRECTION, ONE),
)
FIXED = len(_OWN)
SLOTS = FIXED + 20
FRICTION = slice(1, 5)
DIRECTION_SLOT = 4
LOADED = slice(6, 8)


class Terms(Stateful):
    """Per joint and slot: two signals, the multiples `k`, and weights for cosine and sine."""

    def __init__(self, joints: int) -> None:
        own = np.arange(joints)[:, None]
        self.factors = np.zeros((2, joints, SLOTS), np.intp) + ONE * joints + own
        self.factors[:, :, :FIXED] = np.array(_OWN).T[:, None, :] * joints + own
        self.multiples = np.zeros((joints, SLOTS, joints), np.int8)
        self.used = np.zeros((joints, SLOTS), bool)
        self.used[:, 0] = True
        self.weights = np.zeros((joints, 2, SLOTS))
        self._multiples = np.zeros((joints * SLOTS, joints))
        self._shifts = np.zeros((joints, SLOTS))
        self._amplitudes = np.zeros((joints, 3, SLOTS))

    def predict(self, table: Array) -> tuple[Array, Array]:
        """The free-motion effort of each joint, and the size of its gravity load."""
        values = np.cos(self._multiples.dot(table[POSITION]) + self._shifts.ravel())
        factors = table.take(self.factors).reshape(2, -1)
        values *= factors[0]
        values *= factors[1]
        sums = np.matmul(self._amplitudes, values.reshape(-1, SLOTS, 1))
        load = np.abs(sums[:, 1, 0])
        return sums[:, 0, 0] + load * sums[:, 2, 0], load

    def values(self, table: Array, load: Array) -> Array:
        """What the weights multiply, shape (joints, 2 * SLOTS)."""
        phases = self._multiples.dot(table[POSITION]).reshape(self.used.shape)
        first, second = table.take(self.factors)
        size = first * second
        size[:, LOADED] *= load[:, None]
        return np.concatenate([size * np.cos(phases), size * np.sin(phases)], axis=1)

    def is_gravity(self, joint: int | slice) -> NDArray[np.bool_]:
        """Which slots depend on the pose alone."""
        return np.asarray(self.factors[0, joint] // len(self.used) == ONE)

    def assign(self, joint: int, weights: Array) -> None:
        """Set a joint's weights, shape (2, SLOTS)."""
        self.weights[joint] = weights
        self._shifts[joint] = -np.arctan2(weights[1], weights[0])
        size = np.hypot(weights[0], weights[1])
        amplitudes = self._amplitudes[joint]
        amplitudes[0], amplitudes[1] = size, size * self.is_gravity(joint)
        amplitudes[2, LOADED], amplitudes[0, LOADED] = size[LOADED], 0.0

    def place(self, joint: int, slot: int, factors: Indices, multiples: Any) -> None:
        """Put a new term in a slot, with no weight yet."""
        self.factors[:, joint, slot] = factors
        self.multiples[joint, slot] = self._multiples[joint * SLOTS + slot] = multiples
        self.used[joint, slot] = True
        self.weights[joint, :, slot] = 0.0
        self.assign(joint, self.weights[joint])

    def propose(
        self, joint: int, movers: Indices, count: int, gravity_only: bool, seed: int
    ) -> tuple[Indices, Any]:
        """Factors and multiples of random terms: new seeds, and present terms with a change."""
        joints = len(self.used)
        random = np.random.default_rng(seed)
        # All joints' gravity comes from one potential, so the others' terms are good guesses.
        shared = np.flatnonzero(self.used & (self.factors[0] // joints == ONE))
        own = np.flatnonzero(self.used[joint, FIXED - 1 :]) + FIXED - 1 + joint * SLOTS
        kind, pick = random.random((2, count))
        parents = np.where(
            kind > (0.4 if gravity_only else 0.7),
            shared[(pick * len(shared)).astype(int)],
            own[(pick * len(own)).astype(int)],
        )
        factors = self.factors.reshape(2, -1)[:, parents]
        factors[:, parents % SLOTS < FIXED] = ONE * joints
        multiples = self.multiples.reshape(-1, joints)[parents]
        changed, first, second = movers[random.integers(len(movers), size=(3, count))]
        step = random.integers(-1, 2, size=(3, count))
        multiples[np.arange(count), changed] += step[0]
        if not gravity_only:
            inertial, coriolis = kind < 0.35, kind < 0.15
            factors[0, inertial] = ACCELERATION * joints + np.where(step[1], first, joint)[inertial]
            factors[1, inertial] = ONE * joints
            pairs = np.stack(
                [first, np.where(step[1], np.where(step[1] > 0, joint, second), first)]
            )
            factors[:, coriolis] = VELOCITY * joints + pairs[:, coriolis]
            multiples[inertial] *= np.array([1, 0, 2], np.int8)[step[2, inertial], None]
        gravity = factors[0] // joints == ONE
        # Gravity torque is the slope of the potential, so its terms turn with their own joint.
        lacking = gravity & (multiples[:, joint] == 0)
        multiples[lacking, joint] = np.where(pick * 1024 % 2 < 1, 1, -1)[lacking]
        keep = np.abs(multiples).max(axis=1) <= 2 - gravity
        if gravity_only:
            keep &= gravity
        return factors[:, keep], multiples[keep]


def evaluate(tables: Singles, factors: Indices, multiples: Any, plain: int = 0) -> Singles:
    """Terms over many tables: a row for each cosine part, then one for each sine part.

    The first `plain` terms have no multiples, and so no sine.
    """
    count = len(multiples)
    flat = tables.reshape(-1, tables.shape[2])
    values = np.empty((2 * count - plain, flat.shape[1]), np.float32)
    np.multiply(flat[factors[0]], flat[factors[1]], out=values[:count])
    phases = multiples[plain:].astype(np.float32) @ tables[POSITION]
    np.sin(phases, out=values[count:])
    values[count:] *= values[plain:count]
    values[plain:count] *= np.cos(phases, out=phases)
    return values


def price(factors: Indices, multiples: Any) -> Array:
    """The chi-square that terms must explain to be taken. There are more intricate ones to choose
    from, so one of those is more likely to fit by chance."""
    row = factors[0] // multiples.shape[1]
    turning = np.count_nonzero(multiples, axis=1)
    return np.where(row == ONE, 4.0 + 1.0 * turning, 5.0 + 3.0 * turning + 2.0 * (row == VELOCITY))
