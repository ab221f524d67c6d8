"""The `DynamicsModel` with a URDF: the rigid-body model, with the learned one to fall back on."""

from typing import Any

import numpy as np

from ...sample import Array
from ...signals.motion import EFFORT
from ..buffer import LOAD, Singles
from ..dynamics import DynamicsModel, Prediction
from ..training_set import TrainingSet
from .fit import RigidFit

# The rigid-body model's mean error over the learned one's, on the samples that both were fitted
# to. A joint changes to the rigid-body model below the first, and back above the second.
_LIMITS = 1.2, 1.35
# Friction varies by this share along a path. A learned model follows that on a program that
# repeats, which makes it the better one and says nothing against the description.
_FRICTION_ERROR = 0.1
# The learned model is the more flexible, so on few samples it has this many more to its credit.
_FLEXIBILITY_SAMPLES = 100.0
# Of the effort that an off-centre part takes: its inertia and friction are not modelled.
_OFF_CENTRE_ERROR = 0.05
_COMPARED_SAMPLES = 500


class RigidBodyDynamics:
    """Fits both models to the same samples, and lets the better one predict each joint.

    The rigid-body model wins a tie, since it also holds where the arm has not been.
    """

    def __init__(self, learned: DynamicsModel, fit: RigidFit) -> None:
        joints = len(fit.weights)
        self.learned = learned
        self.fit = fit
        self.fits = np.zeros(joints, bool)
        """The joints whose efforts bear the description out."""
        self.rigid = np.zeros(joints, bool)
        """Those of them that the rigid-body model predicts as well as the learned one."""
        self.errors = np.zeros((2, joints))
        """The mean residual of the rigid-body and of the learned model, at their last fits."""
        self.vouches = False
        """Whether the rigid-body model has ended the warm-up."""
        self.steps = 0
        """Of the learned model in this round. At zero it is the other's turn."""
        self.noise_joint = -1
        """The joint whose noise is fitted next, or -1 during the rigid-body model's steps."""

    @property
    def steps_per_round(self) -> int:
        return self.learned.steps_per_round + self.fit.steps_per_round + len(self.rigid)

    @property
    def fitted(self) -> bool:
        return self.learned.fitted

    @property
    def extrapolates(self) -> bool:
        """Whether the rigid-body model predicts the arm as a whole."""
        return self.rigid.tolist().count(True) >= 0.75 * len(self.rigid)

    def predict(self, table: Array) -> Prediction:
        joints = self.rigid.tolist()
        if True not in joints:
            return self.learned.predict(table)
        held = self.fit.reference.held
        rows = self.predict_rigid(np.ascontiguousarray(table, float), held, held.item(0))[0]
        if False in joints:
            rows = np.where(self.rigid, rows, self.learned.predict(table).rows)
        return Prediction(rows)

    def predict_rigid(self, table: Array, held: Array, kg: float) -> tuple[Array, Array]:
        """The rows of a `Prediction` with this part in the tool and `kg` on the gears, and each
        joint's effort per unit of `held`."""
        fit, reference = self.fit, self.fit.reference
        rows, design = reference.regressor.terms.predict(
            table, fit.kg + kg, fit.weights, reference.scale, held
        )
        if True in fit.compensation.applies.tolist():
            rows[0] -= fit.compensation.applies * fit.compensation.of(table[None])[:, 0]
        return rows, design

    def variance(self, table: Array, load: Array) -> Array:
        fit, reference, held = self.fit, self.fit.reference, self.fit.reference.held
        kg, doubt = fit.kg + held.item(0), _OFF_CENTRE_ERROR
        variance = reference.regressor.terms.variance(
            table, kg, reference.scale, held, fit.covariance, doubt
        )
        if False not in self.rigid.tolist():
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
        self.fit.reference.refitted = True
        if self.noise_joint < 0:
            self.noise_joint = 0 if self.fit.refit(data) else -1
            return False
        joint, residual = self.noise_joint, self.fit.residual[self.noise_joint]
        if len(residual) <= data.buffer.size and self.fit.rounds > 1:
            weights = data.robust_weights()[: len(residual)]
            self.errors[0, joint] = _mean_size(residual, weights)
            self.fit.audit(joint, data)
            self._choose(joint, data)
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

    def _choose(self, joint: int, data: TrainingSet) -> None:
        fit, reference, (rigid, learned) = self.fit, self.fit.reference, self.errors[:, joint]
        learned *= 1 + _FLEXIBILITY_SAMPLES / fit.samples
        if learned:
            sprung = fit.sprung(joint, data)
            if fit.leads:
                reference.sprung[joint] = sprung
            sound = reference.described[joint] and not sprung
            beyond = rigid - _FRICTION_ERROR * abs(fit.friction()[0][joint])
            self.fits[joint] = sound and beyond <= _LIMITS[int(self.fits[joint])] * learned
        as_good = not learned or rigid <= _LIMITS[int(self.rigid[joint])] * learned
        # A single pose tells nothing of inertia or friction, and needs no more than a constant.
        usable = self.fits[joint] and not reference.rejected and data.movers().any()
        self.rigid[joint] = usable and as_good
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
