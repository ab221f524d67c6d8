"""What learning vector quantisation computes for one sample.

`members` lists each class's rows of `prototypes`. `omegas` holds the factor of one shared metric or
of one for each prototype, and is `None` for the Euclidean distance.
"""

import math

import numpy as np

from ..compiled import compiled
from .base import Array, Label, Probabilities

Members = list[list[int]]


@compiled
def class_shares(
    labels: dict[Label, int],
    members: Members,
    prototypes: Array,
    omegas: Array | None,
    x: Array,
    sharpness: float,
) -> Probabilities:
    """Probabilities that fall with a power of each class's least squared distance."""
    squared = _measure(x - prototypes, omegas)[1]
    by_class = [min(squared[row] for row in rows) + 1e-300 for rows in members]
    weights = [(min(by_class) / distance) ** sharpness for distance in by_class]
    total = sum(weights)
    return {label: weight / total for label, weight in zip(labels, weights, strict=True)}


@compiled
def move_prototypes(
    members: Members,
    prototypes: Array,
    omegas: Array | None,
    x: Array,
    code: int,
    rate: float,
    metric_rate: float,
    cooperation: float,
) -> None:
    """Learn that `x` is of class `code`: a step of LVQ1, or with `omegas` of matrix LVQ."""
    gaps = x - prototypes
    mapped, squared = _measure(gaps, omegas)
    ranked = sorted(members[code], key=squared.__getitem__)
    rivals = [row for other, rows in enumerate(members) if other != code for row in rows]
    right, wrong = ranked[0], min(rivals, key=squared.__getitem__, default=None)
    if wrong is None or omegas is None:
        mistaken = wrong is not None and squared[wrong] < squared[right]
        if mistaken:
            prototypes[wrong] -= rate * gaps[wrong]
        if cooperation or not mistaken:
            _attract(prototypes, ranked, gaps, rate, cooperation)
        return

    total = squared[right] + squared[wrong]
    if total < 1e-100:
        return
    pull, push = 2.0 * squared[wrong] / total, 2.0 * squared[right] / total
    # The prototypes' gradient is multiplied by `total`, which frees the rate from the units.
    local = len(omegas) > 1
    directions = np.matmul(mapped[:, None], omegas)[:, 0] if local else mapped.dot(omegas[0])
    _attract(prototypes, ranked, directions, rate * pull, cooperation)
    prototypes[wrong] -= rate * push * directions[wrong]

    shrink = (mapped[right] * (-2.0 * pull / total))[:, None] * gaps[right]
    stretch = (mapped[wrong] * (2.0 * push / total))[:, None] * gaps[wrong]
    for row, step in ((right, shrink), (wrong, stretch)) if local else ((0, shrink + stretch),):
        omega = omegas[row]
        # A gap along a direction that the metric ignores has an unbounded gradient.
        omega += step * (metric_rate / max(1.0, math.sqrt(np.vdot(step, step))))
        omega /= math.sqrt(np.vdot(omega, omega))


def _measure(gaps: Array, omegas: Array | None) -> tuple[Array, list[float]]:
    """Each prototype's gap to a sample, mapped by its Omega, and its squared length."""
    if omegas is not None and len(omegas) > 1:
        gaps = np.matmul(omegas, gaps[:, :, None])[:, :, 0]
    elif omegas is not None:
        gaps = gaps.dot(omegas[0].T)
    return gaps, np.einsum("ij,ij->i", gaps, gaps).tolist()


def _attract(
    prototypes: Array, ranked: list[int], pulls: Array, rate: float, cooperation: float
) -> None:
    if cooperation:
        rates = rate * np.exp(np.arange(len(ranked)) / -cooperation)
        prototypes[ranked] += rates[:, None] * pulls[ranked]
    else:
        prototypes[ranked[0]] += rate * pulls[ranked[0]]
