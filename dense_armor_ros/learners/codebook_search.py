"""The nearest prototype of many samples at once."""

import numpy as np
from numpy.typing import NDArray

from .base import Array

_BLOCK_DISTANCES = 1 << 20


def nearest_rows(rows: Array, prototypes: Array) -> NDArray[np.intp]:
    """For each of `rows`, the index of the nearest prototype. Works in blocks of a few MB."""
    # The expanded square cancels badly for data far from the origin, so centre it.
    centre = prototypes.mean(axis=0)
    centred = prototypes - centre
    half_norms = 0.5 * np.einsum("ij,ij->i", centred, centred)
    indices = np.zeros(len(rows), dtype=np.intp)
    block = max(1, _BLOCK_DISTANCES // len(prototypes))
    for start in range(0, len(rows), block):
        products = (rows[start : start + block] - centre).dot(centred.T)
        indices[start : start + block] = (half_norms - products).argmin(axis=1)
    return indices
