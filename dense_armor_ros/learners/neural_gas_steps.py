"""What a neural gas computes for one sample."""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import compiled
from .base import Array

NO_EDGE = -1


@compiled
def nearest_prototype(prototypes: Array, x: Array) -> tuple[int, float]:
    """The first of the rows nearest to `x`, and its distance."""
    squared = _squared_lengths(x - prototypes)
    index = int(squared.argmin())
    return index, math.sqrt(squared[index])


@compiled
def adapt(
    prototypes: Array,
    edge_ages: NDArray[np.int32],
    x: Array,
    rate: float,
    reach: float,
    max_age: int,
) -> float:
    """Move the prototypes by rank and join the nearest two. Returns the winner's old distance."""
    gaps = x - prototypes
    squared = _squared_lengths(gaps)
    ranked = squared.argsort(kind="stable")
    # Beyond 40 reaches a step is below the precision of a float.
    moved = ranked[: int(40 * reach) + 1]
    rates = np.zeros(len(ranked))
    rates[moved] = rate * np.exp(np.arange(len(moved)) / -reach)
    prototypes += rates[:, None] * gaps
    if len(ranked) > 1:
        ages = edge_ages[ranked[0]]
        ages += ages >= 0
        ages[ranked[1]] = 0
        ages[ages > max_age] = NO_EDGE
        edge_ages[:, ranked[0]] = ages
    return math.sqrt(squared[ranked[0]])


def _squared_lengths(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)
