"""Alarms that a label has called `free`, remembered by where in the cycle they came."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..sample import Array
from ..signals.motion import POSITION, VELOCITY, MotionState

CAPACITY = 1000
SPREAD = 0.25
"""The share of such a residual by which it may differ from cycle to cycle."""

SPACING_S = 0.018
_TOUCH_MARGIN_S = 0.5
# An alarm that was deferred began this much earlier.
LEAD_S = 0.3
# A place is the pose, the speed, and how long the arm has stood, all measured in radians.
_RAD_PER_SPEED = 0.3
_RAD_PER_STANDING_S = 0.3
_LONGEST_STANDING_S = 3.0
REACH_RAD = 0.4
_MARGIN = 1.3
_MOST_EXCUSED = 2.5  # Times the arm's effort.


def place_of(motion: MotionState) -> Array:
    table = motion.filtered
    standing = _RAD_PER_STANDING_S * min(motion.still_s, _LONGEST_STANDING_S)
    return np.concatenate((table[POSITION], _RAD_PER_SPEED * table[VELOCITY], (standing,)))


def excusable(bands: Array, arm_size: Array) -> Array:
    """The bands, scaled down to the most that may be excused."""
    return bands / max((np.abs(bands) / (_MOST_EXCUSED * arm_size + 1e-300)).max(), 1.0)


class Remembered(NamedTuple):
    """Samples of alarms, a row for each."""

    places: np.ndarray
    bands: np.ndarray


class AlarmRing:
    """The latest samples of alarms: where, when, and the residual's bands in effort units."""

    def __init__(self, joints: int) -> None:
        self.size = 0
        self.added = 0
        self._places = np.zeros((CAPACITY, 2 * joints + 1), np.float32)
        self._bands = np.zeros((CAPACITY, 3, joints), np.float32)
        self._clocks = np.zeros(CAPACITY)

    @property
    def places(self) -> np.ndarray:
        return self._places[: self.size]

    @property
    def bands(self) -> np.ndarray:
        return self._bands[: self.size]

    @property
    def clocks(self) -> Array:
        return self._clocks[: self.size]

    def add(self, place: np.ndarray, bands: np.ndarray, clock: float) -> None:
        slot = self.added % CAPACITY
        self._places[slot], self._bands[slot], self._clocks[slot] = place, bands, clock
        self.added += 1
        self.size = min(self.added, CAPACITY)

    def between(self, start: float, end: float) -> np.ndarray:
        return np.flatnonzero((self.clocks >= start) & (self.clocks <= end))


class FalseAlarms:
    """At such a place, a residual in the same direction and of about that size is no touch."""

    def __init__(self, joints: int) -> None:
        self.known = AlarmRing(joints)
        self.marked = Remembered(self.known.places, self.known.bands)
        """Those of marked incidents. They are kept apart, since a mark can be taken away."""
        self.recent = AlarmRing(joints)
        """Kept for a late label."""
        self.noted_at = -1e9
        self.touched_at = -1e9

    def note(self, motion: MotionState, bands: Array, arm_size: Array, clock: float) -> None:
        """Take a sample that alarms."""
        if clock - self.touched_at < _TOUCH_MARGIN_S:
            # The end of a labelled touch is no false alarm, however long it rings.
            self.touched_at = clock
        elif clock - self.noted_at >= SPACING_S:
            self.noted_at = clock
            self.recent.add(place_of(motion), excusable(bands, arm_size), clock)

    def label(self, start: float, end: float, free: bool) -> None:
        """Apply a label to this stretch of the estimator's clock."""
        recent = self.recent
        if not free:
            # While a touch is being labelled sample by sample, there is nothing new to forget.
            if not start - 0.1 < self.touched_at <= start or self.noted_at > self.touched_at:
                for ring in (recent, self.known):
                    slots = ring.between(start - _TOUCH_MARGIN_S, end + _TOUCH_MARGIN_S)
                    ring.bands[slots] = 0.0
            self.touched_at = max(self.touched_at, end)
        elif self.noted_at >= start - LEAD_S:
            for slot in recent.between(start - LEAD_S, end).tolist():
                if recent.bands[slot].any():
                    self.known.add(recent.places[slot], recent.bands[slot], recent.clocks[slot])
                    recent.bands[slot] = 0.0

    def near(self, motion: MotionState) -> Array:
        """The residuals that are excused here, shape (count, 3, joints)."""
        if not (self.known.size or len(self.marked.places)):
            return np.zeros(0)
        place, found = place_of(motion).astype(np.float32), []
        for source in (self.known, self.marked):
            gaps = source.places - place
            found.append(source.bands[np.einsum("ij,ij->i", gaps, gaps) < REACH_RAD**2])
        return _MARGIN * np.concatenate(found, dtype=float)

    def mark(self, alarms: Sequence[Remembered]) -> None:
        """Excuse these marked alarms, and no others."""
        nothing = Remembered(self.known.places[:0], self.known.bands[:0])
        self.marked = Remembered(*map(np.concatenate, zip(nothing, *alarms, strict=True)))
