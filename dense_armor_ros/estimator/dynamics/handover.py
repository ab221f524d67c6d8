"""The moment in which a named payload changes hands."""

from math import exp

import numpy as np

from ..sample import Array

_SHARE = 0.4
_FADE_S = 0.1
_PATIENCE_S = 1.0


class Handover:
    """The name never changes at the very moment that the weight does. Until the weight follows,
    for a second at most, the difference between the two models counts as uncertainty."""

    def __init__(self, joints: int) -> None:
        self.std = np.zeros(joints)
        self.step = np.zeros(joints)
        self.since_s = _PATIENCE_S

    def begin(self, step: Array) -> None:
        """`step` is the new model's prediction less the old one's."""
        self.step, self.std, self.since_s = step, _SHARE * step, 0.0

    def fade(self, residual: Array, elapsed_s: float) -> None:
        """Let time pass."""
        self.since_s += elapsed_s
        step, by_old_model = self.step, residual + self.step
        if self.since_s >= _PATIENCE_S or by_old_model.dot(by_old_model) > 0.25 * step.dot(step):
            self.std *= exp(-elapsed_s / _FADE_S)
