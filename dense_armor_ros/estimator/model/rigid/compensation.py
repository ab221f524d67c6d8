"""The gravity that a driver has taken out of the efforts, as Universal Robots' does."""

import numpy as np

from ...sample import Array
from ...signals.motion import EFFORT
from ..training_set import TrainingSet
from .reference import Reference
from .regressor import at_rest

_SAMPLES = 150


class Compensation:
    """That of the URDF's links, and of the tool that the controller has been told of."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self.tool = np.zeros(4)
        """Its mass and first moments."""
        self.applies = np.zeros(len(reference.scale), bool)
        """The joints whose weights were last fitted with it."""

    def of(self, tables: Array) -> Array:
        """In effort units, for a table a sample: shape (joints, samples)."""
        terms = self._reference.regressor.terms.of(at_rest(tables), np.zeros(len(tables)))
        return self._scale * (terms @ self._inertias())

    def refit(self, data: TrainingSet, weights: Array) -> None:
        """A tool that is compensated shows only as the arm accelerates. Add what the residual has
        of one to both `tool` and the fit's `weights`, which leaves the effort at rest as it is."""
        reference, regressor = self._reference, self._reference.regressor
        step = -(-data.buffer.size // _SAMPLES)
        stored, robust = data.buffer.tables[:, :, ::step], data.robust_weights()[::step]
        tables = stored.transpose(2, 0, 1).astype(float, "C")
        kg = reference.grips.held(data.buffer.clocks[::step])[0][0]
        terms, static = (regressor.terms.of(x, kg) for x in (tables, at_rest(tables)))
        terms[:, :, regressor.part] *= kg[:, None]
        scale, columns = self._scale, self._columns
        residual = stored[EFFORT] + scale * (static @ self._inertias())
        residual -= (terms @ weights[:, :, None])[:, :, 0]
        design = scale[:, :, None] * (terms - static)[:, :, columns]
        precision = np.array([data.precision(j, stored, step * robust) for j in range(len(scale))])
        prior = np.linalg.inv(regressor.payload_covariance[columns, columns])
        information = np.einsum("js,jsa,jsb->ab", precision, design, design) + prior
        pull = np.einsum("js,jsa->a", precision * residual, design) - prior @ self.tool
        change = np.linalg.solve(information, pull)
        self.tool += change
        weights[:, columns] += scale * change

    @property
    def _scale(self) -> Array:
        return self._reference.scales.mean[:, None]

    @property
    def _columns(self) -> slice:
        start = self._reference.regressor.tool.start
        return slice(start, start + 4)

    def _inertias(self) -> Array:
        regressor = self._reference.regressor
        inertias, bodies = np.zeros(regressor.width), slice(regressor.part.start)
        inertias[bodies] = regressor.mean[bodies]
        inertias[self._columns] += self.tool
        return inertias
