"""Fits a model to its memory, in chores that each fit between two samples.

One joint's chores run in turn, and hand their results on through `model.workbench`.
"""

import numpy as np

from ..sample import Array
from .memory import Memory, Singles
from .model import CHORES_PER_JOINT, FreeMotionModel
from .regression import Design, design_of, solve, worth_of_candidates, worth_of_slots
from .signals import EFFORT, FAST, LOAD
from .terms import FIXED, FRICTION, LOADED, SLOTS, evaluate, price

_FEWEST_TABLES = 8
# A share of a term's price. The gap to the full price keeps terms from flickering.
_WORTH_KEEPING = 0.7
_SEARCH_TABLES = 250
_SEARCH_TERMS = 48
_INHERITANCE_S = 180.0
_VARIANCE_PER_SQUARED_MEAN = np.pi / 2


def work(model: FreeMotionModel, search: bool = True) -> None:
    """Do the next chore. Without `search`, no new term is looked for."""
    model.owed_chores = max(model.owed_chores - 1.0, 0.0)
    joint, chore = divmod(model.chores % model.chores_per_round, CHORES_PER_JOINT)
    if chore == 0 and np.count_nonzero(model.memory.worth) < _FEWEST_TABLES:
        return
    if chore < 3 or (search and model.terms.used[joint, FIXED - 1]):
        (_lay_out, _fit_weights, _fit_noise, _propose, _choose)[chore](model, joint)
    model.chores += 1


def _lay_out(model: FreeMotionModel, joint: int) -> None:
    if model.inherited is not None and model.warm_up.motion_s > _INHERITANCE_S:
        model.inherited = None
        model.noise.inherited[:] = 0.0
    tables = model.memory.tables
    if model.inherited is None:
        effort = tables[EFFORT, joint].astype(float)
        size = max(np.sqrt(effort @ effort / len(effort)), 1e-4 * model.effort_size.max(), 1e-12)
        model.effort_size[joint] = size
        if not model.fitted:
            model.noise.start(joint, effort.std() + 1e-3 * size)
    if model.movers()[joint] and not model.constant:
        model.terms.used[joint, :FIXED] = True
    design = design_of(model.terms, joint, tables)
    tables[LOAD, joint] = design.load
    trust = _trust(model.memory)
    model.workbench = {
        "design": vars(design),
        "trust": trust,
        "precision": _precision(model, joint, tables, trust),
    }


def _fit_weights(model: FreeMotionModel, joint: int) -> None:
    bench, terms = model.workbench, model.terms
    design = Design(**bench.pop("design"))
    columns = design.columns
    mean, spread = _prior(model, joint)
    weights = terms.weights[joint].take(columns)
    change, covariance = solve(design, bench["precision"], mean[columns] - weights, spread[columns])
    bench["residual"] = design.residual - change.astype(np.float32) @ design.values
    fitted = np.zeros(2 * SLOTS)
    fitted[columns] = weights + change
    terms.assign(joint, fitted.reshape(2, SLOTS))
    model.covariance[joint] = 0.0
    model.covariance[joint, columns[:, None], columns] = covariance


def _fit_noise(model: FreeMotionModel, joint: int) -> None:
    trust = model.workbench["trust"]
    tables = model.memory.tables[:, :, : len(trust)]
    sizes = np.abs(np.array([model.workbench["residual"], tables[FAST, joint]], dtype=float))
    # After a touch, a torque sensor settles a little off, however quiet it is otherwise.
    floor = min(0.001 * model.effort_size.max(), 5.0 * float(sizes[0] @ trust / trust.sum()))
    floor += 1e-4 * model.effort_size[joint]
    model.noise.fit(joint, tables, sizes, trust, floor, bool(model.movers()[joint]))
    scaled = np.minimum(sizes[0] / model.noise.of_joint(joint, tables), 1e6)
    model.memory.misfit[joint, : len(trust)] = scaled * scaled
    _drop_weakest(model, joint, _WORTH_KEEPING)


