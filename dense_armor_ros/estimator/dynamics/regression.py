"""One joint's Bayesian linear regression on the memory, and the search for its next term."""

from dataclasses import dataclass

import numpy as np

from ..sample import Array
from .memory import Singles
from .signals import EFFORT
from .terms import FIXED, LOADED, SLOTS, Indices, Terms, evaluate


@dataclass(frozen=True)
class Design:
    """The used terms of one joint over some tables."""

    columns: Indices
    """Where each row of `values` is among the joint's 2 * SLOTS weights."""
    values: Singles
    load: Singles
    residual: Singles


def design_of(terms: Terms, joint: int, tables: Singles) -> Design:
    """Evaluate a joint's terms, and its residual under the present weights."""
    slots = terms.used[joint].nonzero()[0]
    plain = FIXED if terms.used[joint, FIXED - 1] else 1
    values = evaluate(tables, terms.factors[:, joint, slots], terms.multiples[joint, slots], plain)
    columns = np.concatenate([slots, slots[plain:] + SLOTS])
    weights = terms.weights[joint].take(columns).astype(np.float32)
    load = np.abs((weights * terms.is_gravity(joint)[columns % SLOTS]) @ values)
    if terms.used[joint, LOADED.start]:
        values[LOADED] *= load
    return Design(columns, values, load, tables[EFFORT, joint] - weights @ values)


def solve(design: Design, precision: Array, offset: Array, spread: Array) -> tuple[Array, Array]:
    """The change of the weights, and their covariance.

    The prior has its mean `offset` away from the present weights, and the deviation `spread`.
    """
    root = np.sqrt(precision)
    scaled = (design.values * root.astype(np.float32)).astype(float)
    covariance = _covariance(scaled, spread)
    return covariance @ (scaled @ (design.residual * root) + offset / spread**2), covariance


def _covariance(scaled: Array, spread: Array) -> Array:
    spreads = spread * spread[:, None]
    normal = (scaled @ scaled.T) * spreads
    # The share of the diagonal keeps a noise-free signal from making the matrix singular.
    normal.flat[:: len(normal) + 1] = normal.diagonal() * (1.0 + 1e-11) + 1.0
    return np.linalg.inv(normal) * spreads


def worth_of_slots(weights: Array, covariance: Array) -> Array:
    """The chi-square that each searched slot explains, for weights of shape (2, SLOTS)."""
    cos, sin = weights[:, FIXED:]
    variances = covariance.diagonal().reshape(2, SLOTS)[:, FIXED:]
    shared = covariance.diagonal(SLOTS)[FIXED:]
    return _chi_square(cos, sin, variances[0] + 1e-100, variances[1] + 1e-100, shared)


def worth_of_candidates(
    design: Design, candidates: Singles, precision: Array, spread: Array, new_spread: float
) -> Array:
    """The chi-square that each candidate would explain beside the present terms."""
    root = np.sqrt(precision)
    present = (design.values * root.astype(np.float32)).astype(float)
    count = len(candidates) // 2
    new = (candidates * (root * new_spread).astype(np.float32)).astype(float)
    residual = design.residual * root
    overlap = present @ new.T
    absorbed = _covariance(present, spread) @ overlap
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
