"""Tells when the friction, gains and offsets that are followed have strayed far from the model."""

import numpy as np

from ..explain.evidence import CARRYING_SHARE, carrying
from ..model.free_effort import FreeEffort
from ..model.nuisance import Nuisance
from ..sample import Array, DriftEvent, Wear

# The correction in noise units, as a root mean square over this much motion.
_WINDOW_S = 4.0
_RAISED_SCORE, _OVER_SCORE = 6.0, 3.0


class WearAlarm:
    """Raised once the arm would nearly alarm without that correction. It is refitted already."""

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
        wear = self.of_joints(free.nuisance)
        joints = tuple(one.joint for one in wear if one.worn)
        return [DriftEvent("dynamics", joints, swapped, wear) for swapped in (False, True)]

    def of_joints(self, nuisance: Nuisance) -> tuple[Wear, ...]:
        worn = self.raised & np.array(carrying(np.sqrt(self.squared_z), CARRYING_SHARE))
        multiples = (1.0 + nuisance.shares).astype(object)
        known = nuisance.is_known
        # The alarm can come before dry friction is told from viscous, and must still name them.
        known[:2] |= worn
        multiples[~known] = None
        columns = *multiples.tolist(), nuisance.offset.tolist(), worn.tolist()
        return tuple(Wear(*row) for row in zip(self._joints, *columns, strict=True))
