"""Tells when the friction, gains and offsets that are followed have strayed far from the model."""

from itertools import compress

import numpy as np

from ..model.free_effort import FreeEffort
from ..sample import Array, DriftEvent

# The correction in noise units, as a root mean square over this much motion.
_WINDOW_S = 4.0
_RAISED_SCORE, _OVER_SCORE = 8.5, 4.0
_CARRYING_SHARE = 0.4


class WearAlarm:
    """Raised once the arm would alarm without that correction. It is refitted already."""

    def __init__(self, joints: tuple[str, ...]) -> None:
        self._joints = joints
        self.squared_z = np.zeros(len(joints))
        self.raised = False

    def update(self, free: FreeEffort, scale: Array, elapsed_s: float) -> list[DriftEvent]:
        """Take a tick of motion."""
        z = free.nuisance.correction(free.regressors) / scale
        self.squared_z += (z * z - self.squared_z) * (elapsed_s / _WINDOW_S)
        before, least = self.raised, _OVER_SCORE if self.raised else _RAISED_SCORE
        self.raised = bool(self.squared_z.sum() > least**2)
        if before or not self.raised:
            return []
        carrying = self.squared_z >= _CARRYING_SHARE**2 * self.squared_z.max()
        joints = tuple(compress(self._joints, carrying))
        return [DriftEvent("dynamics", joints), DriftEvent("dynamics", joints, swapped=True)]
