"""How large the residual is when nothing touches the arm: noise in motion, and a band at rest."""

import numpy as np

from ...learners.quantile import quantile
from ..sample import Array
from ..signals.motion import (
    ARM_ACCELERATION,
    ARM_JERK,
    MOTION_ROWS,
    ONE,
    REVERSAL,
    SETTLED,
    SPEED,
    STILL,
    VELOCITY,
)
from .buffer import LOAD, Singles

NOISE_ROWS = slice(STILL, LOAD + 1)
TERMS = NOISE_ROWS.stop - NOISE_ROWS.start + 1
"""Those rows, and the arm's mean squared speed, with which Coriolis forces grow."""

MOST_GROWTH = 1.5
"""Once a model is relied on, its scale and band stay within this multiple of their reference."""

MOST_PEAK = 3.0
"""And at no sample is the scale above this multiple of the trusted one, or its own mean."""

LEAST_SHARES = 0.7, 0.9
"""For a full-size buffer, and for a smaller one, whose fit may put all noise on a chance row."""

MOST_STICTION = 1.5
"""Times the sliding friction."""

_MOST_MARGIN = 3.0
_CONSTANT = ONE - NOISE_ROWS.start
_AT_REST = [0, SETTLED - NOISE_ROWS.start, REVERSAL - NOISE_ROWS.start]
_OF_ARM = [ARM_ACCELERATION - NOISE_ROWS.start, ARM_JERK - NOISE_ROWS.start, -1]
_SLIDING_STILL = 0.1
_LOAD = LOAD - NOISE_ROWS.start
_LEAST_ROW = 0.02
_ROUNDS = 3
# Times the others' friction: for a joint that has slid both ways, and for one that has not.
_ASSUMED_SHARES, _ASSUMED_QUANTILE = (0.4, 1.25), 0.75
_SENSOR_QUANTILE = 0.2
_CLIP_Z = 5.0
_FEWEST_SLIDING = 10
_FEWEST_STUCK = 5
# The band at rest is this multiple of this quantile of the residual there.
_REST_MULTIPLE, _REST_QUANTILE = 2.0, 0.7
_REST_NOISE_Z = 2.5  # Of that, this much is the noise that the scale already has.
_STICTION_QUANTILE = 0.98
_FEWEST_FOR_STICTION = 50
_FRICTION_ERROR = 0.06  # So much beyond the sliding friction is the fit's error, and no stiction.


def stuck_share(still: np.ndarray) -> np.ndarray:
    """From a filtered STILL row: 1 where static friction holds a joint, 0 where it slides."""
    return np.minimum(2.0 * still * still, 1.0)


def weighted_quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = values.argsort()
    totals = weights[order].cumsum()
    return float(values[order[totals.searchsorted(share * totals[-1])]])


def _rows(tables: Singles, joint: int) -> Array:
    speeds = tables[SPEED]
    squared = np.einsum("ij,ij->j", speeds, speeds) / len(speeds)
    return np.vstack([tables[NOISE_ROWS, joint], squared]).astype(float)


