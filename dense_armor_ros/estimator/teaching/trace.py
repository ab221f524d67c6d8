"""The course of one event: where the arm was, how it moved, and what pushed it."""

from dataclasses import dataclass

import numpy as np

from ..sample import Array

POSE, SPEED, PUSH = range(3)
LONGEST_S = 10.0
"""What a longer event does after this is not kept."""

_SHORTEST_ROW_S = 0.0195
_ROW_SHARE = 0.025  # Of the age, so that a long event needs few rows.
MOST_ROWS = 150


@dataclass(frozen=True, slots=True, eq=False)
class Trace:
    """It is in the robot's own units, so it stays true when the model changes."""

    ages: Array
    """Seconds from the event's first sample to the end of each row."""
    table: Array
    """Shape (rows, 3, joints): position, velocity and residual, each the mean over its row."""
    level: Array
    """The residual at which each joint alone would have alarmed."""


class TraceRecorder:
    """Gathers samples, at any rate, into rows."""

    def __init__(self, joints: int) -> None:
        self.rows = 0
        self._ages = np.zeros(MOST_ROWS)
        self._sums = np.zeros((MOST_ROWS, 4, joints))
        self._gathered = 0
        self._due_s = 0.0

    def add(self, age_s: float, pose: Array, speed: Array, push: Array, level: Array) -> bool:
        """Take a sample. Returns whether it has completed a row."""
        if age_s > LONGEST_S or self.rows == MOST_ROWS:
            return False
        self._sums[self.rows] += pose, speed, push, level
        self._gathered += 1
        if age_s < self._due_s:
            return False
        self._sums[self.rows] /= self._gathered
        self._ages[self.rows], self._gathered = age_s, 0
        self._due_s = age_s + max(_SHORTEST_ROW_S, _ROW_SHARE * age_s)
        self.rows += 1
        return True

    def trace(self, rows: int | None = None) -> Trace:
        """A copy of the first rows; by default of all that are complete."""
        sums = self._sums[: rows or self.rows]
        return Trace(self._ages[: len(sums)].copy(), sums[:, :3].copy(), sums[:, 3].mean(axis=0))
