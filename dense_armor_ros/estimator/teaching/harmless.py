"""`classes.harmless`: an alarm is excused only while it stays close to one of their examples."""

from collections.abc import Sequence

import numpy as np

from ..sample import Array
from .event_examples import Example
from .trace import POSE, PUSH, SPEED

REACH_RAD = 0.25
"""Of the pose, with the speed counted as the way of a third of a second."""
HARDER, LONGER, SPREAD = 1.3, 1.5, 0.15

QUIET = 0.6
"""The share of the alarm level that may be left unexplained."""

_RAD_PER_SPEED = 0.3
_FADING_S = 0.15


class Harmless:
    """Every row of the examples of harmless classes."""

    def __init__(self, examples: Sequence[Example]) -> None:
        traces = [one.trace for one in examples]
        self._table = np.concatenate([trace.table for trace in traces])
        lengths = [LONGER * trace.ages[-1] + _FADING_S for trace in traces]
        self._longest_s = np.repeat(lengths, [len(trace.ages) for trace in traces])

    def covers(
        self, age_s: float, pose: Array, speed: Array, push: Array, band: Array, level: Array
    ) -> bool:
        """Whether some share of what an example felt near here explains the residual `push`.

        `band` is what friction may account for, and `level` what would alarm beyond that.
        """
        table = self._table
        turns = (table[:, POSE] - pose + np.pi) % (2.0 * np.pi) - np.pi
        gaps = np.hstack((turns, _RAD_PER_SPEED * (table[:, SPEED] - speed)))
        near = (np.einsum("ij,ij->i", gaps, gaps) < REACH_RAD**2) & (age_s <= self._longest_s)
        felt, push = table[near, PUSH] / (band + level), push / (band + level)
        sizes = np.linalg.norm(felt, axis=1) + 1e-9
        shares = np.clip(felt @ push / sizes**2, 0.0, HARDER)
        gaps = np.abs(push - shares[:, None] * felt) * (band + level)
        left = np.linalg.norm(np.maximum(gaps - band, 0.0) / level, axis=1)
        # With all of the level allowed, any faint alarm would pass for the start of an example.
        return bool((left < np.hypot(QUIET, SPREAD * shares * sizes)).any())
