"""Samples that are taken evenly but stamped on arrival, several at once."""

_SUDDEN = 5.0  # times the step before
_CLUMPED = 0.18  # the steps within a burst, as a share of the mean step
_LONGEST_BURST, _LONGEST_PAUSE_S = 64, 0.5  # samples, seconds
_FEWEST_BURSTS, _MOST_CREDIT = 3, 6
_MEMORY = 4000.0  # samples


class Bursts:
    """`period_s` is the sensor's period while the stamps come in bursts, and otherwise 0."""

    def __init__(self) -> None:
        self.period_s = 0.0
        # With no even steps to go by, one burst is enough.
        self._bursts = _FEWEST_BURSTS - 1
        self._samples = 0
        self._last_s = self._longest_s = self._span_s = 0.0
        self._all_samples = self._all_s = 0.0

    def note(self, step_s: float) -> None:
        """Take in the next step between stamps."""
        self._samples += 1
        self._span_s += step_s
        # From one burst's first stamp to the next one's, the steps add up to whole periods.
        if step_s > _LONGEST_PAUSE_S:
            self._end_burst(-_MOST_CREDIT)
        elif self._samples > 1 and step_s > _SUDDEN * self._last_s:
            self._end_burst(1 if self._longest_s < _CLUMPED * self._span_s / self._samples else -1)
        elif self._samples > _LONGEST_BURST:
            self._end_burst(-_MOST_CREDIT)
        elif step_s > self._longest_s:
            self._longest_s = step_s
        self._last_s = step_s

    def _end_burst(self, credit: int) -> None:
        self._bursts = min(max(self._bursts + credit, 0), _MOST_CREDIT)
        keep = 1.0 - self._samples / _MEMORY if self._bursts > 1 else 0.0
        self._all_samples = keep * self._all_samples + self._samples
        self._all_s = keep * self._all_s + self._span_s
        bursting = self._bursts >= (1 if self.period_s else _FEWEST_BURSTS)
        self.period_s = self._all_s / self._all_samples if bursting else 0.0
        self._samples, self._span_s, self._longest_s = 0, 0.0, 0.0
