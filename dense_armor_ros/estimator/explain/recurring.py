"""Finds the model's own errors among the alarms of unlabelled recordings."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from ..sample import Array
from ..signals.motion import SPEED, MotionState
from ..signals.residual import HIGH, Residual
from .false_alarms import REACH_RAD, SPACING_S, AlarmRing, place_of

_NOTED_SCORE = 6.0
_APART_S = 0.3
# What may be an error: faint, brief, and on an arm that moves and goes on.
_FAINT_SCORE = 17.0
_BRIEF_S = 1.5
_MOVING_RAD_S = 0.05
# It recurs if this many are alike, on this share of the visits to their place.
_FEWEST, _SHARE_OF_VISITS = 3, 0.4
_ALIKE_COSINE = 0.8
_VISITS_APART_S = 2.0
_MEMORY_S = 600.0


@dataclass
class _Bout:
    """One spell of a high score."""

    start: float
    end: float
    place: Array
    direction: Array
    """Of the residual at the peak, like the place."""
    peak: float = 0.0
    fastest: float = 0.0
    samples: list[tuple[Array, Array, float]] = field(default_factory=list)


class RecurringErrors:
    """People touch a robot here and there. What comes at the same place in the cycle, the same
    way, time after time, is the robot's own doing."""

    def __init__(self) -> None:
        self._bouts: deque[_Bout] = deque()
        self._visits: deque[tuple[float, Array]] = deque()

    def note(self, motion: MotionState, residual: Residual, clock: float) -> None:
        """Take each unlabelled sample."""
        bouts, score, bands = self._bouts, residual.contact_score, residual.bands
        if motion.tick_s:
            self._visits.append((clock, place_of(motion)))
            while self._visits[0][0] < clock - _MEMORY_S:
                self._visits.popleft()
            while bouts and bouts[0].end < clock - _MEMORY_S:
                bouts.popleft()
        if score < _NOTED_SCORE:
            return
        if not bouts or clock - bouts[-1].end > _APART_S:
            bouts.append(_Bout(clock, clock, np.zeros(0), np.zeros(0)))
        bout, place = bouts[-1], place_of(motion)
        bout.end, bout.fastest = clock, max(bout.fastest, motion.raw[SPEED].max())
        if score > bout.peak:
            z = (bands / (residual.limits[1] + residual.limits[2]))[:HIGH].ravel()
            bout.peak, bout.place, bout.direction = score, place, z / (np.linalg.norm(z) + 1e-9)
        if clock - bout.start < _BRIEF_S and (
            not bout.samples or clock - bout.samples[-1][2] >= SPACING_S
        ):
            bout.samples.append((place, bands.copy(), clock))

    def add_to(self, known: AlarmRing) -> None:
        """Let those that recur count as alarms that were labelled `free`."""
        bouts = [
            bout
            for bout in self._bouts
            if bout.peak < _FAINT_SCORE
            and bout.end - bout.start < _BRIEF_S
            and bout.fastest > _MOVING_RAD_S
        ]
        if not bouts:
            return
        clocks, visited = map(np.array, zip(*self._visits, strict=True))
        places = np.array([bout.place for bout in bouts])
        directions = np.array([bout.direction for bout in bouts])
        for bout in bouts:
            alike = _near(places, bout.place) & (directions @ bout.direction > _ALIKE_COSINE)
            visits = 1 + (np.diff(clocks[_near(visited, bout.place)]) > _VISITS_APART_S).sum()
            if alike.sum() >= max(_FEWEST, _SHARE_OF_VISITS * visits):
                for sample in bout.samples:
                    known.add(*sample)


def _near(places: Array, place: Array) -> np.ndarray:
    return np.linalg.norm(places - place, axis=1) < REACH_RAD
