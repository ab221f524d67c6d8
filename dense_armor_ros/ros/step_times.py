"""How long the node takes over a sample, in constant memory."""

import math
from collections import Counter

import numpy as np

_BIN_RATIO = 1.05


class StepTimes:
    """Milliseconds from taking a sample off the queue to having published its answer."""

    def __init__(self) -> None:
        self.count = 0
        self.overruns = 0
        self.longest_ms = 0.0
        self.recent_s: list[float] = []
        """Each step is appended here, and counts from the next `tally` on."""
        self._total_ms = 0.0
        self._bins: Counter[int] = Counter()

    def tally(self, budget_ms: float) -> None:
        steps_ms = 1000.0 * np.array(self.recent_s)
        self.recent_s.clear()
        self.count += len(steps_ms)
        self.overruns += int((steps_ms > budget_ms).sum())
        self.longest_ms = float(steps_ms.max(initial=self.longest_ms))
        self._total_ms += float(steps_ms.sum())
        bins = np.ceil(np.log(np.maximum(steps_ms, 1e-6)) / math.log(_BIN_RATIO))
        self._bins.update(bins.astype(int).tolist())

    @property
    def mean_ms(self) -> float:
        return self._total_ms / max(self.count, 1)

    def quantile_ms(self, share: float) -> float:
        """The time that this share of the steps kept to. At most 5% too high, never too low."""
        seen = 0
        for index in sorted(self._bins):
            seen += self._bins[index]
            if seen >= share * self.count:
                return min(_BIN_RATIO**index, self.longest_ms)
        return 0.0
