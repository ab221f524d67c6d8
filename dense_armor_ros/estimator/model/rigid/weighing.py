"""Weighs what the tool holds, by least squares over each carry from one standstill to the next."""

import math

import numpy as np

from ....compiled import compiled
from ...sample import Array

# Priors of the part's mass and first moments, when no limit tells its size.
_PART_KG = 5.0
OFF_CENTRE_M = 0.07
# No first moment is excused beyond this lever, on the mass and the play of its prior.
LONGEST_LEVER_M = 0.25
# Errors this far apart in time count as independent.
_CORRELATION_S = 0.3
_MEMORY_S = 10.0
# Once weighed, the estimate may still move by this many deviations, and this share of its prior.
SIGMAS, PLAY = 4.0, 0.08
_ANOTHER_PART_SIGMAS = 2.5
# A residual of which the best weight leaves this much is a touch.
_NO_WEIGHT_SIGMAS = 5.0


class Weigher:
    """`held` is the mass and its first moments now, which the prediction allows for."""

    def __init__(self) -> None:
        self.information = np.zeros((4, 4))
        self.pull = np.zeros(4)
        self.untouched: Array | None = None
        """During an alarm: both of those as they were before it, side by side."""
        self.bounds = np.outer([-1e9, 1e9], np.ones(4))
        """They only close during a carry, so that no later force can pass for a weight."""
        self.held = np.zeros(4)
        self.measured_kg, self.std = 0.0, 1e9
        """The mass before any bound, and its deviation."""
        self.before = np.array([0.0, 1e9])
        """The mass and deviation that were reported at the end of the last carry."""
        self.hidden = True
        self.age_s = 0.0

    @property
    def young(self) -> bool:
        """Whether each sample of this carry still matters."""
        return self.age_s < _CORRELATION_S

    @property
    def reported(self) -> tuple[float, float]:
        """The mass and its deviation. The last carry counts unless this one contradicts it."""
        (old, old_std), new = self.before.tolist(), self.measured_kg
        if abs(new - old) > _ANOTHER_PART_SIGMAS * math.hypot(self.std, old_std):
            return new, self.std
        share = old_std**2 / (old_std**2 + self.std**2)
        return old + share * (new - old), self.std * math.sqrt(share)

    def end_carry(self, after_gap: bool) -> None:
        """The tool has stopped. What it holds is known no better than by the last carry."""
        self.before[:] = self.reported[0], 1e9 if after_gap else self.std

    def begin(self) -> None:
        """The weight may have changed."""
        self.information[:] = self.pull[:] = self.age_s = 0.0
        self.bounds[0], self.bounds[1], self.untouched = -1e9, 1e9, None

    def update(
        self,
        design: Array,
        residual: Array,
        precision: Array,
        elapsed_s: float,
        limits: tuple[float, float] | None,
        frozen: bool,
    ) -> None:
        """Take the effort per unit of `held`, and the residual without any with its precision.

        Without `elapsed_s` the sample is weighed on its own, and counts for no later one. Without
        `limits` on the mass, it only measures, and follows any change. If `frozen`, it measures
        and leaves `held` alone, now and later.
        """
        if not (elapsed_s and self.age_s):
            self.begin()
        if frozen and self.untouched is None:
            self.untouched = np.c_[self.information, self.pull]
        elif self.untouched is not None and not frozen:
            self.information[:], self.pull[:] = self.untouched[:, :4], self.untouched[:, 4]
            self.untouched = None
        self.age_s += elapsed_s
        keep, weight = 1.0 - min(elapsed_s / _MEMORY_S, 1.0), min(elapsed_s / _CORRELATION_S, 1.0)
        accumulate(self.information, self.pull, design, residual, precision, keep, weight or 1.0)
        least_kg, most_kg = limits or (0.0, _PART_KG)
        self.measured_kg, self.std = solve_part(
            self.held,
            self.bounds,
            self.information,
            self.pull,
            least_kg,
            most_kg,
            frozen or not limits,
        )
        self.hidden = False
        if not limits:
            self.held[0] = self.measured_kg

    def explain(
        self, design: Array, residual: Array, precision: Array, limits: tuple[float, float]
    ) -> None:
        """During an alarm, take the weight of this sample only if it explains the whole alarm."""
        alone = Weigher()
        alone.update(design, residual, precision, 0.0, limits, frozen=False)
        if (residual - design @ alone.held) ** 2 @ precision < _NO_WEIGHT_SIGMAS**2:
            self.held[:] = alone.held


@compiled
def accumulate(
    information: Array,
    pull: Array,
    design: Array,
    residual: Array,
    precision: Array,
    keep: float,
    weight: float,
) -> None:
    """Add a sample to the sums of least squares, of which the share `keep` stays."""
    weighted = weight * precision * design.T
    information[:] = keep * information + weighted @ design
    pull[:] = keep * pull + weighted @ residual


@compiled
def solve_part(
    held: Array,
    bounds: Array,
    information: Array,
    pull: Array,
    least_kg: float,
    most_kg: float,
    frozen: bool,
) -> tuple[float, float]:
    """The mass and its deviation. Unless `frozen`, also set `held` within the limits and the
    `bounds`, and close those around it."""
    prior = (most_kg - least_kg) * np.array([1.0, OFF_CENTRE_M, OFF_CENTRE_M, OFF_CENTRE_M])
    covariance = np.linalg.inv(information + np.diag(prior**-2.0))
    best, std = covariance @ pull, np.sqrt(covariance.diagonal())
    if not frozen:
        low, high = bounds
        kg = min(max(best[0], least_kg, low[0]), most_kg, high[0])
        held[:] = best + covariance[0] * ((kg - best[0]) / covariance[0, 0])
        most = LONGEST_LEVER_M * (abs(kg) + PLAY * prior[0])
        held[1:] = np.clip(held[1:], -most, most)
        held[:] = np.clip(held, low, high)
        play = SIGMAS * std + PLAY * prior
        bounds[:] = np.maximum(low, held - play), np.minimum(high, held + play)
    return float(best[0]), float(std[0])
