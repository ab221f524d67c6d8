"""Tells a weight from any other lasting load."""

import numpy as np

from ..model.payload import PayloadModel
from ..model.rigid.dynamics import RigidBodyDynamics
from ..sample import Array
from ..signals.motion import ACCELERATION, DAHL_STATE, POSITION, SPEED, MotionState
from ..signals.score import CLEAR_SCORE

_POSES = 8
# A vertical axis carries less than this share of the arm's effort at rest. So may a wrist, but that
# swings less mass. In noise units, the inertia must be at least this share of the largest.
_UNLOADED_SHARE, _INERTIA_SHARE = 0.1, 0.25
_WINDOW_S = 4.0
_RIDGE = 0.01
# Its standing load tells once it is this many noise units, and this share of the whole residual.
_TELLING_Z, _TELLING_SHARE = 4.0, 0.15
# Estimated gains and an unknown inertia leave less than this share of a real part.
_UNEXPLAINED_SHARE = 0.55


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

    So that axis's residual under a trusted model is fitted by its own angle and acceleration. With
    a URDF, a mass in the tool must also explain most of the residual of all joints.
    """

    def __init__(self, trusted: PayloadModel) -> None:
        self.trusted = trusted
        self.axis = vertical_axis(trusted)
        self.moments = np.zeros((5, 5))
        self.part_moments = np.zeros((5, 5))
        self.squared_score = 0.0

    def is_weight(self, motion: MotionState, correction: Array, band: Array) -> bool:
        """Take a tick, with the nuisance parameters' `correction` and the static friction."""
        table, noise, gain = motion.filtered, self.trusted.data.noise, motion.tick_s / _WINDOW_S
        residual, unit = self.trusted.residual(table) - correction, noise.typical * noise.tail
        z = (residual - np.clip(residual, -band, band)) / unit
        self.squared_score += gain * (float(z @ z) - self.squared_score)
        # Both are evaluated, since they keep their sums.
        return all(
            [self._spares_axis(table, z, gain), self._fits_part(table, residual, unit + band, gain)]
        )

    def _spares_axis(self, table: Array, z: Array, gain: float) -> bool:
        if (axis := self.axis) is None:
            return True
        angle = table[POSITION, axis]
        row = np.array([1.0, np.cos(angle), np.sin(angle), table[ACCELERATION, axis], z[axis]])
        self.moments += gain * (np.outer(row, row) - self.moments)
        static = _fitted(self.moments)[:3]
        return not _tells(float(static @ self.moments[:3, :3] @ static), self.squared_score)

    def _fits_part(self, table: Array, residual: Array, unit: Array, gain: float) -> bool:
        dynamics = self.trusted.dynamics
        if not (isinstance(dynamics, RigidBodyDynamics) and dynamics.extrapolates):
            return True
        design = dynamics.predict_rigid(table, np.zeros(4), 0.0)[1]
        rows = np.column_stack([design, residual]) * (dynamics.rigid / unit)[:, None]
        self.part_moments += gain * (rows.T @ rows - self.part_moments)
        whole = self.part_moments[4, 4]
        left = whole - _fitted(self.part_moments) @ self.part_moments[:4, 4]
        return bool(left < max(CLEAR_SCORE**2, _UNEXPLAINED_SHARE**2 * whole))


def _fitted(moments: Array) -> Array:
    """The least-squares weights of the first four signals for the fifth."""
    return np.asarray(np.linalg.solve(moments[:4, :4] + _RIDGE * np.eye(4), moments[:4, 4]), float)


def _tells(squared_z: float, squared_score: float) -> bool:
    return bool(squared_z > max(_TELLING_Z**2, _TELLING_SHARE**2 * squared_score))
