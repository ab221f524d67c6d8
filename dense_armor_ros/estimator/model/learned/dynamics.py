"""Bayesian linear regression on terms that are chosen from the data, fitted in short steps."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...sample import Array
from ..buffer import LOAD, Singles
from ..dynamics import Prediction
from ..training_set import TrainingSet
from .prior import new_term_std, prior_of
from .regression import (
    Design,
    chi_square_of_candidates,
    chi_square_of_slots,
    design_of,
    friction_of,
    optimism,
    solve,
)
from .regressor import (
    FIXED,
    SLOTS,
    Indices,
    Regressor,
    complexity_penalty,
    evaluate,
    predict,
    variance,
)

STEPS_PER_JOINT = 5
FOLDS = 4

# A share of a term's penalty. The gap to the full penalty keeps terms from flickering.
_KEEP_SHARE = 0.7
# A replacement's first folds are seconds long, and its trial has already measured its error.
# For a joint that carries the arm's weight, and for one that carried none, which has more to learn.
_MOST_OPTIMISM_REPLACING = 1.1, 2.0
_SEARCH_SAMPLES = 250
_SEARCH_TERMS = 48


@dataclass(slots=True, eq=False)
class RefitState:
    """What one joint's refit steps hand on. Before its first step, all of it is `None`."""

    columns: Any = None
    values: Any = None
    residual: Any = None
    robust_weights: Any = None
    precision: Any = None
    factors: Any = None
    harmonics: Any = None
    candidates: Any = None

    @property
    def design(self) -> Design:
        return Design(self.columns, self.values, self.residual)


