"""The steps of the metric learners. Each changes its matrix in place."""

import math

import numpy as np

from ..compiled import compiled
from .base import Array


@compiled
def oasis_step(W: Array, anchor: Array, positive: Array, negative: Array, C: float) -> None:
    """Rank `positive` above `negative` by a margin of 1, in a step of at most `C`."""
    gap = positive - negative
    loss = 1.0 - float(anchor.dot(W.dot(gap)))
    # V is an outer product, so its squared norm is the product of its factors'.
    squared_norm = float(anchor.dot(anchor)) * float(gap.dot(gap))
    if loss > 0.0 and squared_norm > 0.0:
        W += np.outer(min(C, loss / squared_norm) * anchor, gap)


@compiled
def lego_step(A: Array, z: Array, target: float, eta: float, min_ratio: float) -> None:
    """Move `z @ A @ z` towards `target`, but not below `min_ratio` times what it is."""
    mapped = A.dot(z)
    current = float(z.dot(mapped))
    if current <= 0.0:
        return
    a = eta * float(target) * current - 1.0
    root = math.hypot(a, 2.0 * math.sqrt(eta) * current)
    ratio = 2.0 / (root - a) if a < 0.0 else (a + root) / (2.0 * eta * current) / current
    if not math.isfinite(ratio):
        return
    # `ratio` is the paper's new distance over the current one. Its step then equals
    # (ratio - 1) / current, which does not divide by a difference of large numbers.
    unit = mapped / math.sqrt(current)
    A += (max(ratio, min_ratio) - 1.0) * np.outer(unit, unit)


@compiled
def pola_step(A: Array, b: float, z: Array, y: float) -> float:
    """Put `z` on side `y` of the threshold `b`, keeping `A` semi-definite. Returns the new `b`."""
    loss = y * (float(z.dot(A.dot(z))) - b) + 1.0
    if loss <= 0.0:
        return b
    squared_norm = float(z.dot(z))
    step = y * loss / (1.0 + squared_norm * squared_norm)
    A -= step * np.outer(z, z)
    if y > 0.0:
        values, vectors = np.linalg.eigh(A)
        A -= min(values[0], 0.0) * np.outer(vectors[:, 0], vectors[:, 0])
    return max(1.0, b + step)
