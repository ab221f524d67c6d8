"""Learning the free motion from whole recordings, which can be gone through more than once."""

import copy
from dataclasses import dataclass, field

import numpy as np

from .dynamics.admission import INTERVAL_S, MARGIN_S, worth_of
from .dynamics.familiarity import embed
from .dynamics.fitting import work
from .dynamics.memory import Memory
from .dynamics.model import CAPACITY, FreeMotionModel
from .dynamics.payloads import MAX_PAYLOADS, NAMED_CAPACITY
from .dynamics.signals import POSITION, Signals
from .errors import InputError
from .features import ResidualFeatures
from .sample import Array

_FIRST_ROUNDS = 60
_ROUNDS = 40
_FEWEST_TABLES = 10

Table = tuple[Array, float, bool, float]
"""A signal table, its worth, whether a label vouches for it, and its time."""


@dataclass
class _Pile:
    """An even sample of bounded size from the tables of one payload."""

    tables: list[Table] = field(default_factory=list)
    seen: int = 0


class Harvest:
    """Gathers tables of free motion during one pass, by payload, clear of every touch."""

    def __init__(self) -> None:
        self.piles: dict[str, _Pile] = {}
        self._waiting: list[Table] = []
        self._payload = ""
        self._touched = self._taken = -1e9
        self._random = np.random.default_rng(0)

    def see(
        self, signals: Signals, payload: str, clock: float, touched: bool, vouched: bool
    ) -> None:
        """Consider the sample that `signals` are at."""
        if touched or payload != self._payload:
            self._touched, self._payload, self._waiting = clock, payload, []
        if clock - self._touched > MARGIN_S and clock - self._taken > INTERVAL_S - 0.005:
            self._taken = clock
            self._waiting.append((signals.smooth.copy(), worth_of(signals), vouched, clock))
        if self._waiting and clock - self._waiting[0][3] > MARGIN_S:
            self._keep(self._waiting.pop(0))

    def _keep(self, table: Table) -> None:
        if self._payload not in self.piles and len(self.piles) > MAX_PAYLOADS:
            raise InputError(
                f"the recordings name over {MAX_PAYLOADS} payloads, which is the limit"
            )
        pile = self.piles.setdefault(self._payload, _Pile())
        pile.seen += 1
        if len(pile.tables) < CAPACITY:
            pile.tables.append(table)
        elif (slot := self._random.integers(pile.seen)) < CAPACITY:
            pile.tables[slot] = table


def fit_models(features: ResidualFeatures, harvest: Harvest) -> bool:
    """Fit each payload's model to its pile. Returns whether any pile was large enough."""
    piles = {name: pile for name, pile in harvest.piles.items() if pile.seen >= _FEWEST_TABLES}
    if not piles:
        return False
    models = features.payloads.models
    names = sorted(piles, key=lambda name: -piles[name].seen)
    # The payload with the most data is learned in full, and the others as changes to it.
    main = models.get(names[0], models[""])
    if main.inherited is not None:
        main = models[""]
    _fit(main, piles[names[0]], features.signals.sample_s)
    models[""] = main if names[0] == "" else copy.deepcopy(main)
    models[names[0]] = main
    for name in names[1:]:
        models[name] = main.fork(NAMED_CAPACITY if name else CAPACITY)
        _fit(models[name], piles[name], features.signals.sample_s)
    return True


def fit_codebook(features: ResidualFeatures, harvest: Harvest) -> None:
    """Make all harvested motion familiar."""
    familiarity = features.familiarity
    tables = [table for pile in harvest.piles.values() for table, *_ in pile.tables]
    for table in tables[:: -(-len(tables) // familiarity.memory.capacity)]:
        familiarity.memory.add(table, 1.0, False, 0.0)
    familiarity.gas.fit([embed(table) for table in tables])


def _fit(model: FreeMotionModel, pile: _Pile, sample_s: float) -> None:
    rounds = _ROUNDS if model.chores else _FIRST_ROUNDS
    model.memory = Memory(len(model.effort_size), model.memory.capacity)
    for table in pile.tables[:: -(-len(pile.tables) // model.memory.capacity)]:
        model.remember(*table)
    model.sample_s = sample_s
    model.warm_up.motion_s = pile.seen * INTERVAL_S
    for _ in range(rounds * model.chores_per_round):
        work(model)
    # The last chore may have added a term, which needs its weights and its noise.
    for _ in range(2 * model.chores_per_round):
        work(model, search=False)
    # The fit has converged, so it earns no more live refitting than an old model would.
    model.owed_chores, model.memory.added = 0.0, max(pile.seen, 3 * model.memory.size)
    if model.constant or model.movers().any():
        model.warm_up.done = True
    else:
        model.warm_up.motion_s = 0.0
        model.warm_up.rest_pose = pile.tables[0][0][POSITION].copy()
