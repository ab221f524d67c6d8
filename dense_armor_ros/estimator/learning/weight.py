"""Tells a weight from any other lasting load."""

from typing import NamedTuple

import numpy as np

from ..model.free_effort import FreeEffort
from ..model.noise import assumed_friction
from ..model.payload import PayloadModel
from ..model.rigid.arm import GRAVITY
from ..model.rigid.dynamics import RigidBodyDynamics
from ..sample import Array
from ..signals.motion import (
    ACCELERATION,
    DAHL_STATE,
    POSITION,
    SLIDING,
    SPEED,
    STANDING_RAD_S,
    MotionState,
)

_POSES = 8
# A vertical axis carries less than these shares of the arm's effort at rest, without its friction
# and with it. So may a wrist, but that swings under this share of the most mass, in noise units.
_UNLOADED_SHARES, _INERTIA_SHARE = (0.1, 0.3), 0.25
_WINDOW_S = 6.0
# An axis that static friction holds tells this much less.
_STUCK_SHARE = 0.15
# A payload adds up to this share to a joint's friction.
_MORE_FRICTION = 0.1
_RIDGE = 0.01
# A load that is no weight tells once it is this many noise units, and a share of the whole: on the
# vertical axis in motion and at rest, and with estimated gains on all joints.
_TELLING_Z = 2.5
_AXIS_SHARE, _STANDING_AXIS_SHARE, _SIDEWAYS_SHARE = 0.06, 0.15, 0.25
# Estimated gains and an unknown inertia leave less than this share of a real part, or this score.
_UNEXPLAINED_SHARE, _UNEXPLAINED_Z = 0.55, 8.5
# A part whose centre is this far from the tool point costs its fit as much as this share would.
_OFF_CENTRE_M, _OFF_CENTRE_SHARE = 0.1, 0.055


class Axis(NamedTuple):
    joint: int
    load: float
    """What it carries at rest beyond its friction, as a share of the arm's effort. A weight may
    load it by as much."""


