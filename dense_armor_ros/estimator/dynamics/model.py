"""The free-motion model of an arm with one payload, fitted in steps short enough for real time."""

import copy

import numpy as np

from ...learners.state import Stateful
from ..sample import Array
from .memory import Memory, Singles
from .noise import NoiseScale
from .regression import design_of, solve, worth_of_candidates, worth_of_slots
from .signals import CLEAR_TRAVEL_RAD, EFFORT, FAST, LOAD, POSITION, SPEED
from .terms import FIXED, FRICTION, LOADED, SLOTS, Terms, evaluate, price
from .warm_up import NEW_PAYLOAD_S, NOISE_ONLY_S, WarmUp

CAPACITY = 1500

_FEWEST_TABLES = 8
_ROUNDS_PER_DOUBLING = 100.0
_FEWEST_ROUNDS = 0.025
_MOST_ROUNDS = 0.4
# A share of a term's price. The gap to the full price keeps terms from flickering.
_WORTH_KEEPING = 0.7
_MISS_TABLES = 40
_TRUNCATION = 8.0
_SEARCH_TABLES = 250
_SEARCH_TERMS = 48
_INHERITANCE_S = 180.0
_VARIANCE_PER_SQUARED_MEAN = np.pi / 2


class FreeMotionModel(Stateful):
    """Terms, their uncertainty and the noise scale, all fitted to one memory.

    With `constant`, the effort is external torque and only its bias and noise are learned.
    """

    def __init__(self, joints: int, constant: bool) -> None:
        self.constant = constant
        self.memory = Memory(joints, CAPACITY)
        self.terms = Terms(joints)
        self.noise = NoiseScale(joints)
        self.covariance = np.zeros((joints, 2 * SLOTS, 2 * SLOTS))
        self.effort_size = np.zeros(joints)
        self.lowest = np.full(joints, 1e9)
        self.highest = np.full(joints, -1e9)
        self.fastest = np.zeros(joints)
        self.warm_up = WarmUp(NOISE_ONLY_S if constant else None)
        self.miss = np.zeros(joints)
        self.sample_s = 0.01
        self.owed_chores = 0.0
        self.chores = 0
        self.inherited: Array | None = None
        self._trust = np.zeros(0)
        self._residual = np.zeros(0)

    @property
    def fitted(self) -> bool:
        """Whether every joint has been fitted once."""
        return self.chores >= self.chores_per_round or self.inherited is not None

    @property
    def chores_per_round(self) -> int:
        """Calls of `work` that visit every joint."""
        return 3 * len(self.effort_size)

    def fork(self, capacity: int = CAPACITY) -> "FreeMotionModel":
        """A model for another payload: it starts from this one and may change only gravity."""
        child = FreeMotionModel(len(self.effort_size), self.constant)
        child.memory.capacity = capacity
        child.warm_up, child.sample_s = WarmUp(NEW_PAYLOAD_S), self.sample_s
        child.terms = copy.deepcopy(self.terms)
        child.inherited = self.terms.weights.copy()
        child.noise.weights[:] = child.noise.inherited[:] = self.noise.weights
        child.covariance[:], child.effort_size[:] = self.covariance, self.effort_size
        child.lowest[:], child.highest[:] = self.lowest, self.highest
        child.fastest[:] = self.fastest
        return child

    def remember(self, table: Array, worth: float, vouched: bool, clock: float) -> None:
        """Add a table of free motion."""
        self.memory.add(table, worth, vouched, clock)
        np.minimum(self.lowest, table[POSITION], out=self.lowest)
        np.maximum(self.highest, table[POSITION], out=self.highest)
        np.maximum(self.fastest, table[SPEED], out=self.fastest)
        # Each table matters less as there are more, and so earns less refitting.
        rounds = min(max(_ROUNDS_PER_DOUBLING / self.memory.size, _FEWEST_ROUNDS), _MOST_ROUNDS)
        self.owed_chores = min(
            self.owed_chores + rounds * self.chores_per_round, 2 * self.chores_per_round
        )

    def note_miss(self, table: Array) -> None:
        """Track by how much a table not yet learned is missed, beyond the noise scale."""
        noise = self.noise.predict(table)[0]
        error = np.minimum(np.abs(self.residual(table)), 4 * (noise + np.maximum(self.miss, 0)))
        self.miss += (error - noise - self.miss) / _MISS_TABLES

    def residual(self, table: Array) -> Array:
        """The effort in this table that the model does not explain."""
        return table[EFFORT] - self.terms.predict(table)[0]

    def doubt(self, table: Array) -> Array:
        """The variance that uncertain weights add to each joint's prediction."""
        values = self.terms.values(table, table[LOAD])
        spread = np.matmul(self.covariance, values[:, :, None])[:, :, 0]
        variance = np.abs(np.add.reduce(spread * values, axis=1))
        if self.inherited is not None:
            return variance
        # A joint that has filled its slots needs terms that it lacks, and errs more than its
        # weights show.
        filled = np.add.reduce(self.terms.used[:, FIXED:], axis=1) / (SLOTS - FIXED)
        return variance * (1.0 + _TRUNCATION * filled * filled)

    def work(self, search: bool = True) -> None:
        """Do the next chore: for one joint, fit the weights or the noise, or look for a term."""
        self.owed_chores = max(self.owed_chores - 1.0, 0.0)
        if np.count_nonzero(self.memory.worth) < _FEWEST_TABLES:
            return
        joint, chore = divmod(self.chores % self.chores_per_round, 3)
        first_round = self.chores < self.chores_per_round
        self.chores += 1
        if self.inherited is not None and self.warm_up.motion_s > _INHERITANCE_S:
            self.inherited = None
            self.noise.inherited[:] = 0.0
        if chore == 0:
            self._fit_weights(joint, first_round)
        elif chore == 1:
            self._fit_noise(joint)
        elif search and self.terms.used[joint, FIXED - 1]:
            self._search(joint)

    def movers(self) -> np.ndarray:
        """Which joints have been seen to travel."""
        return self.highest - self.lowest > CLEAR_TRAVEL_RAD

    def _judge(self) -> Array:
        """How far to believe that each table is free of contact, from its misfit on all joints."""
        memory = self.memory
        joints = len(self.effort_size)
        misfit = memory.misfit.sum(axis=0) * min(1.0, 6 / joints)
        # The quietest quarter is free motion even when nearly half of the tables are contact.
        quiet = np.partition(misfit, len(misfit) // 4)[len(misfit) // 4]
        ratio = misfit / min(max(10.0 * quiet, 12.0), 50.0)
        ratio = np.minimum(ratio, 1e4) * (1.0 - 0.9 * memory.vouched)
        return memory.worth / (1.0 + ratio * ratio * ratio)

    def _precision(self, joint: int, tables: Singles, trust: Array) -> Array:
        scale = self.noise.of_joint(joint, tables).astype(float)
        return trust / (_VARIANCE_PER_SQUARED_MEAN * scale * scale)

    def _prior(self, joint: int) -> tuple[Array, Array]:
        """The mean and the deviation of a joint's weights before any table, as flat arrays."""
        size = self.effort_size[joint]
        spread = np.where(self.terms.is_gravity(joint), size, 0.3 * size)
        spread[LOADED] = 0.1
        if self.inherited is None:
            return np.zeros(2 * SLOTS), np.concatenate([spread, spread])
        mean = self.inherited[joint]
        own = np.hypot(*mean)
        spread = np.where(
            self.terms.is_gravity(joint), 0.3 * own + self._payload_size(joint), 0.3 * own
        )
        spread[FRICTION] = 0.01 * own[FRICTION]
        spread[0] = size if self.constant or not self.movers()[joint] else 0.02 * size
        spread += 1e-4 * size
        spread[LOADED] = 1e-3
        return mean.ravel(), np.concatenate([spread, spread])

    def _payload_size(self, joint: int) -> float:
        """How much a payload may add to a term. It can dwarf all that a wrist has carried."""
        return float(0.05 * self.effort_size[joint] + 0.03 * self.effort_size.max())

    def _fit_weights(self, joint: int, first_round: bool) -> None:
        terms, tables = self.terms, self.memory.tables
        effort = tables[EFFORT, joint].astype(float)
        size = max(np.sqrt(effort @ effort / len(effort)), 1e-4 * self.effort_size.max(), 1e-12)
        self.effort_size[joint] = size if self.inherited is None else self.effort_size[joint]
        if first_round and self.inherited is None:
            self.noise.start(joint, effort.std() + 1e-3 * size)
        if self.movers()[joint] and not self.constant:
            terms.used[joint, :FIXED] = True
        design = design_of(terms, joint, tables)
        columns = design.columns
        mean, spread = self._prior(joint)
        weights = terms.weights[joint].take(columns)
        self._trust = self._judge()
        precision = self._precision(joint, tables, self._trust)
        change, covariance = solve(design, precision, mean[columns] - weights, spread[columns])
        self._residual = design.residual - change.astype(np.float32) @ design.values
        fitted = np.zeros(2 * SLOTS)
        fitted[columns] = weights + change
        terms.assign(joint, fitted.reshape(2, SLOTS))
        self.covariance[joint] = 0.0
        self.covariance[joint, columns[:, None], columns] = covariance
        tables[LOAD, joint] = design.load
        self._drop_weakest(joint, _WORTH_KEEPING)

    def _fit_noise(self, joint: int) -> None:
        """Uses the residual and the trust that `_fit_weights` left."""
        trust = self._trust
        tables = self.memory.tables[:, :, : len(trust)]
        sizes = np.abs(np.array([self._residual, tables[FAST, joint]], dtype=float))
        # After a touch, a torque sensor settles a little off, however quiet it is otherwise.
        floor = min(0.001 * self.effort_size.max(), 5.0 * float(sizes[0] @ trust / trust.sum()))
        floor += 1e-4 * self.effort_size[joint]
        self.noise.fit(joint, tables, sizes, trust, floor, bool(self.movers()[joint]))
        scaled = np.minimum(sizes[0] / self.noise.of_joint(joint, tables), 1e6)
        self.memory.misfit[joint, : len(trust)] = scaled * scaled

    def _search(self, joint: int) -> None:
        terms = self.terms
        stride = -(-len(self._trust) // _SEARCH_TABLES)
        every = slice(self.chores // self.chores_per_round % stride, len(self._trust), stride)
        tables = np.ascontiguousarray(self.memory.tables[:, :, every])
        factors, multiples = terms.propose(
            joint,
            np.flatnonzero(self.movers()),
            _SEARCH_TERMS,
            gravity_only=self.inherited is not None,
            seed=self.chores,
        )
        if not len(multiples):
            return
        design = design_of(terms, joint, tables)
        worth = worth_of_candidates(
            design,
            evaluate(tables, factors, multiples),
            stride * self._precision(joint, tables, self._trust[every]),
            self._prior(joint)[1][design.columns],
            0.5 * self.effort_size[joint] if self.inherited is None else self._payload_size(joint),
        )
        worth /= price(factors, multiples)
        best = int(worth.argmax())
        if worth[best] < 1.0:
            return
        if terms.used[joint].all():
            self._drop_weakest(joint, worth[best] / 1.5)
        if not terms.used[joint].all():
            slot = FIXED + int(terms.used[joint, FIXED:].argmin())
            terms.place(joint, slot, factors[:, best], multiples[best])
            if self.inherited is not None:
                self.inherited[joint, :, slot] = 0.0

    def _drop_weakest(self, joint: int, below: float) -> None:
        """Drop the term that explains least, and let the others take over its share."""
        terms, covariance = self.terms, self.covariance[joint]
        worth = worth_of_slots(terms.weights[joint], covariance)
        worth /= price(terms.factors[:, joint, FIXED:], terms.multiples[joint, FIXED:])
        worth[~terms.used[joint, FIXED:] | (covariance.diagonal()[FIXED:SLOTS] == 0)] = np.inf
        if self.inherited is not None and not terms.used[joint].all():
            worth[self.inherited[joint, 0, FIXED:] != 0] = np.inf
        slot = FIXED + int(worth.argmin())
        if worth[slot - FIXED] >= below:
            return
        weights = terms.weights[joint].ravel().copy()
        for column in (slot, slot + SLOTS):
            if covariance[column, column] > 0:
                share = covariance[column] / covariance[column, column]
                weights -= share * weights[column]
                covariance -= np.outer(share, covariance[column])
            weights[column] = covariance[column] = covariance[:, column] = 0.0
        terms.used[joint, slot] = False
        terms.assign(joint, weights.reshape(2, SLOTS))
