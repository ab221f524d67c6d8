"""Tells a lasting rise in a classifier's errors from a burst of them."""

import math

import numpy as np

from .state import Stateful

_SPAN_BURSTS = 4
_MEMORY_SPANS = 100
_SIGMAS = 3.0


class ErrorRise(Stateful):
    """Compares the error rate of the latest samples with that of the samples before them.

    The latest span is four bursts long, and its worst burst is left out, so that one event that
    was missed or mislabelled proves nothing. The usual rate's spread is measured between whole
    spans, so a stream whose errors come in clumps needs more of them.
    """

    def __init__(self) -> None:
        self._latest: list[bool] = []
        self._leaving: list[bool] = []
        self._spans = 0
        self._mean = 0.0
        self._variance = 0.0

    def update(self, error: bool, burst: int) -> None:
        """Take the next outcome. `burst` is the longest run of errors to overlook."""
        span = _SPAN_BURSTS * burst
        self._latest.append(error)
        self._leaving += self._latest[:-span]
        del self._latest[:-span]
        if len(self._leaving) >= span:
            deviation = sum(self._leaving) / len(self._leaving) - self._mean
            self._leaving = []
            self._spans += 1
            weight = 1.0 / min(self._spans, _MEMORY_SPANS)
            self._mean += weight * deviation
            self._variance = (1.0 - weight) * (self._variance + weight * deviation**2)

    def exceeds(self, margin: float, burst: int) -> bool:
        """Whether the latest error rate is above the usual one by `margin` and by its spread."""
        counted = len(self._latest) - burst
        if not self._spans or counted <= 0:
            return False
        chance = self._mean * (1.0 - self._mean) / counted
        limit = self._mean + max(margin, _SIGMAS * math.sqrt(max(self._variance, chance)))
        if sum(self._latest) <= limit * counted:
            return False
        totals = np.cumsum([0, *self._latest])
        return bool(totals[-1] - (totals[burst:] - totals[:-burst]).max() > limit * counted)