class NoiseModel:
    """The mean size of the residual's two bands, as non-negative sums of the noise rows.

    Static friction is bounded, and many times the noise of a sliding joint. One scale would serve
    both badly, so the low band's is fitted to sliding alone, and `rest_band` to the rest.
    """

    def __init__(self, joints: int) -> None:
        shape = 2, TERMS, joints
        self.weights = np.zeros(shape)
        self.weights[:, _CONSTANT] = 1.0
        self.prior = np.zeros(shape)
        self.fitted = np.zeros(shape)
        self.reference = np.zeros(shape)
        """The narrowest weights that trusted motion has supported, or 0 before there are any."""
        self.ceiling = np.full(shape[1:], 1e30)
        """The weights of the low band's highest scale, set while the model is not relied on."""
        self.rest_band = np.zeros(joints)
        self.reference_band = np.zeros(joints)
        self.stiction = np.ones(joints)
        """The most that a stuck joint has held, over its sliding friction."""
        self.typical = np.zeros(joints)
        """The low band's mean scale."""
        self.typical_high = np.full(joints, 1e30)
        """The high band's, once it has been fitted."""
        self.least_share = LEAST_SHARES[0]
        """Of the typical scale, below which none is believed."""
        self.slid = np.zeros(joints, bool)
        """Which joints have been seen to slide."""
        self.reversed = np.zeros(joints, bool)
        """Which of them both ways. A base often turns one way with a part, and back without."""
        self.sensor = np.zeros(joints)
        """The size of the high band at its quietest, which is the sensor's own noise."""
        self.tail = 1.0
        """By what factor the score's tail is heavier than that of independent Gaussian noise."""

    @property
    def margin(self) -> float:
        """The factor on what the noise has beyond its typical size. A heavy tail comes from the
        model's error and the links' ringing in brisk motion. A light one does not narrow them."""
        return min(max(self.tail**4, 1.0 / self.tail**2), _MOST_MARGIN)

    def start(self, joint: int, size: float) -> None:
        """A first guess, before there is a residual to fit."""
        self.weights[:, _CONSTANT, joint] = self.typical[joint] = size

    def fork(self) -> "NoiseModel":
        """One for another payload, which is no quieter than this."""
        child = NoiseModel(len(self.typical))
        child.weights[:] = child.prior[:] = self.weights
        child.rest_band[:], child.typical[:], child.tail = self.rest_band, self.typical, self.tail
        child.reference_band[:], child.stiction[:] = self.reference_band, self.stiction
        child.slid[:], child.sensor[:] = self.slid, self.sensor
        child.typical_high[:], child.reversed[:] = self.typical_high, self.reversed
        return child

    def predict(self, table: Array, load: Array) -> Array:
        """The two bands' scales and the low band's ceiling, shape (3, joints)."""
        squared_speed = np.full_like(load, np.mean(table[SPEED] ** 2))
        rows = np.vstack([table[STILL:MOTION_ROWS], load, squared_speed])
        return (np.array([*self.weights, self.ceiling]) * rows).sum(axis=1)

    def of_joint(self, joint: int, tables: Singles) -> tuple[Array, Array]:
        """One joint's scale of the low band, and its band, over many samples."""
        scale = self.weights[0, :, joint] @ _rows(tables, joint)
        return scale, self.rest_band[joint] * stuck_share(tables[STILL, joint].astype(float))

    def fit(
        self,
        joint: int,
        tables: Singles,
        sizes: Array,
        robust_weights: Array,
        floor: float,
        bounded: bool,
    ) -> None:
        """Improve one joint's weights for the two bands' `sizes`, shape (2, samples).

        If `bounded`, they stay near the reference. Otherwise they become it.
        """
        rows, stuck = _rows(tables, joint), stuck_share(tables[STILL, joint])
        shares, allowed = np.array([robust_weights, robust_weights]), np.ones((2, TERMS), bool)
        slid = (tables[STILL] < _SLIDING_STILL) & (robust_weights > 1e-3)
        sliding = slid.sum(axis=1)
        forwards = np.count_nonzero(slid[joint] & (tables[VELOCITY, joint] > 0.0))
        self.reversed[joint] |= min(forwards, sliding[joint] - forwards) >= _FEWEST_SLIDING
        slides, arm_slides = sliding[joint] >= _FEWEST_SLIDING, sliding.max() >= _FEWEST_SLIDING
        if slides:
            shares[0] *= (1.0 - stuck) ** 8
            allowed[0, _AT_REST] = False
        else:
            # The speed of a joint that has never slid tells of a touch rather than of noise.
            allowed[:] = False
            allowed[:, _CONSTANT], allowed[:, _OF_ARM] = True, arm_slides
        shares /= shares.sum(axis=1, keepdims=True)
        typical = shares @ rows.T
        allowed &= typical > 0
        mean = (sizes * shares).sum(axis=1) + floor
        # Multiplicative updates keep the weights non-negative, but could never revive one at zero.
        least = np.full((2, TERMS), _LEAST_ROW)
        least[:, _LOAD] *= mean  # That row alone is in effort units.
        even = mean[:, None] / (typical + least) / TERMS
        weights = self.fitted[:, :, joint]
        weights = (np.maximum(weights, 0.01 * even) if weights.any() else even) * allowed
        for _ in range(_ROUNDS):
            inverse = 1.0 / (weights @ rows + floor)
            ratio = np.minimum(sizes * inverse, _CLIP_Z)
            inverse *= shares
            weights *= ((ratio * inverse) @ rows.T + 1e-300) / (inverse @ rows.T + 1e-300)
        self.fitted[:, :, joint] = weights
        weights[:, _CONSTANT] = np.maximum(weights[:, _CONSTANT], 0.1 * mean) + floor
        weights = self._bound(joint, np.maximum(weights, self.prior[:, :, joint]), typical, bounded)
        self.weights[:, :, joint] = weights
        if not bounded or self.ceiling[0, joint] >= 1e30:
            self.ceiling[:, joint] = MOST_PEAK * self.tail * self.margin * weights[0]
        self.typical[joint], self.typical_high[joint] = (weights * typical).sum(axis=1)
        resting = (stuck > 0.5) * robust_weights
        self.slid[joint] |= slides
        rests = np.count_nonzero(resting > 1e-3) >= _FEWEST_STUCK
        self.sensor[joint] = weighted_quantile(sizes[1], robust_weights, _SENSOR_QUANTILE)
        if slides and rests:
            band = _REST_MULTIPLE * weighted_quantile(sizes[0], resting, _REST_QUANTILE)
            band = max(band - _REST_NOISE_Z * self.typical[joint], 0.0)
            if not bounded:
                self.reference_band[joint] = band + _REST_NOISE_Z * self.typical[joint]
            self.rest_band[joint] = min(band, MOST_GROWTH * self.reference_band[joint])

    def fit_stiction(
        self, joint: int, tables: Singles, held: Singles, friction: Singles, robust_weights: Array
    ) -> None:
        """`held` is the residual with no friction predicted, and `friction` that of sliding."""
        resting = (stuck_share(tables[STILL, joint]) > 0.5) * robust_weights
        if self.slid[joint] and np.count_nonzero(resting > 1e-3) >= _FEWEST_FOR_STICTION:
            ratios = (np.abs(held) - self.typical[joint]) / (np.abs(friction) + 1e-30)
            ratio = weighted_quantile(ratios, resting, _STICTION_QUANTILE)
            self.stiction[joint] = min(max(ratio - _FRICTION_ERROR, 1.0), MOST_STICTION)

    def _bound(self, joint: int, weights: Array, typical: Array, bounded: bool) -> Array:
        reference, scaled = self.reference[:, :, joint], weights * [[self.tail], [1.0]]
        growth = (scaled * typical).sum(axis=1) / ((reference * typical).sum(axis=1) + 1e-300)
        renewed = (growth < 1.0) | (not bounded) | ~reference.any(axis=1)
        reference[renewed] = scaled[renewed]
        return weights / np.where(renewed, 1.0, np.maximum(growth / MOST_GROWTH, 1.0))[:, None]


def assumed_friction(noise: NoiseModel, friction: Array) -> Array:
    """What a stuck joint may hold, however little friction the fit has found.

    A program gives a joint one direction at each pose, so its friction can pass for an offset or
    for gravity. The other joints' friction, beside their sensors' noise, tells what to expect. What
    the fit did not find of that is in the prediction, which so lies at the edge of the friction.
    """
    known = (noise.reversed if noise.reversed.any() else noise.slid) & (noise.sensor > 0.0)
    if not known.any():
        return np.zeros_like(friction)
    found = np.abs(friction) * noise.slid
    ratio = quantile(found[known] / noise.sensor[known], _ASSUMED_QUANTILE)
    expected = ratio * np.where(known, *_ASSUMED_SHARES) * noise.sensor
    return found + 2.0 * np.maximum(expected - found, 0.0)
