"""Each feature's weight, from the examples. The learners and their metrics start from it.

Ten examples a class are too few for an online metric to find, by its steps alone, the two or three
features in forty that matter.
"""

from typing import NamedTuple

import numpy as np

from ..sample import Array
from .descriptor import FADING
from .extent import Stages

# The learners' default rates suit inputs of this total variance.
_VARIANCE = 2.0
_LEAST_SPREAD = 0.5
_RELEVANT, _STEEPNESS, _LEAST_WEIGHT = 0.3, 4, 0.05


class Scaling(NamedTuple):
    centre: Array
    weights: Array

    def __call__(self, descriptors: Array) -> Array:
        return (descriptors - self.centre) * self.weights


def scaling_of(data: Stages, rows: np.ndarray, prior: Array, plain: bool) -> Scaling:
    """From these rows. A `plain` one does not look at the labels."""
    descriptors, weights = data.descriptors[rows], prior
    labels = dict.fromkeys(data.labels[rows])
    if len(labels) > 1 and not plain:
        wholes = [data.descriptors[rows & data.whole & (data.labels == one)] for one in labels]
        weights = prior * _relevance([prior * one for one in wholes])
    variance = float(descriptors.var(axis=0) @ np.square(weights))
    return Scaling(descriptors.mean(axis=0), weights * np.sqrt(_VARIANCE / max(variance, 1.0)))


def _relevance(classes: list[Array]) -> Array:
    """A feature counts in the classes' own spread, and hardly at all if they differ little in it.

    One in which they differ much gains nothing by it: a class that was taught at one spot differs
    from the others in many features by chance.
    """
    within = np.mean([one.var(axis=0) for one in classes], axis=0)
    between = np.var([one.mean(axis=0) for one in classes], axis=0)
    explained = between / (between + within + 1e-6)
    odds = (explained / (_RELEVANT * explained.max() + 1e-9)) ** _STEEPNESS
    kept = np.maximum(odds / (1.0 + odds), _LEAST_WEIGHT)
    kept[FADING] = 1.0
    return kept / np.sqrt(within + _LEAST_SPREAD**2)
