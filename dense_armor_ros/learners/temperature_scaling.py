"""Calibration of any number of classes by one temperature."""

import math

from .base import Label, Probabilities, require, softmax
from .state import Stateful

_MIN_POWER, _MAX_POWER = 0.02, 10.0
_MAX_RELATIVE_STEP = 0.1


class OnlineTemperatureScaling(Stateful):
    """Raises probabilities to a learned power, so that 0.9 is right nine times in ten.

    It goes after any source of probabilities and never changes which class is the most probable.
    The power follows Newton steps on the log loss. Teach it probabilities that were given before
    the classifier learned the sample, or it learns the classifier's overconfidence.

    Args:
        rho: Curvature assumed at the start. Higher moves away from no calibration more slowly.
        memory: Labels over which the curvature is remembered. Lower adapts faster.
        clip: Smaller probabilities, such as a vote share of 0, count as this.

    >>> calibrator = OnlineTemperatureScaling()
    >>> claim = {"free": 0.999, "contact": 0.001}
    >>> for step in range(2000):
    ...     calibrator.learn(claim, "contact" if step % 5 == 4 else "free")
    >>> round(calibrator.calibrate(claim)["free"], 1)
    0.8

    Guo, Pleiss, Sun and Weinberger (2017), On calibration of modern neural networks.
    """

    def __init__(self, rho: float = 20.0, memory: float = 10000.0, clip: float = 1e-4) -> None:
        require(rho > 0, "rho must be positive")
        require(memory >= 1, "memory must be at least 1")
        require(0 < clip < 0.5, "clip must be between 0 and 0.5")
        self.rho = rho
        self.memory = memory
        self.clip = clip
        self.temperature = 1.0
        self._curvature = 0.0

    def calibrate(self, probabilities: Probabilities) -> Probabilities:
        """The same classes with calibrated probabilities. Changes nothing."""
        if not probabilities:
            return {}
        return dict(zip(probabilities, self._scaled(self._logs(probabilities)), strict=True))

    def learn(self, probabilities: Probabilities, y: Label) -> None:
        """Learn that the uncalibrated `probabilities` were given for a sample of class `y`."""
        logs = self._logs(probabilities)
        if y not in probabilities or len(logs) < 2:
            return
        pairs = list(zip(self._scaled(logs), logs, strict=True))
        expected = sum(q * log for q, log in pairs)
        gradient = expected - math.log(max(probabilities[y], self.clip))
        self._curvature *= 1.0 - 1.0 / self.memory
        self._curvature += sum(q * (log - expected) ** 2 for q, log in pairs)
        power = 1.0 / self.temperature
        # The curvature vanishes where the output saturates, and a full step would overshoot.
        limit = _MAX_RELATIVE_STEP * power
        power -= min(max(gradient / (self.rho + self._curvature), -limit), limit)
        self.temperature = 1.0 / min(max(power, _MIN_POWER), _MAX_POWER)

    def _logs(self, probabilities: Probabilities) -> list[float]:
        if not all(0.0 <= p <= 1.0 + 1e-9 for p in probabilities.values()):
            raise ValueError(f"probabilities must be between 0 and 1, not {probabilities}")
        return [math.log(max(p, self.clip)) for p in probabilities.values()]

    def _scaled(self, logs: list[float]) -> list[float]:
        return softmax([log / self.temperature for log in logs])
