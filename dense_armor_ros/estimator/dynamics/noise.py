"""How large the residual is when nothing touches the arm. It depends on the motion."""

import numpy as np

from ..sample import Array
from ..signals.motion import MOTION_ROWS, ONE, STILL
from .buffer import LOAD, Singles

NOISE_ROWS = slice(STILL, LOAD + 1)
TERMS = NOISE_ROWS.stop - NOISE_ROWS.start

_ROUNDS = 3
_CONSTANT = ONE - NOISE_ROWS.start
_CLIP = 5.0
# A product with this adds up each band's rows, in half the time of a reduction.
_BY_BAND = np.kron(np.eye(2), np.ones(TERMS))


class NoiseModel:
    """The mean size of the residual and of its high band: non-negative sums of the noise rows."""

    def __init__(self, joints: int) -> None:
        shape = 2, TERMS, joints
        self.weights = np.zeros(shape)
        self.weights[:, _CONSTANT] = 1.0
        self.prior = np.zeros(shape)
        self.fitted = np.zeros(shape)

    def start(self, joint: int, size: float) -> None:
        """A first guess, before there is a residual to fit."""
        self.weights[:, _CONSTANT, joint] = size

    def predict(self, table: Array, load: Array) -> Array:
        """Shape (2, joints)."""
        rows = np.concatenate((table[STILL:MOTION_ROWS], load[None]))
        return _BY_BAND.dot((self.weights * rows).reshape(_BY_BAND.shape[1], -1))

    def of_joint(self, joint: int, tables: Singles) -> Singles:
        """One joint's scale of the residual over many samples."""
        return self.weights[0, :, joint].astype(np.float32) @ tables[NOISE_ROWS, joint]

    def fit(
        self,
        joint: int,
        tables: Singles,
        sizes: Array,
        robust_weights: Array,
        floor: float,
        moves: bool,
    ) -> None:
        """Improve one joint's weights for the two bands' `sizes`, shape (2, samples).

        Until a joint `moves`, its own speed tells of a touch rather than of noise, and is left out.
        """
        rows = tables[NOISE_ROWS, joint].astype(float)
        if not moves:
            rows[:_CONSTANT] = rows[_CONSTANT + 1 :] = 0.0
        shares = robust_weights / robust_weights.sum()
        typical = rows @ shares
        mean = sizes @ shares + floor
        # Multiplicative updates keep the weights non-negative, but could never revive one at zero.
        even = mean[:, None] * (typical > 0) / (typical + 0.02) / len(rows)
        weights = self.fitted[:, :, joint]
        weights = np.maximum(weights, 0.01 * even) * (typical > 0) if weights.any() else even
        for _ in range(_ROUNDS):
            inverse = 1.0 / (weights @ rows + floor)
            ratio = np.minimum(sizes * inverse, _CLIP)
            inverse *= shares
            weights *= ((ratio * inverse) @ rows.T + 1e-300) / (inverse @ rows.T + 1e-300)
        self.fitted[:, :, joint] = weights
        weights[:, _CONSTANT] = np.maximum(weights[:, _CONSTANT], 0.1 * mean) + floor
        self.weights[:, :, joint] = np.maximum(weights, self.prior[:, :, joint])