def _propose(model: FreeMotionModel, joint: int) -> None:
    """Draw candidate terms, and evaluate them on a part of the memory."""
    trust, heir = model.workbench["trust"], model.inherited is not None
    stride = -(-len(trust) // _SEARCH_TABLES)
    every = slice(model.chores // model.chores_per_round % stride, len(trust), stride)
    tables = np.ascontiguousarray(model.memory.tables[:, :, every])
    movers = model.movers().nonzero()[0]
    factors, multiples = model.terms.propose(joint, movers, _SEARCH_TERMS, heir, model.chores)
    model.workbench = {
        "design": vars(design_of(model.terms, joint, tables)),
        "precision": stride * _precision(model, joint, tables, trust[every]),
        "candidates": [factors, multiples, evaluate(tables, factors, multiples)],
    }


def _choose(model: FreeMotionModel, joint: int) -> None:
    """Take the best candidate if it is worth its price, in place of a weaker term if need be."""
    bench, model.workbench, terms = model.workbench, {}, model.terms
    factors, multiples, values = bench["candidates"]
    if not len(multiples):
        return
    design, heir = Design(**bench["design"]), model.inherited is not None
    spread = _prior(model, joint)[1][design.columns]
    new_spread = _payload_size(model, joint) if heir else 0.5 * model.effort_size[joint]
    worth = worth_of_candidates(design, values, bench["precision"], spread, new_spread)
    worth /= price(factors, multiples)
    best = int(worth.argmax())
    if worth[best] < 1.0:
        return
    if terms.used[joint].all():
        _drop_weakest(model, joint, worth[best] / 1.5)
    if not terms.used[joint].all():
        slot = FIXED + int(terms.used[joint, FIXED:].argmin())
        terms.place(joint, slot, factors[:, best], multiples[best])
        if model.inherited is not None:
            model.inherited[joint, :, slot] = 0.0


def _trust(memory: Memory) -> Array:
    """Each table's worth, discounted as far as its misfit on all joints suggests a contact."""
    misfit = memory.misfit.sum(axis=0) * min(1.0, 6 / len(memory.misfit))
    # The quietest quarter is free motion even when nearly half of the tables are contact.
    quiet = np.partition(misfit, len(misfit) // 4)[len(misfit) // 4]
    ratio = misfit / min(max(10.0 * quiet, 12.0), 50.0)
    ratio = np.minimum(ratio, 1e4) * (1.0 - 0.9 * memory.vouched)
    return memory.worth / (1.0 + ratio * ratio * ratio)


def _precision(model: FreeMotionModel, joint: int, tables: Singles, trust: Array) -> Array:
    scale = model.noise.of_joint(joint, tables).astype(float)
    return trust / (_VARIANCE_PER_SQUARED_MEAN * scale * scale)


def _prior(model: FreeMotionModel, joint: int) -> tuple[Array, Array]:
    """The mean and the deviation of a joint's weights before any table, as flat arrays."""
    size = model.effort_size[joint]
    spread = np.where(model.terms.is_gravity(joint), size, 0.3 * size)
    spread[LOADED] = 0.1
    if model.inherited is None:
        return np.zeros(2 * SLOTS), np.concatenate([spread, spread])
    mean = model.inherited[joint]
    own = np.hypot(*mean)
    spread = np.where(
        model.terms.is_gravity(joint), 0.3 * own + _payload_size(model, joint), 0.3 * own
    )
    spread[FRICTION] = 0.01 * own[FRICTION]
    spread[0] = size if model.constant or not model.movers()[joint] else 0.02 * size
    spread += 1e-4 * size
    spread[LOADED] = 1e-3
    return mean.ravel(), np.concatenate([spread, spread])


def _payload_size(model: FreeMotionModel, joint: int) -> float:
    """How much a payload may add to a term. It can dwarf all that a wrist has carried."""
    return float(0.05 * model.effort_size[joint] + 0.03 * model.effort_size.max())


def _drop_weakest(model: FreeMotionModel, joint: int, below: float) -> None:
    """Drop the term that explains least, and let the others take over its share."""
    terms, covariance = model.terms, model.covariance[joint]
    worth = worth_of_slots(terms.weights[joint], covariance)
    worth /= terms.prices[joint, FIXED:]
    worth[~terms.used[joint, FIXED:] | (covariance.diagonal()[FIXED:SLOTS] == 0)] = np.inf
    if model.inherited is not None and not terms.used[joint].all():
        worth[model.inherited[joint, 0, FIXED:] != 0] = np.inf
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
    terms.remove(joint, slot)
    terms.assign(joint, weights.reshape(2, SLOTS))
