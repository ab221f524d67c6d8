"""Tells a weight from any other lasting load."""

import numpy as np

from ..model.dynamics import Prediction
from ..model.free_effort import FreeEffort
from ..model.noise import assumed_friction
from ..model.payload import PayloadModel
from ..model.rigid.arm import GRAVITY
from ..model.rigid.dynamics import RigidBodyDynamics
from ..sample import Array
from ..signals.motion import (
    ACCELERATION,
    EFFORT,
    POSITION,
    SLIDING,
    SPEED,
    STANDING_RAD_S,
    MotionState,
)
from .roles import roles_of

_WINDOW_S, _LONGEST_DOUBT_S = 6.0, 20.0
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
# A weight adds to the shoulder's and the elbow's gravity in about one of these proportions, which
# leaves less than this share of it, or this score. Their friction may change by about this share.
_PROPORTIONS = np.array([[1.5, 1.0], [1.2, 1.0], [1.0, 1.0], [1.0, 1.2], [1.0, 1.5]])
_UNLIKE_SHARE, _UNLIKE_Z, _FRICTION_CHANGE = 0.4, 1.5, 0.3
# Only a mass changes the inertia about the vertical axis by this share.
_MORE_INERTIA = 0.15


def may_be_weight(model: PayloadModel, load: Array) -> bool:
    """For a load that is seen on a standing arm. A model that is still cold cannot tell."""
    if not model.ready:
        return False
    z, axis = load / model.data.noise.typical, roles_of(model).axis
    return axis is None or not _tells(z[axis.joint] ** 2, float(z @ z), _STANDING_AXIS_SHARE)


class WeightCheck:
    """Compares a trusted model's residual with what a weight adds.

    A weight puts no standing load on a vertical axis, and only adds to its inertia. With a URDF, it
    is known what a mass in the tool and a level force add to every joint. Without one, a weight
    bears on the shoulder and the elbow much as the arm's own mass does, or shows by its inertia.
    """

    def __init__(self, trusted: PayloadModel) -> None:
        self.trusted = trusted
        self.axis, self.bearers = roles_of(trusted)
        self.axis_moments = np.zeros((5, 5))
        self.part_moments = np.zeros((9, 9))
        self.bearer_moments = np.zeros((3, 3, len(self.bearers)))
        self.inertia_moments = np.zeros(2)
        self.squared_score = 0.0
        self.doubt_s = 0.0
        """A pull is like a weight on parts of a path, so it must fit for as long as it did not."""

    def is_weight(self, motion: MotionState, free: FreeEffort) -> bool:
        """Take a tick of motion."""
        table, noise, gain = motion.filtered, self.trusted.data.noise, motion.tick_s / _WINDOW_S
        if not self.trusted.data.buffer.size:
            return True
        dynamics = self.trusted.dynamics
        prediction = dynamics.predict(table)
        residual = table[EFFORT] - prediction.effort - free.nuisance.correction(free.regressors)
        unit = noise.typical * noise.tail
        band = free.stuck_band + self._friction_error(table, prediction)
        if isinstance(dynamics, RigidBodyDynamics) and dynamics.extrapolates:
            fits = self._fits_part(dynamics, table, residual, unit + band, gain)
        else:
            fits = self._is_like_gravity(prediction, residual, unit + band, gain)
            fits |= self._adds_inertia(prediction.inertial / unit, residual / unit, gain)
        z = (residual - np.clip(residual, -band, band)) / unit
        fits &= self._spares_axis(table, z, gain)
        step_s = -motion.tick_s if fits else motion.tick_s
        self.doubt_s = min(max(self.doubt_s + step_s, 0.0), _LONGEST_DOUBT_S)
        return not self.doubt_s

    def _friction_error(self, table: Array, prediction: Prediction) -> Array:
        """The model knows friction only the way that it saw each joint slide here. A part is often
        carried one way, and the empty tool back."""
        data = self.trusted.data
        seen = data.buffer.tables[SLIDING, :, data.buffer.distances(table).argmin()]
        friction = assumed_friction(data.noise, prediction.friction)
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

    def _is_like_gravity(self, free: Prediction, residual: Array, unit: Array, gain: float) -> bool:
        if not self.bearers:
            return True
        friction = free.dry + free.viscous
        rows = np.array([friction, free.effort - friction - free.inertial, residual]) / unit
        rows, moments = rows[:, self.bearers], self.bearer_moments
        moments += gain * (rows[:, None] * rows - moments)
        # What is left of gravity and the load once a change of friction has explained its part.
        left = moments - moments[:, :1] * moments[0] / (moments[0, 0] + _FRICTION_CHANGE**-2)
        explained = (_PROPORTIONS @ left[1, 2]) ** 2 / (_PROPORTIONS**2 @ left[1, 1] + _RIDGE)
        whole = left[2, 2].sum()
        return bool(whole - explained.max() < max(_UNLIKE_Z**2, _UNLIKE_SHARE**2 * whole))

    def _adds_inertia(self, inertial: Array, residual: Array, gain: float) -> bool:
        if self.axis is None:
            return False
        own, load = inertial[self.axis.joint], residual[self.axis.joint]
        self.inertia_moments += gain * (own * np.array([own, load]) - self.inertia_moments)
        square, product = self.inertia_moments.tolist()
        return bool(abs(product) > _MORE_INERTIA * (square + 1.0))

    def _fits_part(
        self, dynamics: RigidBodyDynamics, table: Array, residual: Array, unit: Array, gain: float
    ) -> bool:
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
