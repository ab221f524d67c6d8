"""What differs from the learned arm without any touch: each joint's friction, gain and offset."""

from math import inf

import numpy as np
from numpy.typing import NDArray

from ...compiled import compiled
from ..sample import Array

DEVIATIONS = 2.5
"""So many standard deviations of these parameters widen the dead band."""

# Each triple is for dry friction, viscous friction and the gain, as shares of what was learned.
LEAST_SHARES, MOST_SHARES = np.array([[-0.5, -0.5, -0.1], [1.0, 1.0, 0.1]])[:, :, None]
_UNKNOWN_STD = np.array([0.25, 0.3, 0.025])
_DRIFT_PER_ROOT_S = np.array([0.005, 0.007, 0.0])

# Of the arm's effort.
MOST_OFFSET, _OFFSET_RATE_PER_S = 0.15, 0.0004
_OFFSET_FOLLOWING_S = 10.0

# A tick's variance: its errors are correlated with its neighbours', and a large one may be a
# touch, which must be over before the filter has learned it.
_CORRELATED_TICKS, _ROBUST_TICKS = 3.0, 10.0
_OUTLIER_Z = 3.0


class Nuisance:
    """A Kalman filter for each joint, within bounds. The models are fitted without its correction.

    After a start the gears may be cold, and the arm may be a sister of the one that was learned.
    The filter's doubt then widens the dead band, until the joint has been seen to slide.
    """

    def __init__(self, joints: int) -> None:
        self.shares = np.zeros((3, joints))
        """How much more dry friction, viscous friction and gain there is than was learned."""
        self.covariance = np.zeros((3, 3, joints))
        self.offset = np.zeros(joints)
        self.step = np.zeros((3, joints))
        """By which the latest tick would move the shares."""

    def correction(self, regressors: Array) -> Array:
        """What to add to a prediction with this dry friction, viscous friction and effort."""
        return corrected(self.shares, regressors, self.offset)

    def variance(self, regressors: Array) -> Array:
        """Of that correction."""
        return np.abs(np.einsum("aj,abj,bj->j", regressors, self.covariance, regressors))

    @property
    def is_known(self) -> NDArray[np.bool_]:
        """For each of the `shares`, whether it rests more on what was seen than on its prior."""
        return np.einsum("aaj->aj", self.covariance) < 0.5 * _UNKNOWN_STD[:, None] ** 2

    def wait(self, elapsed_s: float) -> None:
        """The temperature may change meanwhile. After an unknown time, so may the arm."""
        if elapsed_s == inf:
            self.covariance[:] = np.diag(_UNKNOWN_STD**2)[:, :, None]
        else:
            add_process_noise(self.covariance, elapsed_s)


@compiled
def add_process_noise(covariance: Array, elapsed_s: float) -> None:
    """No variance grows past that of an unknown arm."""
    diagonal = covariance.reshape(9, -1)[::4]
    grown = diagonal + (elapsed_s * _DRIFT_PER_ROOT_S**2)[:, None]
    np.minimum(grown, (_UNKNOWN_STD**2)[:, None], out=diagonal)


@compiled
def corrected(shares: Array, regressors: Array, offset: Array) -> Array:
    return (shares * regressors).sum(axis=0) + offset


@compiled
def kalman_step(
    nuisance: Nuisance, regressors: Array, residual: Array, band: Array, scale: Array
) -> None:
    """Take a tick. This narrows the doubt, and leaves the shares to `take_step`."""
    beyond = residual - np.clip(residual, -band, band)
    across = (nuisance.covariance * regressors).sum(axis=1)
    variance, noise = (across * regressors).sum(axis=0), scale * scale
    doubt = DEVIATIONS**2 * variance
    surprise = np.minimum(beyond * beyond, doubt + _OUTLIER_Z**2 * noise)
    spread = variance + band * band + _CORRELATED_TICKS * noise + _ROBUST_TICKS * surprise
    # Static friction hides what is smaller than itself, however often that is looked at. So the
    # doubt ends as wide as the band, and must then lie around the residual itself.
    gain = across * ((doubt > band * band) / spread)
    nuisance.covariance -= gain[:, None] * across
    nuisance.step[:] = gain * residual


@compiled
def take_step(nuisance: Nuisance, unexplained: Array, arm_size: Array, elapsed_s: float) -> None:
    """Learn from the tick that was just measured, at which nothing touched the arm."""
    np.clip(nuisance.shares + nuisance.step, LEAST_SHARES, MOST_SHARES, out=nuisance.shares)
    fastest, most = _OFFSET_RATE_PER_S * arm_size, MOST_OFFSET * arm_size
    rate = np.clip(unexplained / _OFFSET_FOLLOWING_S, -fastest, fastest)
    np.clip(nuisance.offset + elapsed_s * rate, -most, most, out=nuisance.offset)