def vertical_axis(model: PayloadModel) -> Axis | None:
    """The joint that turns the whole arm, and on which gravity has no hold."""
    data, noise = model.data, model.data.noise
    tables = data.buffer.tables[:, :, :: max(data.buffer.size // _POSES, 1)]
    if data.external or not data.buffer.size:
        return None
    poses = []
    for table in tables.transpose(2, 0, 1).astype(float, "C"):
        table[DAHL_STATE : SPEED + 1] = 0.0
        at_rest, inertia = model.dynamics.predict(table), []
        for unit in np.eye(len(data.arm_size)):
            table[ACCELERATION] = unit
            inertia.append(model.dynamics.predict(table).inertial @ unit)
        poses.append(np.array([at_rest.effort, assumed_friction(noise, at_rest.friction), inertia]))
    gravity, friction, swing = np.abs(poses).mean(axis=0)
    relative = swing / (noise.sensor if noise.sensor.all() else noise.typical)
    heavy = relative > _INERTIA_SHARE * relative.max()
    # On a program, friction can pass for a standing load.
    least, most = np.outer(_UNLOADED_SHARES, data.arm_size)
    likely = heavy & (gravity < np.minimum(least + friction, most))
    # A later joint that is nearly vertical swings as much, but carries more.
    joint = int((likely * swing**2 / (gravity + noise.typical)).argmax())
    load = max(gravity[joint] - friction[joint], 0.0) / data.arm_size[joint]
    return Axis(joint, load) if likely[joint] else None


def may_be_weight(model: PayloadModel, load: Array) -> bool:
    """For a load that is seen on a standing arm. A model that is still cold cannot tell."""
    if not model.ready:
        return False
    z, axis = load / model.data.noise.typical, vertical_axis(model)
    return axis is None or not _tells(z[axis.joint] ** 2, float(z @ z), _STANDING_AXIS_SHARE)


class WeightCheck:
    """Fits a trusted model's residual by what a weight adds, and then by a sideways load as well.
    The load is no weight if that explains more.

    A weight puts no standing load on a vertical axis, and only adds to its inertia. With a URDF, it
    is known what a mass in the tool and a level force add to every joint.
    """

    def __init__(self, trusted: PayloadModel) -> None:
        self.trusted = trusted
        self.axis = vertical_axis(trusted)
        self.axis_moments = np.zeros((5, 5))
        self.part_moments = np.zeros((9, 9))
        self.squared_score = 0.0

    def is_weight(self, motion: MotionState, free: FreeEffort) -> bool:
        """Take a tick of motion."""
        table, noise, gain = motion.filtered, self.trusted.data.noise, motion.tick_s / _WINDOW_S
        if not self.trusted.data.buffer.size:
            return True
        residual = self.trusted.residual(table) - free.nuisance.correction(free.regressors)
        unit, band = noise.typical * noise.tail, free.stuck_band + self._friction_error(table)
        z = (residual - np.clip(residual, -band, band)) / unit
        # Both are evaluated, since they keep their sums.
        return all(
            [self._spares_axis(table, z, gain), self._fits_part(table, residual, unit + band, gain)]
        )

    def _friction_error(self, table: Array) -> Array:
        """The model knows friction only the way that it saw each joint slide here. A part is often
        carried one way, and the empty tool back."""
        data = self.trusted.data
        seen = data.buffer.tables[SLIDING, :, data.buffer.distances(table).argmin()]
        friction = assumed_friction(data.noise, self.trusted.dynamics.predict(table).friction)
        return friction * np.clip(np.abs(table[SLIDING] - seen), _MORE_FRICTION, 1.0)

    def _spares_axis(self, table: Array, z: Array, gain: float) -> bool:
        if self.axis is None:
            return True
        axis, load = self.axis
        angle, moments = table[POSITION, axis], self.axis_moments
        row = np.array([table[ACCELERATION, axis], 1.0, np.cos(angle), np.sin(angle), z[axis]])
        gain *= 1.0 if z[axis] or table[SPEED, axis] > STANDING_RAD_S else _STUCK_SHARE
        moments += gain * (np.outer(row, row) - moments)
        self.squared_score += gain * (float(z @ z) - self.squared_score)
        standing, seen = _explained(moments, 4) - _explained(moments, 1), moments[1, 1]
        return not _tells(standing / seen, self.squared_score / seen, _AXIS_SHARE + load)

    def _fits_part(self, table: Array, residual: Array, unit: Array, gain: float) -> bool:
        dynamics = self.trusted.dynamics
        if not (isinstance(dynamics, RigidBodyDynamics) and dynamics.extrapolates):
            return True
        part = dynamics.predict_rigid(table, np.zeros(4), 0.0)[1] * [1.0, *[_OFF_CENTRE_M] * 3]
        rows = np.column_stack([part, _level_forces(dynamics, table[POSITION]), residual])
        rows *= (dynamics.rigid / unit)[:, None]
        self.part_moments += gain * (rows.T @ rows - self.part_moments)
        moments = self.part_moments.copy()
        moments[[1, 2, 3], [1, 2, 3]] += _OFF_CENTRE_SHARE**2 * moments[0, 0]
        whole, weight = moments[-1, -1], _explained(moments, 4)
        fits = whole - weight < max(_UNEXPLAINED_Z**2, _UNEXPLAINED_SHARE**2 * whole)
        return fits and not _tells(_explained(moments, 8) - weight, whole, _SIDEWAYS_SHARE)


def _level_forces(dynamics: RigidBodyDynamics, position: Array) -> Array:
    """The efforts of about a kilogram's force at the tool: along x and y, and then along and across
    the arm, as from a hose that turns with it."""
    reference = dynamics.fit.reference
    arm = reference.regressor.arm
    place, jacobian = arm.tool_jacobian(position)
    x, y = place[:2] - arm.frames(position)[0, :2, 3]
    directions = GRAVITY * np.array([[1.0, 0.0, x, -y], [0.0, 1.0, y, x]])
    return np.asarray((jacobian[:2] * reference.scale).T @ directions, float)


def _explained(moments: Array, count: int) -> float:
    """What the first `count` signals explain of the last one's mean square."""
    pull = moments[:count, -1]
    return float(pull @ np.linalg.solve(moments[:count, :count] + _RIDGE * np.eye(count), pull))


def _tells(squared_z: float, squared_score: float, share: float) -> bool:
    return bool(squared_z > max(_TELLING_Z**2, share**2 * squared_score))
