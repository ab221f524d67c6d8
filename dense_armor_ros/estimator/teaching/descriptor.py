"""An event so far as one vector: its direction, size, shape in time, and place in the motion.

The units make a difference of about 1 a clear one.
"""

import numpy as np

from ..sample import Array
from .trace import POSE, PUSH, SPEED, Trace

# Which joints carry nothing at all says much, so small loads are spread out: down to this share
# of the direction, and to this share of a joint's alarm level.
_SMALL_SHARE, _SMALL_LOAD = 0.1, 0.02
_DIRECTION, _SHAPE, _PER_RAD, _PER_RAD_S = 0.17, 3.0, 3.0, 1.5
_LOADED = 0.5  # Of a joint's alarm level.
_FIRST_ROW_S, _BRIEFEST_S = 0.01, 0.05
_STAGE_RATIO = 1.35

FADING = 3
"""The feature that tells a brief event that is over from a long one that has just begun."""


def describe(trace: Trace, level: Array) -> Array:
    """One descriptor for each row, of the event up to it. `level` is each joint's unit."""
    push = trace.table[:, PUSH] / level
    size = np.sqrt((push * push).sum(axis=1)) + 1e-9
    peak = np.maximum.accumulate(size)
    # The strong moments count most, so that the noise before and after changes little.
    weight = np.diff(trace.ages, prepend=-_FIRST_ROW_S) * size
    impulse = weight.cumsum()

    def mean(values: Array) -> Array:
        return (weight[:, None] * values).cumsum(axis=0) / impulse[:, None]

    load, pose = mean(push), mean(trace.table[:, POSE])
    direction = load / mean(size[:, None])
    # A touch on a link loads no joint beyond it, whatever its direction, size and spot.
    beyond = np.square(load[:, ::-1] / _LOADED).cumsum(axis=1)
    length = impulse / peak + _BRIEFEST_S
    variation = np.abs(np.diff(size, prepend=0.0)).cumsum() + size
    turning = np.sqrt(np.maximum(1.0 - (direction * direction).sum(axis=1), 0.0))
    return np.column_stack(
        (
            np.log(peak),
            np.log(length),
            mean(trace.ages[:, None])[:, 0] / length,
            size / peak,
            _SHAPE * np.log(variation / (2.0 * peak)),
            _SHAPE * turning,
            _DIRECTION * np.arcsinh(direction / _SMALL_SHARE),
            np.log(np.sqrt(mean(push * push)) + _SMALL_LOAD),
            beyond / (1.0 + beyond),
            # An endless joint is in the same pose after a whole turn.
            _PER_RAD * np.sin(pose),
            _PER_RAD * np.cos(pose),
            _PER_RAD_S * mean(trace.table[:, SPEED]),
        )
    )


def emphasis(joints: int) -> Array:
    """How much each feature counts in telling classes apart, before any example is seen.

    How far out the load reaches holds for any touch on a link. Each joint's own load changes with
    the spot, which a few examples may not show.
    """
    peak, length, centroid, fading, roughness, turning = 1.0, 2.0, 1.0, 3.0, 1.0, 1.0
    direction, loads, reach, place = 2.0, 0.4, 8.0, 1.0
    by_joint = np.repeat((direction, loads, reach, place, place, place), joints)
    return np.r_[peak, length, centroid, fading, roughness, turning, by_joint]


def stages(trace: Trace, number: int) -> np.ndarray:
    """A few rows from early to last, for a learner to see the event unfold. Each `number` gives
    others, so that the examples together cover every age."""
    steps = np.floor(np.log(trace.ages + _BRIEFEST_S) / np.log(_STAGE_RATIO) + 0.618 * number)
    chosen = np.diff(steps, append=np.inf) > 0.0
    return np.flatnonzero(chosen)
