"""How high the contact score gets while the labels say `free`."""

import numpy as np

from ...learners.quantile import quantile

BLOCKS = 600

_BLOCK_S = 0.5
_TOUCH_MARGIN_S = 0.3
_QUANTILE = 0.97
_MARGIN = 1.55


class FreeScores:
    """The peak of each half second of free motion, of the last five minutes."""

    def __init__(self) -> None:
        self.peaks = np.zeros(BLOCKS)
        self.count = 0
        self.peak = 0.0
        self.block_start = -1e9
        self.ceiling = 0.0
        """A score that free motion is not expected to reach, or 0 before any was seen."""

    def add(self, score: float, free: bool, clock: float) -> None:
        if not free:
            # The force sets in before its label and rings after it, so this block is spoiled.
            self.peak, self.block_start = 0.0, clock + _TOUCH_MARGIN_S
        elif not -_TOUCH_MARGIN_S <= clock - self.block_start < _BLOCK_S:
            if self.peak:
                self.peaks[self.count % BLOCKS] = self.peak
                self.count += 1
                self.ceiling = _MARGIN * quantile(self.peaks[: self.count], _QUANTILE)
            self.peak, self.block_start = 0.0, clock
        elif clock >= self.block_start:
            self.peak = max(self.peak, score)
