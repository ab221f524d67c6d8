"""The terms that each joint's effort is a weighted sum of.

A rigid arm's torques are sums of `a·b·cos(k·q + φ)`, where `k` holds small whole numbers and `a·b`
is 1 for gravity, an acceleration for inertia, or two velocities for Coriolis forces. Which `k`
matter depends on the order and twist of the links, which `/joint_states` does not give, so they
are chosen from the data.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....compiled import compiled
from ...sample import Array
from ...signals.motion import ACCELERATION, DAHL_STATE, ONE, POSITION, SLIDING, SPEED, VELOCITY
from ..buffer import Singles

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


class Regressor:
    """Per joint and slot: two signals, the harmonics `k`, and weights for cosine and sine."""

    def __init__(self, joints: int) -> None:
        own = np.arange(joints)[:, None]
        self.factors = np.zeros((2, joints, SLOTS), np.intp) + ONE * joints + own
        self.factors[:, :, :FIXED] = np.array(_OWN).T[:, None, :] * joints + own
        self.harmonics = np.zeros((joints, SLOTS, joints), np.int8)
        self.used = np.zeros((joints, SLOTS), bool)
        self.used[:, 0] = True
        self.weights = np.zeros((joints, 2, SLOTS))

    @property
    def gravity(self) -> NDArray[np.bool_]:
        """Which slots depend on the pose alone."""
        return np.asarray(self.factors[0] // len(self.used) == ONE)

    def place(self, joint: int, slot: int, factors: Indices, harmonics: Any) -> None:
        """Put a new term in a slot, with no weight yet."""
        self.factors[:, joint, slot], self.harmonics[joint, slot] = factors, harmonics
        self.used[joint, slot], self.weights[joint, :, slot] = True, 0.0

    def propose(
        self, joint: int, movers: Indices, count: int, gravity_only: bool, seed: int
    ) -> tuple[Indices, Any]:
        """Factors and harmonics of random terms: new seeds, and present terms with a change."""
        joints = len(self.used)
        random = np.random.default_rng(seed)
        # All joints' gravity comes from one potential, so the others' terms are good guesses.
        shared = (self.used & self.gravity).ravel().nonzero()[0]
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


@compiled
def predict(regressor: Regressor, table: Array) -> Array:
    """The rows of a `Prediction`."""
    joints, weights = len(regressor.used), regressor.weights
    terms = (weights * _values(regressor, table)).sum(axis=1)
    load = np.abs((terms * regressor.gravity).sum(axis=1))
    terms[:, LOADED] *= load[:, None]
    dry = terms[:, DRY].sum(axis=1) + terms[:, LOADED].sum(axis=1)
    inertial = (terms * (regressor.factors[0] // joints == ACCELERATION)).sum(axis=1)
    friction = weights[:, 0, DRY].sum(axis=1) + load * weights[:, 0, LOADED].sum(axis=1)
    return np.array(
        [terms.sum(axis=1), load, dry, terms[:, VISCOUS].sum(axis=1), inertial, friction]
    )


@compiled
def variance(
    regressor: Regressor, covariance: Array, table: Array, load: Array, forked: bool
) -> Array:
    """Of each joint's effort, given the covariance of its weights.

    A joint that has filled its slots needs terms that it lacks, so its variance exceeds what its
    weights show. A payload changes gravity, so in a `forked` model only gravity's slots count.
    """
    values = _values(regressor, table)
    values[:, :, LOADED] *= load[:, None, None]
    flat = values.reshape(len(values), -1)
    filled = regressor.used[:, FIXED:].mean(axis=1)
    if forked:
        filled = np.maximum(4.0 * (regressor.used & regressor.gravity)[:, FIXED:].mean(1) - 3.0, 0)
    shown = np.abs((flat[:, None] @ covariance @ flat[:, :, None]).ravel())
    return shown * (1.0 + _TRUNCATION * filled * filled)


def _values(regressor: Regressor, table: Array) -> Array:
    """What the weights multiply, but for the load."""
    size = table.ravel()[regressor.factors].prod(axis=0) * regressor.used
    phases = regressor.harmonics @ table[POSITION]
    return np.stack([size * np.cos(phases), size * np.sin(phases)], axis=1)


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