class LearnedDynamics:
    """The `DynamicsModel` for an arm of which nothing is known."""

    def __init__(self, joints: int) -> None:
        self.regressor = Regressor(joints)
        self.covariance = np.zeros((joints, 2 * SLOTS, 2 * SLOTS))
        self.prior_mean: Array | None = None
        """The weights of the model that this one started from, while they still count."""
        self.optimism = np.ones((joints, FOLDS))
        """The error on each stretch of time when it is left out of the fit, over that within."""
        self.steps = 0
        self.refit_state = RefitState()

    @property
    def steps_per_round(self) -> int:
        return STEPS_PER_JOINT * len(self.covariance)

    @property
    def fitted(self) -> bool:
        return self.steps >= self.steps_per_round or self.prior_mean is not None

    @property
    def extrapolates(self) -> bool:
        return False

    def predict(self, table: Array) -> Prediction:
        return Prediction(predict(self.regressor, np.ascontiguousarray(table, float)))

    def variance(self, table: Array, load: Array) -> Array:
        return variance(self.regressor, self.covariance, table, load, self.prior_mean is not None)

    def fork(self) -> "LearnedDynamics":
        child = LearnedDynamics(len(self.covariance))
        child.regressor = copy.deepcopy(self.regressor)
        child.prior_mean = self.regressor.weights.copy()
        child.covariance[:] = self.covariance
        return child

    def refit(self, data: TrainingSet, search: bool = True) -> None:
        joint, step = divmod(self.steps % self.steps_per_round, STEPS_PER_JOINT)
        if not self._can_go_on(data):
            self.steps, step = self.steps - step, 0
        if step == 0 and not data.usable:
            return
        if step < 3 or (search and self.regressor.used[joint, FIXED - 1]):
            steps = self._evaluate, self._fit_weights, self._fit_noise, self._propose, self._select
            steps[step](data, joint)
        self.steps += 1

    def _can_go_on(self, data: TrainingSet) -> bool:
        """False when the model was loaded without the state of the joint's earlier steps."""
        weights = self.refit_state.robust_weights
        return weights is not None and len(weights) <= data.buffer.size

    def _evaluate(self, data: TrainingSet, joint: int) -> None:
        data.prepare(joint, first=not self.fitted)
        if not data.has_prior:
            self.prior_mean = None
        if data.movers().any() and not data.external:
            self.regressor.used[joint, :FIXED] = True
        tables = data.buffer.tables
        design, tables[LOAD, joint] = design_of(self.regressor, joint, tables)
        weights = data.robust_weights()
        self.refit_state = RefitState(*design, weights, data.precision(joint, tables, weights))

    def _fit_weights(self, data: TrainingSet, joint: int) -> None:
        state, regressor = self.refit_state, self.regressor
        columns = state.columns
        mean, std = prior_of(regressor, self.prior_mean, data, joint)
        weights = regressor.weights[joint].take(columns)
        offset = mean[columns] - weights
        change, covariance = solve(state.design, state.precision, offset, std[columns])
        state.residual = state.residual - change.astype(np.float32) @ state.values
        fitted = np.zeros(2 * SLOTS)
        fitted[columns] = weights + change
        regressor.weights[joint] = fitted.reshape(2, SLOTS)
        self.covariance[joint] = 0.0
        self.covariance[joint, columns[:, None], columns] = covariance

    def _fit_noise(self, data: TrainingSet, joint: int) -> None:
        """The noise is that of motion to come, so one fold of a cross-validation goes first."""
        state, fold = self.refit_state, self.steps // self.steps_per_round % FOLDS
        order = data.buffer.clocks[: len(state.residual)].argsort(kind="stable")
        left_out = order[fold * len(order) // FOLDS : (fold + 1) * len(order) // FOLDS]
        covariance = self.covariance[joint, state.columns[:, None], state.columns]
        self.optimism[joint, fold] = optimism(state.design, state.precision, covariance, left_out)
        most = np.inf
        if data.new_replacement:
            most = np.interp(data.lightness[joint], (0, 1), _MOST_OPTIMISM_REPLACING)
        factor = np.float32(np.sqrt(np.mean(np.minimum(self.optimism[joint], most) ** 2)))
        data.fit_noise(joint, factor * state.residual, state.robust_weights)
        tables = data.buffer.tables[:, :, : len(state.residual)]
        dry, friction = friction_of(self.regressor, joint, tables)
        data.noise.fit_stiction(joint, tables, state.residual + dry, friction, state.robust_weights)
        self._drop_weakest(joint, _KEEP_SHARE)

    def _propose(self, data: TrainingSet, joint: int) -> None:
        """Draw candidate terms, and evaluate them on a part of the buffer."""
        weights = self.refit_state.robust_weights
        stride = -(-len(weights) // _SEARCH_SAMPLES)
        every = slice(self.steps // self.steps_per_round % stride, len(weights), stride)
        tables: Singles = np.ascontiguousarray(data.buffer.tables[:, :, every])
        movers: Indices = data.movers().nonzero()[0]
        terms = self.regressor.propose(joint, movers, _SEARCH_TERMS, data.young, self.steps)
        self.refit_state = RefitState(
            *design_of(self.regressor, joint, tables)[0],
            weights[every],
            stride * data.precision(joint, tables, weights[every]),
            *terms,
            evaluate(tables, *terms),
        )

    def _select(self, data: TrainingSet, joint: int) -> None:
        """Take the best candidate if it outweighs its penalty, if need be for a weaker term."""
        state, self.refit_state, regressor = self.refit_state, RefitState(), self.regressor
        if state.harmonics is None or not len(state.harmonics):
            return
        std = prior_of(regressor, self.prior_mean, data, joint)[1][state.columns]
        merit = chi_square_of_candidates(
            state.design, state.candidates, state.precision, std, new_term_std(data, joint)
        )
        merit /= complexity_penalty(state.factors, state.harmonics)
        best = int(merit.argmax())
        if merit[best] < 1.0:
            return
        if regressor.used[joint].all():
            self._drop_weakest(joint, merit[best] / 1.5)
        if not regressor.used[joint].all():
            slot = FIXED + int(regressor.used[joint, FIXED:].argmin())
            regressor.place(joint, slot, state.factors[:, best], state.harmonics[best])
            if self.prior_mean is not None:
                self.prior_mean[joint, :, slot] = 0.0

    def _drop_weakest(self, joint: int, below: float) -> None:
        """Drop the term that explains least, and let the others take over its share."""
        regressor, covariance = self.regressor, self.covariance[joint]
        merit = chi_square_of_slots(regressor.weights[joint], covariance)
        merit /= complexity_penalty(regressor.factors[:, joint], regressor.harmonics[joint])[FIXED:]
        merit[~regressor.used[joint, FIXED:] | (covariance.diagonal()[FIXED:SLOTS] == 0)] = np.inf
        if self.prior_mean is not None and not regressor.used[joint].all():
            merit[self.prior_mean[joint, 0, FIXED:] != 0] = np.inf
        slot = FIXED + int(merit.argmin())
        if merit[slot - FIXED] >= below:
            return
        weights = regressor.weights[joint].ravel().copy()
        for column in (slot, slot + SLOTS):
            if covariance[column, column] > 0:
                share = covariance[column] / covariance[column, column]
                weights -= share * weights[column]
                covariance -= np.outer(share, covariance[column])
            weights[column] = covariance[column] = covariance[:, column] = 0.0
        regressor.used[joint, slot], regressor.weights[joint] = False, weights.reshape(2, SLOTS)
