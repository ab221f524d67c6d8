"""How long the node takes over a sample, in constant memory."""

import math
from collections import Counter

_BIN_RATIO = 1.05


class StepTimes:
    """Milliseconds from taking a sample off the queue to having published its answer."""

    def __init__(self) -> None:
        self.count = 0
        self.overruns = 0
        self.longest_ms = 0.0
        self._total_ms = 0.0
        self._bins: Counter[int] = Counter()

    def add(self, step_ms: float, budget_ms: float) -> None:
        self.count += 1
        self.overruns += step_ms > budget_ms
        self.longest_ms = max(self.longest_ms, step_ms)
        self._total_ms += step_ms
        self._bins[math.ceil(math.log(max(step_ms, 1e-6), _BIN_RATIO))] += 1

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
