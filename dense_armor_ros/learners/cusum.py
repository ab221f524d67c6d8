"""Page's cumulative sum test against a robust reference."""

import math

import numpy as np

from .base import require
from .quantile import quantile
from .state import Stateful

_MAD_TO_SIGMA = 1.4826
_MIN_ADAPTIVE_VALUES = 4


class CUSUMDriftDetector(Stateful):
    """Adds up how far values stray from a reference, and alarms when the sum grows too large.

    The reference is a median and a median absolute deviation, so outliers barely move it.
    An alarm zeroes both sums. Non-finite values are skipped.

    Args:
        radius: With `ref_mult`, sets the length of the reference: `radius * ref_mult` values.
        ref_mult: See `radius`.
        k: Deviation that is tolerated, in standard deviations.
        h: Sum that alarms, in standard deviations.
        two_sided: Also alarm on a fall.
        eps: A reference with a smaller standard deviation is not used.
        reference: "fixed" is the first values, "adaptive" the latest.
        reset_on_alarm: Take a new reference after an alarm.
        min_sigma: Floor on the standard deviation, for a signal that is mostly constant.

    >>> detector = CUSUMDriftDetector(reference="fixed")
    >>> for step, value in enumerate([0.0, 1.0] * 50 + [5.0] * 5):
    ...     detector.update(value)
    ...     if detector.drift_detected:
    ...         print(step)
    103

    Page (1954), Continuous inspection schemes.
    """

    def __init__(
        self,
        radius: int = 10,
        ref_mult: int = 3,
        k: float = 0.5,
        h: float = 20.0,
        two_sided: bool = True,
        eps: float = 1e-9,
        reference: str = "adaptive",
        reset_on_alarm: bool = False,
        *,
        min_sigma: float = 0.0,
    ) -> None:
        require(min(radius, ref_mult) >= 1, "radius and ref_mult must be at least 1")
        require(min(k, h, min_sigma) >= 0, "k, h and min_sigma must not be negative")
        require(eps > 0, "eps must be positive")
        require(reference in ("fixed", "adaptive"), "reference must be 'fixed' or 'adaptive'")
        self.radius = radius
        self.ref_mult = ref_mult
        self.k = k
        self.h = h
        self.two_sided = two_sided
        self.eps = eps
        self.reference = reference
        self.reset_on_alarm = reset_on_alarm
        self.min_sigma = min_sigma
        self.drift_detected = False
        self.upper_sum = 0.0
        self.lower_sum = 0.0
        self._recent = np.zeros(0)
        self._frozen: tuple[float, float] | None = None

    def update(self, x: float) -> None:
        """Take the next value. `drift_detected` then says whether it raised an alarm."""
        self.drift_detected = False
        if not math.isfinite(x):
            return
        x = float(x)
        reference = self._reference_for(x)
        if reference is None:
            return
        median, sigma = reference
        z = (x - median) / max(sigma, self.min_sigma, self.eps)
        self.upper_sum = max(0.0, self.upper_sum + z - self.k)
        self.lower_sum = min(0.0, self.lower_sum + z + self.k)
        if self.upper_sum > self.h or (self.two_sided and self.lower_sum < -self.h):
            self.drift_detected = True
            self.upper_sum = self.lower_sum = 0.0
            if self.reset_on_alarm:
                self._recent, self._frozen = np.zeros(0), None

    def _reference_for(self, x: float) -> tuple[float, float] | None:
        """What `x` is scored against, if anything. `x` then joins the reference's values."""
        fixed = self.reference == "fixed"
        if fixed and self._frozen:
            return self._frozen
        span = self.radius * self.ref_mult
        reference = None if fixed else self._measure(_MIN_ADAPTIVE_VALUES)
        self._recent = np.concatenate((self._recent, (x,)))[-span:]
        self._frozen = self._measure(span) if fixed else None
        return reference

    def _measure(self, at_least: int) -> tuple[float, float] | None:
        if len(self._recent) < at_least:
            return None
        median = quantile(self._recent, 0.5)
        sigma = _MAD_TO_SIGMA * quantile(np.abs(self._recent - median), 0.5)
        return (median, sigma) if max(sigma, self.min_sigma) >= self.eps else None
