"""The terms that each joint's effort is linear in, and their sum.

The columns are ten inertial parameters for each body, ten for one kilogram of the part that the
tool holds, and the joint's own terms: offset, cable or spring torque, rotor inertia and friction.
"""

import numpy as np

from ....compiled import compiled
from ...sample import Array
from ...signals.motion import ACCELERATION, DAHL_STATE, POSITION, SLIDING, VELOCITY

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
def fill_terms(
    terms: Array, gear_load: Array, rigid: Array, tables: Array, kg: Array, loads: Array, tool: int
) -> None:
    """Write `terms`, shape (joints, samples, width), and `gear_load`, shape (joints, samples).

    `rigid` is the bodies' regressor, in which the tool's columns begin at `tool`. `tables` holds
    a signal table for each sample. The gears are loaded by the regressor times each joint's
    `loads[0] + kg * loads[1]`.
    """
    joints, samples, _ = terms.shape
    rigid, rows = rigid.reshape(joints, samples, -1), tables.reshape(samples, -1, joints).T
    position, velocity, acceleration, sliding, direction = (
        rows[:, row] for row in (POSITION, VELOCITY, ACCELERATION, SLIDING, DAHL_STATE)
    )
    empty, per_kg = np.einsum("jsc,ljc->ljs", rigid, loads)
    gear_load[:] = load = np.abs(empty + kg * per_kg)
    static = np.ones_like(position), np.sin(position), np.cos(position)
    stribeck = np.tanh(velocity / STRIBECK_RAD_S) - sliding
    dry = stribeck, sliding, direction, load * sliding, load * direction
    own = np.stack([*static, acceleration, velocity, *dry], axis=2)
    terms[:] = np.concatenate((rigid, rigid[:, :, tool : tool + 10], own), axis=2)


@compiled
def sum_terms(
    prediction: Array,
    design: Array,
    terms: Array,
    gear_load: Array,
    unaccelerated: Array,
    weights: Array,
    scale: Array,
    held: Array,
) -> None:
    """Write the rows of a `Prediction`, and `design`: each joint's effort per unit of `held`.

    `terms` and `gear_load` are of one sample, and `unaccelerated` is the bodies' regressor
    without its accelerations. `held` is the part's mass and first moments.
    """
    terms, bodies = terms.reshape(weights.shape), unaccelerated.shape[1]
    efforts = terms * weights
    design[:] = terms[:, bodies : bodies + 4] * scale[:, None]
    design[:, 0] = efforts[:, bodies:-OWN].sum(axis=1)
    arm = efforts[:, :bodies].sum(axis=1)
    rigid = arm + design @ held
    prediction[:] = (
        rigid + efforts[:, -OWN:].sum(axis=1),
        np.abs(rigid),
        efforts[:, DRY].sum(axis=1),
        efforts[:, VISCOUS],
        arm - (unaccelerated * weights[:, :bodies]).sum(axis=1) + efforts[:, ROTOR],
        weights[:, COULOMB].sum(axis=1) + weights[:, LOADED].sum(axis=1) * gear_load.ravel(),
    )


@compiled
def variance_of_terms(
    variance: Array,
    terms: Array,
    weights: Array,
    covariance: Array,
    scale: Array,
    held: Array,
    factor: float,
    moment_share: float,
    friction_share: float,
) -> None:
    """Write `factor` times the variance that the weights' covariance gives one sample's effort,
    plus that of errors by these shares of the part's first moments and of the friction."""
    terms, part = terms.reshape(weights.shape).copy(), weights.shape[1] - OWN - 10
    moments = scale * (terms[:, part + 1 : part + 4] @ held[1:])
    friction = (terms * weights)[:, FRICTION].sum(axis=1)
    # A part is weighed with these very weights, so their doubt does not apply to it.
    terms[:, part:-OWN] = 0.0
    variance[:] = factor * np.abs(terms[:, None] @ covariance @ terms[:, :, None]).ravel()
    variance += (moment_share * moments) ** 2 + (friction_share * friction) ** 2
