"""The terms that each joint's effort is a weighted sum of.

A rigid arm's torques are sums of `a·b·cos(k·q + φ)`, where `k` holds small whole numbers and `a·b`
is 1 for gravity, an acceleration for inertia, or two velocities for Coriolis forces. Which `k`
matter depends on the order and twist of the links, which `/joint_states` does not give, so they
are chosen from the data.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....learners.state import Stateful
from ...sample import Array
from ...signals.motion import ACCELERATION, DAHL_STATE, ONE, POSITION, SLIDING, SPEED, VELOCITY
from ..buffer import Singles
from ..model import Prediction

Indices = NDArray[np.intp]

# The slots that every joint has, as two of its own signals. The last two also carry its load.
_OWN = (
    (ONE, ONE),
    (VELOCITY, ONE),
    (VELOCITY, SPEED),
    (SLIDING, ONE),
    (DAHL_STATE, ONE),
    (ACCELERATION, ONE),
    (SLIDING, ONE),
    (DAHL_STATE, ONE),
)
FIXED = len(_OWN)
SLOTS = FIXED + 20
FRICTION = slice(1, 5)
VISCOUS = slice(1, 3)
DRY = slice(3, 5)
LOADED = slice(6, 8)

_TRUNCATION = 8.0
_INERTIA_HARMONICS = np.array([1, 0, 2], np.int8)


class Regressor(Stateful):
    """Per joint and slot: two signals, the harmonics `k`, and weights for cosine and sine."""

    def __init__(self, joints: int) -> None:
        own = np.arange(joints)[:, None]
        self.factors = np.zeros((2, joints, SLOTS), np.intp) + ONE * joints + own
        self.factors[:, :, :FIXED] = np.array(_OWN).T[:, None, :] * joints + own
        self.harmonics = np.zeros((joints, SLOTS, joints), np.int8)
        self.used = np.zeros((joints, SLOTS), bool)
        self.used[:, 0] = True
        self.weights = np.zeros((joints, 2, SLOTS))

    def predict(self, table: Array) -> Prediction:
        shifts, first, second, values, by_joint = self._views
        signals = table.ravel()
        self._harmonics.dot(table[POSITION], values)
        values += shifts
        np.cos(values, values)
        values *= signals[first]
        values *= signals[second]
        sums = np.matmul(self._polar[1], by_joint)[:, :, 0].T
        unloaded, gravity, per_load, dry, viscous, inertial, friction, friction_per_load = sums
        load = np.abs(gravity)
        loaded = load * per_load
        friction = friction + load * friction_per_load
        return Prediction(unloaded + loaded, load, dry + loaded, viscous, inertial, friction)

    @cached_property
    def _harmonics(self) -> Array:
        return self.harmonics.reshape(-1, len(self.used)).astype(float)

    @cached_property
    def _polar(self) -> tuple[Array, Array]:
        """The weights as phase shifts, and as amplitudes for each sum that `predict` takes."""
        shifts, amplitudes = zip(*map(self._polar_of, range(len(self.used))), strict=True)
        return np.array(shifts), np.array(amplitudes)

    def _polar_of(self, joint: int) -> tuple[Array, Array]:
        cos, sin = self.weights[joint]
        shifts, size = -np.arctan2(sin, cos), np.hypot(cos, sin)
        # The joint's own terms have no phase, and keep their signs.
        shifts[:FIXED], size[:FIXED] = 0.0, cos[:FIXED]
        amplitudes = np.zeros((8, SLOTS))
        unloaded, gravity, per_load, dry, viscous, inertial, friction, friction_per_load = (
            amplitudes
        )
        unloaded[:], gravity[:] = size, size * self.is_gravity(joint)
        per_load[LOADED], unloaded[LOADED] = size[LOADED], 0.0
        dry[DRY], viscous[VISCOUS] = size[DRY], size[VISCOUS]
        inertial[:] = size * (self.factors[0, joint] // len(self.used) == ACCELERATION)
        # The first slot's value is always 1.
        friction[0], friction_per_load[0] = size[DRY].sum(), size[LOADED].sum()
        return shifts, amplitudes

    @cached_property
    def _views(self) -> tuple[Any, ...]:
        """What `predict` reads, and its buffer in both shapes that it needs."""
        joints = len(self.used)
        values = np.empty(joints * SLOTS)
        inputs = self._polar[0].ravel(), *self.factors.reshape(2, -1)
        return *inputs, values, values.reshape(joints, SLOTS, 1)

    def values(self, table: Array, load: Array) -> Array:
        """What the weights multiply, shape (joints, 2 * SLOTS)."""
        phases = self._harmonics.dot(table[POSITION]).reshape(self.used.shape)
        factors = table.ravel()[self.factors]
        size = factors[0] * factors[1]
        size[:, LOADED] *= load[:, None]
        return np.concatenate([size * np.cos(phases), size * np.sin(phases)], axis=1)

    def is_gravity(self, joint: int) -> NDArray[np.bool_]:
        """Which slots depend on the pose alone."""
        return self._gravity[joint]

    @cached_property
    def _gravity(self) -> NDArray[np.bool_]:
        return np.asarray(self.factors[0] // len(self.used) == ONE)

    @cached_property
    def penalties(self) -> Array:
        """The `complexity_penalty` of the term in each slot."""
        joints = len(self.used)
        flat = complexity_penalty(self.factors.reshape(2, -1), self.harmonics.reshape(-1, joints))
        return flat.reshape(joints, SLOTS)

    @cached_property
    def truncation(self) -> tuple[Array, Array]:
        """By what factor each joint's variance exceeds what its weights show, in a model that
        stands alone and in one that started from another payload's.

        A joint that has filled its slots needs terms that it lacks. A payload changes gravity, so
        there it counts only if gravity fills them.
        """
        used, slots = self.used[:, FIXED:], SLOTS - FIXED
        filled = np.add.reduce(used, axis=1) / slots
        gravity = np.add.reduce(used & self._gravity[:, FIXED:], axis=1)
        forked = np.maximum(4.0 * gravity / slots - 3.0, 0.0)
        return 1.0 + _TRUNCATION * filled * filled, 1.0 + _TRUNCATION * forked * forked

    def remove(self, joint: int, slot: int) -> None:
        """Free a slot. Its weight stays until the next `assign`."""
        self.used[joint, slot] = False
        vars(self).pop("truncation", None)

    def assign(self, joint: int, weights: Array) -> None:
        """Set a joint's weights, shape (2, SLOTS)."""
        self.weights[joint] = weights
        shifts, amplitudes = self._polar
        shifts[joint], amplitudes[joint] = self._polar_of(joint)

    def place(self, joint: int, slot: int, factors: Indices, harmonics: Any) -> None:
        """Put a new term in a slot, with no weight yet."""
        self.factors[:, joint, slot] = factors
        self.harmonics[joint, slot] = self._harmonics[joint * SLOTS + slot] = harmonics
        self.used[joint, slot] = True
        vars(self).pop("truncation", None)
        self._gravity[joint, slot] = factors[0] // len(self.used) == ONE
        self.penalties[joint, slot] = complexity_penalty(
            factors[:, None], self.harmonics[joint, slot, None]
        )[0]
        self.weights[joint, :, slot] = 0.0
        self.assign(joint, self.weights[joint])

    def propose(
        self, joint: int, movers: Indices, count: int, gravity_only: bool, seed: int
    ) -> tuple[Indices, Any]:
        """Factors and harmonics of random terms: new seeds, and present terms with a change."""
        joints = len(self.used)
        random = np.random.default_rng(seed)
        # All joints' gravity comes from one potential, so the others' terms are good guesses.
        shared = (self.used & self._gravity).ravel().nonzero()[0]
        own = self.used[joint, FIXED - 1 :].nonzero()[0] + (FIXED - 1 + joint * SLOTS)
        kind, pick = random.random((2, count))
        parents = np.where(
            kind > (0.4 if gravity_only else 0.7),
            shared[(pick * len(shared)).astype(int)],
            own[(pick * len(own)).astype(int)],
        )
        one = ONE * joints
        factors = np.where(
            parents % SLOTS < FIXED, one, self.factors.reshape(2, -1).take(parents, axis=1)
        )
        harmonics = self.harmonics.reshape(-1, joints).take(parents, axis=0)
        changed, first, second = movers[random.integers(len(movers), size=(3, count))]
        step = random.integers(-1, 2, size=(3, count))
        harmonics[np.arange(count), changed] += step[0]
        if not gravity_only:
            inertial, coriolis = kind < 0.35, kind < 0.15
            accelerated = ACCELERATION * joints + np.where(step[1], first, joint)
            factors[0] = np.where(inertial, accelerated, factors[0])
            factors[1] = np.where(inertial, one, factors[1])
            partner = np.where(step[1], np.where(step[1] > 0, joint, second), first)
            factors = np.where(coriolis, VELOCITY * joints + np.array([first, partner]), factors)
            harmonics *= _INERTIA_HARMONICS[step[2] * inertial][:, None]
        gravity = factors[0] // joints == ONE
        # Gravity torque is the slope of the potential, so its terms turn with their own joint.
        turning = harmonics[:, joint]
        turning += np.where(pick * 1024 % 2 < 1, 1, -1) * (gravity & (turning == 0))
        keep = np.abs(harmonics).max(axis=1) <= 2 - gravity
        if gravity_only:
            keep &= gravity
        return factors.compress(keep, axis=1), harmonics.compress(keep, axis=0)


def evaluate(tables: Singles, factors: Indices, harmonics: Any, plain: int = 0) -> Singles:
    """Terms over many samples: a row for each cosine part, then one for each sine part.

    The first `plain` terms have no harmonics, and so no sine.
    """
    count = len(harmonics)
    flat = tables.reshape(-1, tables.shape[2])
    values = np.empty((2 * count - plain, flat.shape[1]), np.float32)
    np.multiply(flat[factors[0]], flat[factors[1]], out=values[:count])
    phases = harmonics[plain:].astype(np.float32) @ tables[POSITION]
    np.sin(phases, out=values[count:])
    values[count:] *= values[plain:count]
    values[plain:count] *= np.cos(phases, out=phases)
    return values


def complexity_penalty(factors: Indices, harmonics: Any) -> Array:
    """The chi-square that terms must explain to be taken. There are more intricate ones to choose
    from, so one of those is more likely to fit by chance."""
    row = factors[0] // harmonics.shape[1]
    turning = np.add.reduce(harmonics != 0, axis=1, dtype=float)
    return np.where(row == ONE, 4.0 + turning, 5.0 + 3.0 * turning + 2.0 * (row == VELOCITY))
