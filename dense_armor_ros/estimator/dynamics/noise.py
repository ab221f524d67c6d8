"""How large the residual is when nothing touches the arm. It depends on the motion."""

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .memory import Singles
from .signals import NOISE_ROWS, ONE

_ROUNDS = 3
_CONSTANT = ONE - NOISE_ROWS.start
_CLIP = 5.0
# A product with this adds up each band's rows, in half the time of a reduction.
_BY_BAND = np.kron(np.eye(2), np.ones(NOISE_ROWS.stop - NOISE_ROWS.start))


class NoiseScale(Stateful):
    """The mean size of the residual and of its fast band: non-negative sums of the noise rows."""

    def __init__(self, joints: int) -> None:
        shape = 2, NOISE_ROWS.stop - NOISE_ROWS.start, joints
        self.weights = np.zeros(shape)
        self.weights[:, _CONSTANT] = 1.0
        self.inherited = np.zeros(shape)
        self._fitted = np.zeros(shape)

    def start(self, joint: int, size: float) -> None:
        """A first guess, before there is a residual to fit."""
        self.weights[:, _CONSTANT, joint] = size

    def predict(self, table: Array) -> Array:
        """Shape (2, joints)."""
        return _BY_BAND.dot((self.weights * table[NOISE_ROWS]).reshape(_BY_BAND.shape[1], -1))

    def of_joint(self, joint: int, tables: Singles) -> Singles:
        """One joint's scale of the residual over many tables."""
        return self.weights[0, :, joint].astype(np.float32) @ tables[NOISE_ROWS, joint]

    def fit(
        self, joint: int, tables: Singles, sizes: Array, trust: Array, floor: float, moves: bool
    ) -> None:
        """Improve one joint's weights for the two bands' `sizes`, shape (2, tables).

        Until a joint `moves`, its own speed tells of a touch rather than of noise, and is left out.
        """
        rows = tables[NOISE_ROWS, joint].astype(float)
        if not moves:
            rows[:_CONSTANT] = rows[_CONSTANT + 1 :] = 0.0
        trust = trust / trust.sum()
        typical = rows @ trust
        mean = sizes @ trust + floor
        # Multiplicative updates keep the weights non-negative, but could never revive one at zero.
        even = mean[:, None] * (typical > 0) / (typical + 0.02) / len(rows)
        weights = self._fitted[:, :, joint]
        weights = np.maximum(weights, 0.01 * even) * (typical > 0) if weights.any() else even
        for _ in range(_ROUNDS):
            inverse = 1.0 / (weights @ rows + floor)
            ratio = np.minimum(sizes * inverse, _CLIP)
            inverse *= trust
            weights *= ((ratio * inverse) @ rows.T + 1e-300) / (inverse @ rows.T + 1e-300)
        self._fitted[:, :, joint] = weights
        weights[:, _CONSTANT] = np.maximum(weights[:, _CONSTANT], 0.1 * mean) + floor
        self.weights[:, :, joint] = np.maximum(weights, self.inherited[:, :, joint])
