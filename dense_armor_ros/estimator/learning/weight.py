"""Tells a weight from any other lasting load."""

import numpy as np

from ..model.payload import PayloadModel
from ..sample import Array
from ..signals.motion import ACCELERATION, DAHL_STATE, EFFORT, POSITION, SPEED, MotionState

_POSES = 8
# A vertical axis carries less than this share of the arm's effort at rest. Unlike a wrist it swings
# the arm's mass, so its inertia in noise units is at least this share of the median joint's.
_UNLOADED_SHARE, _INERTIA_SHARE = 0.1, 0.5
_WINDOW_S = 4.0
_RIDGE = 0.01
# Its standing load tells once it is this many noise units, and this share of the whole residual.
_TELLING_Z, _TELLING_SHARE = 4.0, 0.15


def vertical_axes(model: PayloadModel) -> np.ndarray:
    """The indices of the joints on which gravity has no hold."""
    data = model.data
    tables = data.buffer.tables[:, :, :: max(data.buffer.size // _POSES, 1)]
    joints = len(data.arm_size)
    if data.external or not data.buffer.size:
        return np.zeros(0, int)
    gravity, inertia = [], []
    for table in tables.transpose(2, 0, 1).astype(float, "C"):
        table[DAHL_STATE : SPEED + 1] = 0.0
        gravity.append(model.dynamics.predict(table).effort)
        rows = []
        for unit in np.eye(joints):
            table[ACCELERATION] = unit
            rows.append(model.dynamics.predict(table).inertial @ unit)
        inertia.append(rows)
    swing = np.abs(inertia).mean(axis=0) / data.noise.typical
    unloaded = np.abs(gravity).mean(axis=0) < _UNLOADED_SHARE * data.arm_size
    return np.flatnonzero(unloaded & (swing >= _INERTIA_SHARE * np.median(swing)))


def may_be_weight(model: PayloadModel, load: Array) -> bool:
    """For a load that is seen on a standing arm."""
    z = load / model.data.noise.typical
    least = max(_TELLING_Z, _TELLING_SHARE * float(np.linalg.norm(z)))
    return bool((np.abs(z[vertical_axes(model)]) <= least).all())


class WeightCheck:
    """A weight puts no standing load on a vertical axis, and only adds to its inertia.

    So that axis's residual under a trusted model is fitted by its own angle and acceleration.
    """

    def __init__(self, trusted: PayloadModel) -> None:
        self.trusted = trusted
        self.axes = vertical_axes(trusted)
        self.moments = np.zeros((len(self.axes), 5, 5))
        self.squared_score = 0.0
        self.loaded: list[int] = []
        """The vertical axes that carry a load, which is therefore no weight."""

    def update(self, motion: MotionState, correction: Array, band: Array) -> None:
        """Take a tick, with the nuisance parameters' `correction` and the dead band."""
        table, axes, noise = motion.filtered, self.axes, self.trusted.data.noise
        residual = table[EFFORT] - self.trusted.dynamics.predict(table).effort - correction
        z = (residual - np.clip(residual, -band, band)) / (noise.typical * noise.tail)
        angle, gain = table[POSITION, axes], motion.tick_s / _WINDOW_S
        rows = np.column_stack(
            [np.ones(len(axes)), np.cos(angle), np.sin(angle), table[ACCELERATION, axes], z[axes]]
        )
        self.moments += gain * (rows[:, :, None] * rows[:, None] - self.moments)
        self.squared_score += gain * (float(z @ z) - self.squared_score)
        normal = self.moments[:, :4, :4] + _RIDGE * np.eye(4)
        static = np.linalg.solve(normal, self.moments[:, :4, 4:])[:, :3, 0]
        squared = np.einsum("ja,jab,jb->j", static, self.moments[:, :3, :3], static)
        least = max(_TELLING_Z**2, _TELLING_SHARE**2 * self.squared_score)
        self.loaded = axes[squared > least].tolist()
