"""The terms that each joint's effort is linear in, and their sum.

The columns are ten inertial parameters for each body, ten for one kilogram of the part that the
tool holds, and the joint's own terms: offset, cable or spring torque, rotor inertia and friction.
"""

import numpy as np

from ....compiled import compiled
from ...sample import Array
from ...signals.motion import ACCELERATION, DAHL_STATE, POSITION, SLIDING, VELOCITY
from .arm import Arm

OWN = 10
STATIC = slice(-10, -7)
"""The offset, and a cable's or spring's torque."""
ROTOR = -7
VISCOUS = -6
FRICTION = slice(-6, None)
DRY = slice(-5, None)
COULOMB = slice(-4, -2)
LOADED = slice(-2, None)

STRIBECK_RAD_S = 0.15


@compiled
class Terms:
    """Evaluates an arm's terms on signal tables. The part's columns are for 1 kg, so `kg` only
    loads the gears. `held` is the part's mass and first moments.

    A gear's load is the joint's row of the arm's regressor times its `loads[0] + kg * loads[1]`.
    """

    def __init__(self, arm: Arm, loads: Array) -> None:
        self._arm, self._loads = arm, loads

    def of(self, tables: Array, kg: Array) -> Array:
        """For a table a sample: shape (joints, samples, width)."""
        return self._evaluate(tables, kg)[0]

    def predict(
        self, table: Array, kg: float, weights: Array, scale: Array, held: Array
    ) -> tuple[Array, Array]:
        """The rows of a `Prediction`, and each joint's effort per unit of `held`."""
        tables = np.array([table, table])
        tables[1, ACCELERATION] = 0.0
        terms, load = self._evaluate(tables, np.full(2, kg))
        (efforts, unaccelerated), part = terms.swapaxes(0, 1) * weights, terms.shape[2] - OWN - 10
        design = terms[:, 0, part : part + 4] * scale[:, None]
        design[:, 0] = efforts[:, part:-OWN].sum(axis=1)
        rigid = efforts[:, :part].sum(axis=1) + design @ held
        rows = (
            rigid + efforts[:, -OWN:].sum(axis=1),
            np.abs(rigid),
            efforts[:, DRY].sum(axis=1),
            efforts[:, VISCOUS],
            (efforts - unaccelerated)[:, :part].sum(axis=1) + efforts[:, ROTOR],
            weights[:, COULOMB].sum(axis=1) + weights[:, LOADED].sum(axis=1) * load[:, 0],
        )
        return np.array(rows), design

    def variance(
        self,
        table: Array,
        kg: float,
        scale: Array,
        held: Array,
        covariance: Array,
        doubt: float,
    ) -> Array:
        """Of the predicted effort. `doubt` is the relative error of the part's first moments."""
        terms, part = self.of(table[None], np.array([kg]))[:, 0], covariance.shape[1] - OWN - 10
        moments = scale * (terms[:, part + 1 : part + 4] @ held[1:])
        # A part is weighed with these very weights, so their doubt does not apply to it.
        terms[:, part:-OWN] = 0.0
        variance = np.abs(terms[:, None] @ covariance @ terms[:, :, None]).ravel()
        return variance + (doubt * moments) ** 2

    def _evaluate(self, tables: Array, kg: Array) -> tuple[Array, Array]:
        """The terms and the gears' loads."""
        position, velocity, acceleration, sliding, direction = (
            tables[:, row].T for row in (POSITION, VELOCITY, ACCELERATION, SLIDING, DAHL_STATE)
        )
        rigid, tool = self._arm.regressors(position.T, velocity.T, acceleration.T), self._arm.tool
        empty, per_kg = np.einsum("jsc,ljc->ljs", rigid, self._loads)
        load = np.abs(empty + kg * per_kg)
        static = np.ones_like(position), np.sin(position), np.cos(position)
        stribeck = np.tanh(velocity / STRIBECK_RAD_S) - sliding
        dry = stribeck, sliding, direction, load * sliding, load * direction
        own = np.stack([*static, acceleration, velocity, *dry], axis=2)
        return np.concatenate((rigid, rigid[:, :, tool], own), axis=2), load
