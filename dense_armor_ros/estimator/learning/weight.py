"""Tells a weight from any other lasting load."""

import numpy as np

from ..model.payload import PayloadModel
from ..sample import Array
from ..signals.motion import ACCELERATION, DAHL_STATE, POSITION, SPEED, MotionState

_POSES = 8
# A vertical axis carries less than this share of the arm's effort at rest. So may a wrist, but that
# swings less mass. In noise units, the inertia must be at least this share of the largest.
_UNLOADED_SHARE, _INERTIA_SHARE = 0.1, 0.25
_WINDOW_S = 4.0
_RIDGE = 0.01
# Its standing load tells once it is this many noise units, and this share of the whole residual.
_TELLING_Z, _TELLING_SHARE = 4.0, 0.15


def vertical_axis(model: PayloadModel) -> int | None:
    """The joint that turns the whole arm, and on which gravity has no hold."""
    data = model.data
    tables = data.buffer.tables[:, :, :: max(data.buffer.size // _POSES, 1)]
    joints = len(data.arm_size)
    if data.external or not data.buffer.size:
        return None
    gravity, inertia = [], []
    for table in tables.transpose(2, 0, 1).astype(float, "C"):
        table[DAHL_STATE : SPEED + 1] = 0.0
        gravity.append(model.dynamics.predict(table).effort)
        rows = []
        for unit in np.eye(joints):
            table[ACCELERATION] = unit
            rows.append(model.dynamics.predict(table).inertial @ unit)
        inertia.append(rows)
    unloaded = np.abs(gravity).mean(axis=0) < _UNLOADED_SHARE * data.arm_size
    swing = np.abs(inertia).mean(axis=0)
    axis, relative = int((swing * unloaded).argmax()), swing / data.noise.typical
    return axis if unloaded[axis] and relative[axis] > _INERTIA_SHARE * relative.max() else None


def may_be_weight(model: PayloadModel, load: Array) -> bool:
    """For a load that is seen on a standing arm."""
    z, axis = load / model.data.noise.typical, vertical_axis(model)
    return axis is None or not _tells(z[axis] ** 2, float(z @ z))


class WeightCheck:
    """A weight puts no standing load on a vertical axis, and only adds to its inertia.

    So that axis's residual under a trusted model is fitted by its own angle and acceleration.
    """

    def __init__(self, trusted: PayloadModel) -> None:
        self.trusted = trusted
        self.axis = vertical_axis(trusted)
        self.moments = np.zeros((5, 5))
        self.squared_score = 0.0

    def is_weight(self, motion: MotionState, correction: Array, band: Array) -> bool:
        """Take a tick, with the nuisance parameters' `correction` and the static friction."""
        table, axis, noise = motion.filtered, self.axis, self.trusted.data.noise
        if axis is None:
            return True
        residual = self.trusted.residual(table) - correction
        z = (residual - np.clip(residual, -band, band)) / (noise.typical * noise.tail)
        angle, gain = table[POSITION, axis], motion.tick_s / _WINDOW_S
        row = np.array([1.0, np.cos(angle), np.sin(angle), table[ACCELERATION, axis], z[axis]])
        self.moments += gain * (np.outer(row, row) - self.moments)
        self.squared_score += gain * (float(z @ z) - self.squared_score)
        static = np.linalg.solve(self.moments[:4, :4] + _RIDGE * np.eye(4), self.moments[:4, 4])[:3]
        return not _tells(static @ self.moments[:3, :3] @ static, self.squared_score)


def _tells(squared_z: float, squared_score: float) -> bool:
    return bool(squared_z > max(_TELLING_Z**2, _TELLING_SHARE**2 * squared_score))
