"""The `DynamicsModel` with a URDF: the rigid-body model, with the learned one to fall back on."""

from typing import Any

import numpy as np

from ...sample import Array
from ...signals.motion import EFFORT
from ..buffer import LOAD, Singles
from ..model import DynamicsModel, Prediction
from ..training_set import TrainingSet
from .fit import RigidFit, motion_of
from .regressor import COULOMB, DAHL

# The rigid-body model's mean error over the learned one's, on the samples that both were fitted
# to. A joint changes to the learned model above the first, and back below the second.
_WORSE, _AS_GOOD = 1.35, 1.2
# The learned model is the more flexible, so on few samples it has this many more to its credit.
_FLEXIBILITY_SAMPLES = 100.0
_COMPARED_SAMPLES = 500
_RIGID_STEPS = 14


class RigidBodyDynamics:
    """Fits both models to the same samples, and lets the better one predict each joint.

    The rigid-body model wins a tie, since it also holds where the arm has not been.
    """

    def __init__(self, learned: DynamicsModel, fit: RigidFit) -> None:
        joints = len(fit.weights)
        self.learned = learned
        self.fit = fit
        self.fits = np.zeros(joints, bool)
        """The joints that the rigid-body model fits as well as the learned one."""
        self.rigid = np.zeros(joints, bool)
        """The joints that it predicts: those, unless the description is rejected as a whole."""
        self.errors = np.zeros((2, joints))
        """The mean residual of the rigid-body and of the learned model, at their last fits."""
        self.steps = 0
        """Of the learned model in this round. At zero it is the other's turn."""
        self.noise_joint = -1
        """The joint whose noise is fitted next, or -1 during the rigid-body model's steps."""

    @property
    def steps_per_round(self) -> int:
        return self.learned.steps_per_round + 2 * len(self.rigid) + _RIGID_STEPS

    @property
    def fitted(self) -> bool:
        return self.learned.fitted

    @property
    def trusted(self) -> bool:
        """Whether the rigid-body model predicts the arm as a whole."""
        return bool(np.count_nonzero(~self.rigid) <= len(self.rigid) / 4)

    @property
    def presliding_friction(self) -> Array:
        return np.where(self.rigid, self.fit.weights[:, DAHL], self.learned.presliding_friction)

    @property
    def coulomb_friction(self) -> Array:
        """The size of each joint's sliding friction, in effort units."""
        return np.abs(self.fit.weights[:, COULOMB].sum(axis=1))

    def predict(self, table: Array) -> Prediction:
        if not self.rigid.any():
            return self.learned.predict(table)
        design, effort, own = self._evaluate(table)
        effort += design.dot(self.fit.reference.held)
        load = np.abs(effort - own)
        if self.rigid.all():
            return Prediction(effort, load)
        return Prediction(*np.where(self.rigid, (effort, load), self.learned.predict(table)))

    def variance(self, table: Array, load: Array) -> Array:
        reference = self.fit.reference
        terms = reference.regressor.terms(motion_of(table))
        terms[:, reference.regressor.part] *= reference.held[0]
        variance = np.abs((terms[:, None] @ self.fit.covariance @ terms[:, :, None]).ravel())
        if self.rigid.all():
            return variance
        return np.where(self.rigid, variance, self.learned.variance(table, load))

    def fork(self) -> "RigidBodyDynamics":
        child = RigidBodyDynamics(self.learned.fork(), self.fit.fork())
        child.fits[:], child.rigid[:] = self.fits, self.rigid
        return child

    def refit(self, data: TrainingSet, search: bool = True) -> None:
        if not data.usable:
            return
        if self.steps or not self.learned.fitted:
            self.learned.refit(_Shared(data, self), search)  # type: ignore[arg-type]
            self.steps = (self.steps + 1) % self.learned.steps_per_round
        elif self.refit_rigid(data):
            self.steps = 1
            self.learned.refit(_Shared(data, self), search)  # type: ignore[arg-type]

    def refit_rigid(self, data: TrainingSet) -> bool:
        """A step of the rigid-body model alone. Returns whether it ended a round."""
        if self.noise_joint < 0:
            self.noise_joint = 0 if self.fit.refit(data) else -1
            return False
        joint, residual = self.noise_joint, self.fit.residual[self.noise_joint]
        if len(residual) <= data.buffer.size and self.fit.rounds > 1:
            weights = data.robust_weights()[: len(residual)]
            self.errors[0, joint] = _mean_size(residual, weights)
            self._choose(joint, len(residual))
            if self.rigid[joint]:
                data.buffer.tables[LOAD, joint, : len(residual)] = self.fit.load[joint]
                data.fit_noise(joint, residual.astype(np.float32), weights)
        self.noise_joint = joint + 1 if joint + 1 < len(self.rigid) else -1
        return self.noise_joint < 0

    def measure_learned(self, data: TrainingSet) -> None:
        """The learned model's error, for a comparison before its next round."""
        tables = data.buffer.tables[:, :, :: -(-data.buffer.size // _COMPARED_SAMPLES)]
        weights = data.robust_weights()[:: -(-data.buffer.size // _COMPARED_SAMPLES)]
        predicted = [self.learned.predict(table).effort for table in tables.T.swapaxes(1, 2)]
        self.errors[1] = [_mean_size(r, weights) for r in tables[EFFORT] - np.array(predicted).T]

    def without_part(self, table: Array) -> tuple[Array, Array]:
        """The effort for each unit of `Reference.held`, and the residual if none were held."""
        design, effort, _ = self._evaluate(table)
        return design, table[EFFORT] - effort

    def _evaluate(self, table: Array) -> tuple[Array, Array, Array]:
        """The effort per unit of the part, the effort without it, and the own terms' share."""
        reference = self.fit.reference
        part, terms = reference.regressor.part, reference.regressor.terms(motion_of(table))
        sums = (terms * self.fit.weights).dot(reference.regressor.groups)
        design = terms[:, part.start : part.start + 4] * reference.scale[:, None]
        design[:, 0] = sums[:, 1]
        return design, sums[:, 0] + sums[:, 2], sums[:, 2]

    def _choose(self, joint: int, samples: int) -> None:
        rigid, learned = self.errors[:, joint]
        limit = (_WORSE if self.fits[joint] else _AS_GOOD) * (1 + _FLEXIBILITY_SAMPLES / samples)
        reference = self.fit.reference
        if learned:
            described = reference.regressor.arm.tree.described[joint]
            self.fits[joint] = described and rigid <= limit * learned
        self.rigid[joint] = self.fits[joint] and not reference.rejected
        if self.fit.leads and joint == len(self.fits) - 1:
            reference.judge(self.fits)


def learned_part(dynamics: DynamicsModel) -> DynamicsModel:
    """The model itself, or the learned one within it."""
    return dynamics.learned if isinstance(dynamics, RigidBodyDynamics) else dynamics


def _mean_size(residual: Array | Singles, weights: Array) -> float:
    return float(np.abs(residual) @ weights / (weights.sum() + 1e-300))


class _Shared:
    """The training set as the learned model sees it: its residual counts only where it predicts."""

    def __init__(self, data: TrainingSet, dynamics: RigidBodyDynamics) -> None:
        self._data, self._dynamics = data, dynamics

    def __getattr__(self, name: str) -> Any:
        return getattr(self._data, name)

    def fit_noise(self, joint: int, residual: Singles, robust_weights: Array) -> None:
        self._dynamics.errors[1, joint] = _mean_size(residual, robust_weights)
        if not self._dynamics.rigid[joint]:
            self._data.fit_noise(joint, residual, robust_weights)
