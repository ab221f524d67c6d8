"""Weighs what the tool holds, by least squares over each carry from one standstill to the next."""

import math

import numpy as np

from ...sample import Array

# Priors of the part's mass and first moments, when no limit tells its size.
_PART_KG = 5.0
_OFF_CENTRE_M = 0.07
# Errors this far apart in time count as independent.
_CORRELATION_S = 0.3
_MEMORY_S = 10.0
# Once weighed, the estimate may still move by this many deviations, and this share of its prior.
_SIGMAS, _PLAY = 4.0, 0.08
_ANOTHER_PART_SIGMAS = 2.5


class Weigher:
    """`held` is the mass and its first moments now, which the prediction allows for."""

    def __init__(self) -> None:
        self.information = np.zeros((4, 4))
        self.pull = np.zeros(4)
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
        self.bounds[0], self.bounds[1] = -1e9, 1e9

    def update(
        self,
        design: Array,
        residual: Array,
        elapsed_s: float,
        limits: tuple[float, float] | None,
        frozen: bool,
    ) -> None:
        """Take the effort per unit of `held`, and the residual without any, both in deviations.

        Without `limits` on the mass, it only measures, and follows any change. If `frozen`, it
        measures and leaves `held` alone.
        """
        self.age_s += elapsed_s
        weight = min(elapsed_s / _CORRELATION_S, 1.0)
        keep = 1.0 - min(elapsed_s / _MEMORY_S, 1.0)
        self.information *= keep
        self.information += weight * design.T.dot(design)
        self.pull *= keep
        self.pull += weight * residual.dot(design)
        size = _PART_KG if limits is None else limits[1] - limits[0]
        prior = size * np.array([1.0, _OFF_CENTRE_M, _OFF_CENTRE_M, _OFF_CENTRE_M])
        covariance = np.linalg.inv(self.information + np.diag(prior**-2.0))
        held, std = covariance.dot(self.pull), np.sqrt(covariance.diagonal())
        self.measured_kg, self.std, self.hidden = float(held[0]), float(std[0]), False
        if frozen:
            return
        if limits is not None:
            low, high = self.bounds
            kg = min(max(held[0], limits[0], low[0]), limits[1], high[0])
            held += covariance[0] * ((kg - held[0]) / covariance[0, 0])
            held = np.minimum(np.maximum(held, low), high)
            play = _SIGMAS * std + _PLAY * prior
            np.maximum(low, held - play, out=low)
            np.minimum(high, held + play, out=high)
        self.held[:] = held
