"""The textbook peer: a generalised momentum observer with identified parameters and thresholds.

The residual obeys r' = K (p' - C'v + g + friction - effort - r), with p = M v (De Luca and others,
2006). All but the effort is linear in the parameters, so Pinocchio's regressor is filtered in the
same way and fitted by least squares. Each joint has base parameters of its own, so efforts may be
amperes of any gain and sign. A named payload adds a body at the last joint. The thresholds grow
with the motion, and lie `MARGIN` above all that training saw.
"""

from collections.abc import Sequence

import numpy as np
import pinocchio as pin
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from scipy.optimize import nnls

from dense_armor_ros.estimator.labels import FREE
from dense_armor_ros.estimator.sample import Array
from tools.simulation.curves import low_pass
from tools.simulation.run import Run

Mask = NDArray[np.bool_]

GAIN_PER_S = 30.0
MARGIN = 1.2
SLIDING_RAD_S, STANDING_RAD_S = 0.01, 0.02
RANK_TOLERANCE = 1e-3
BLIND_S = 0.3  # after a start, a grip or a release
HOLD_S = 0.3  # so that a flickering alarm is one stop


class Observer:
    def __init__(self, urdf: str, training: Sequence[Run]) -> None:
        """The half second around each labelled touch is left out of the training."""
        whole, joints = pin.buildModelFromXML(urdf), training[0].joints
        locked = [index for index, name in enumerate(whole.names) if index and name not in joints]
        self._model = pin.buildReducedModel(whole, locked, pin.neutral(whole)) if locked else whole
        self._order = [joints.index(name) for name in list(self._model.names)[1:]]
        self._payloads = sorted({name for run in training for name in run.payloads if name})
        terms, effort, motion, seen = map(
            np.concatenate, zip(*map(self._filtered, training), strict=True)
        )
        seen &= ~np.concatenate([_near_touch(run) for run in training])
        each = range(len(self._order))
        self._weights = np.array([_base_fit(terms[seen, j], effort[seen, j]) for j in each])
        size, motion = np.abs(_weighted(terms, self._weights) - effort)[seen], motion[seen]
        self._growth = np.array([nnls(motion[:, j], size[:, j])[0] for j in each])
        self._growth[:, 0] = np.maximum(self._growth[:, 0], 0.3 * size.mean(axis=0) + 1e-12)
        self._growth *= MARGIN * (size / _weighted(motion, self._growth)).max(axis=0)[:, None]

    def alarms(self, run: Run) -> Mask:
        terms, effort, motion, seen = self._filtered(run)
        over = np.abs(_weighted(terms, self._weights) - effort) > _weighted(motion, self._growth)
        return _time_since(seen & over.any(axis=1), run.time) < HOLD_S

    def _filtered(self, run: Run) -> tuple[Array, Array, Array, Mask]:
        """The regressor, the effort, the threshold's terms, and which samples are not blind."""
        period, position = _period(run), run.position[:, self._order]
        steps = np.diff(run.time, prepend=run.time[0] - period)[:, None]
        steps = np.where(steps > 1.5 * period, steps, period)  # Stamps jitter; samples do not.

        def rate_of(values: Array) -> Array:
            return np.diff(values, axis=0, prepend=values[:1]) / steps

        def smooth(values: Array) -> Array:
            return low_pass(values, GAIN_PER_S / (2 * np.pi), period)

        speed = rate_of(position) if run.velocity is None else run.velocity[:, self._order]
        change = rate_of(speed)  # Only used through the filter, where it is p' - M'v.
        names = np.array([name or "" for name in run.payloads])
        rigid = self._regressor(position, speed, change)
        parts = [rigid[:, :, -10:] * (names == name)[:, None, None] for name in self._payloads]
        ones = np.ones_like(speed)
        drive = np.stack([change, speed, np.tanh(speed / SLIDING_RAD_S), ones], axis=2)

        acceleration = smooth(np.abs(smooth(change)))
        of_arm = ones * acceleration.mean(axis=1, keepdims=True)
        # Where a joint stands, the sign of its friction is unknown.
        standing = smooth(np.exp(-((speed / STANDING_RAD_S) ** 2)))
        return (
            smooth(np.concatenate([rigid, *parts, drive], axis=2)),
            smooth(run.effort[:, self._order]),
            np.stack([ones, np.abs(speed), acceleration, of_arm, standing], axis=2),
            _time_since(np.r_[True, names[1:] != names[:-1]], run.time) > BLIND_S,
        )

    def _regressor(self, position: Array, speed: Array, change: Array) -> Array:
        model, data, zero = self._model, self._model.createData(), pin.neutral(self._model)
        rigid = np.empty((*position.shape, 10 * model.nv))
        for row, angles in enumerate(position):
            state = pin.integrate(model, zero, angles), speed[row], change[row]
            rigid[row] = pin.computeJointTorqueRegressor(model, data, *state)
        return rigid


def _weighted(terms: Array, weights: Array) -> Array:
    return np.einsum("tjk,jk->tj", terms, weights)


def _period(run: Run) -> float:
    return float(np.median(np.diff(run.time)))


def _time_since(happens: Mask, time: Array) -> Array:
    return time - np.maximum.accumulate(np.where(happens, time, -np.inf))


def _near_touch(run: Run) -> Mask:
    touched = np.array([label not in (FREE, None) for label in run.labels])
    return maximum_filter1d(touched, round(1 / _period(run)))


def _base_fit(terms: Array, effort: Array) -> Array:
    """Least squares on the combinations of parameters that the motion excites."""
    scale = np.sqrt((terms**2).mean(axis=0))
    scale[scale < 1e-6] = np.inf
    scaled = terms / scale
    inverse = np.linalg.pinv(scaled.T @ scaled, RANK_TOLERANCE**2, hermitian=True)
    return inverse @ (scaled.T @ effort) / scale
