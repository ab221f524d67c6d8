"""Measures taught classes on simulated tasks, and prints the tables of docs/results.md."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.parameters import resolve_parameters
from dense_armor_ros.estimator.teaching.event_examples import BUILT_IN, Example, newest
from dense_armor_ros.estimator.teaching.event_model import fit
from dense_armor_ros.estimator.teaching.work import finished
from dense_armor_ros.learners.base import most_probable
from dense_armor_ros.offline.comparison import classifiers
from dense_armor_ros.offline.training import train
from tools.analytic_arm import Stretch
from tools.teaching import tasks

SIZES = 2, 5, 10
DRAWS = 5
WORN_FROM, CYCLES, BLOCK = 40, 100, 20


def events_of(run: Stretch) -> list[Example]:
    return [one for one in train([list(run)]).examples if one.label not in BUILT_IN]


def curve(
    pool: list[Example], test: list[Example], choice: dict[str, Any], sizes: Sequence[int] = SIZES
) -> list[float]:
    """The share of whole events that are named rightly, for each number of examples a class."""
    means = []
    for size in sizes:
        right = []
        for draw in range(DRAWS):
            shuffled = [pool[n] for n in np.random.default_rng(draw).permutation(len(pool))]
            model = finished(fit(newest(shuffled, size), resolve_parameters(choice)))
            for one in test:
                said = model.probabilities(one.trace)
                right.append(most_probable(said) == one.label and sum(said.values()) > 0.5)
        means.append(float(np.mean(right)))
    return means


def under_wear(estimator: StateEstimator, run: Stretch) -> list[bool]:
    """Whether each cycle's event got its class, before its label was taught."""
    right: dict[int, bool] = {}
    for sample, label in run:
        estimate, cycle = estimator.update(sample, label), int(sample.time // tasks.CYCLE_S)
        if label != "free":
            truth, right[cycle] = label, right.get(cycle, False)
        if estimate.episode and estimate.episode.end and cycle in right:
            right[cycle] = estimate.episode.label == truth
    return list(right.values())


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    sets = {
        "links": [events_of(tasks.touched_links(40, seed)) for seed in (1, 2)],
        "gestures": [events_of(tasks.gestures(20, seed)) for seed in (1, 2)],
        "grasps": [events_of(tasks.grasps(50, seed)) for seed in (1, 2)],
    }
    row("Learner", *(f"{name}, {size}" for name in sets for size in SIZES))
    print("|---" * (1 + len(sets) * len(SIZES)) + "|")
    choices: dict[str, Any] = {**classifiers(), "knn (weights only)": {"knn.learn_metric": False}}
    for name, choice in choices.items():
        if name != "auto":
            row(
                name,
                *(f"{x:.0%}" for pool, test in sets.values() for x in curve(pool, test, choice)),
            )
    print()
    blocks = range(WORN_FROM - BLOCK, CYCLES, BLOCK)
    row("`drift.wrapper`", *(f"Cycles {first + 1} to {first + BLOCK}" for first in blocks))
    print("|---" * (1 + len(blocks)) + "|")
    untaught = train([list(tasks.program(15, seed=1))]).snapshot()
    for wrapper in (False, True):
        estimator = StateEstimator.from_snapshot(untaught, {"drift.wrapper": wrapper})
        right = under_wear(estimator, tasks.worn_gripper(CYCLES, 2, WORN_FROM))
        row(str(wrapper).lower(), *(sum(right[first : first + BLOCK]) for first in blocks))


if __name__ == "__main__":
    main()
