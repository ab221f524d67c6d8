"""One joint's Bayesian linear regression on the buffer, and the search for its next term."""

from typing import NamedTuple

import numpy as np

from ...sample import Array
from ...signals.motion import DAHL_STATE, EFFORT, SLIDING
from ..buffer import LOAD, Singles
from .regressor import DRY, FIXED, LOADED, SLOTS, Indices, Regressor, evaluate

MOST_OPTIMISM = 2.0
# Of a weighted residual: about six standard deviations.
_LARGEST_SQUARE = 4.0


class Design(NamedTuple):
    """The used terms of one joint over some samples."""

    columns: Indices
    """Where each row of `values` is among the joint's 2 * SLOTS weights."""
    values: Singles
    residual: Singles


def design_of(regressor: Regressor, joint: int, tables: Singles) -> tuple[Design, Singles]:
    """A joint's terms with its residual under the present weights, and its gravity load."""
    slots = regressor.used[joint].nonzero()[0]
    plain = FIXED if regressor.used[joint, FIXED - 1] else 1
    values = evaluate(
        tables, regressor.factors[:, joint, slots], regressor.harmonics[joint, slots], plain
    )
    columns = np.concatenate([slots, slots[plain:] + SLOTS])
    weights = regressor.weights[joint].take(columns).astype(np.float32)
    load = np.abs((weights * regressor.gravity[joint][columns % SLOTS]) @ values)
    if regressor.used[joint, LOADED.start]:
        values[LOADED] *= load
    return Design(columns, values, tables[EFFORT, joint] - weights @ values), load


def friction_of(regressor: Regressor, joint: int, tables: Singles) -> tuple[Singles, Singles]:
    """A joint's dry friction over these samples, and what it would be in forward sliding."""
    weights = regressor.weights[joint, 0].astype(np.float32)[:, None]
    sizes = weights[DRY] + weights[LOADED] * tables[LOAD, joint]
    return (sizes * tables[[SLIDING, DAHL_STATE], joint]).sum(axis=0), sizes.sum(axis=0)


def solve(design: Design, precision: Array, offset: Array, prior_std: Array) -> tuple[Array, Array]:
    """The change of the weights, and their covariance.

    The prior has its mean `offset` away from the present weights.
    """
    root = np.sqrt(precision)
    scaled = (design.values * root.astype(np.float32)).astype(float)
    covariance = _covariance(scaled, prior_std)
    return covariance @ (scaled @ (design.residual * root) + offset / prior_std**2), covariance


def optimism(design: Design, precision: Array, covariance: Array, left_out: Indices) -> float:
    """By what factor the error on these samples grows when the fit is made without them."""
    root = np.sqrt(precision[left_out])
    scaled, within = design.values[:, left_out] * root, design.residual[left_out] * root
    kept = np.eye(len(covariance)) * (1.0 + 1e-9) - covariance @ (scaled @ scaled.T)
    without = within + np.linalg.solve(kept, covariance @ (scaled @ within)) @ scaled
    before, after = (np.minimum(e * e, _LARGEST_SQUARE).sum() + 1e-9 for e in (within, without))
    return float(min(max(np.sqrt(after / before), 1.0), MOST_OPTIMISM))


def _covariance(scaled: Array, prior_std: Array) -> Array:
    scales = prior_std * prior_std[:, None]
    normal = (scaled @ scaled.T) * scales
    # The share of the diagonal keeps a noise-free signal from making the matrix singular.
    normal.flat[:: len(normal) + 1] = normal.diagonal() * (1.0 + 1e-11) + 1.0
    return np.linalg.inv(normal) * scales


def chi_square_of_slots(weights: Array, covariance: Array) -> Array:
    """The chi-square that each searched slot explains, for weights of shape (2, SLOTS)."""
    cos, sin = weights[:, FIXED:]
    variances = covariance.diagonal().reshape(2, SLOTS)[:, FIXED:]
    shared = covariance.diagonal(SLOTS)[FIXED:]
    return _chi_square(cos, sin, variances[0] + 1e-100, variances[1] + 1e-100, shared)


def chi_square_of_candidates(
    design: Design, candidates: Singles, precision: Array, prior_std: Array, new_std: float
) -> Array:
    """The chi-square that each candidate would explain beside the present terms."""
    root = np.sqrt(precision)
    present = (design.values * root.astype(np.float32)).astype(float)
    count = len(candidates) // 2
    new = (candidates * (root * new_std).astype(np.float32)).astype(float)
    residual = design.residual * root
    overlap = present @ new.T
    absorbed = _covariance(present, prior_std) @ overlap
    pull = new @ residual - (present @ residual) @ absorbed
    own = np.einsum("ij,ij->i", new, new) - np.einsum("ij,ij->j", overlap, absorbed)
    own = np.maximum(own, 0.0) + 1.0
    shared = np.einsum("ij,ij->i", new[:count], new[count:]) - np.einsum(
        "ij,ij->j", overlap[:, :count], absorbed[:, count:]
    )
    return _chi_square(pull[:count], pull[count:], own[:count], own[count:], shared)


def _chi_square(a: Array, b: Array, aa: Array, bb: Array, ab: Array) -> Array:
    """(a, b) times the inverse of [[aa, ab], [ab, bb]] times (a, b)."""
    determinant = np.maximum(aa * bb - ab * ab, 1e-9 * aa * bb)
    return (a * a * bb - 2 * a * b * ab + b * b * aa) / determinant
