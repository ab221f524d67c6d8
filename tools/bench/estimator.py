"""Thread CPU time of the default `StateEstimator.update`, beside river's bare naive Bayes step.

    python -m tools.bench.estimator [--seconds S]

The arm is pushed a tenth of the time. A trained estimator has seen ten minutes of that, with or
without their labels, and goes on learning while it is timed. A cold one also picks up a payload,
so its steps include the warm-up, a drift alarm and a model swap.

A virtual machine charges its own interruptions to the thread, so a cold run is made twice. A step
counts with the shorter of its two times; "Once" is the slowest step of the first run.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import sys

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.offline.training import train
from tools.analytic_arm import Stretch, stretch

from ._steps import BUDGET_US, beside_river
from ._targets import judge

TRAINING_S = 600
MOST_OF_RIVER = 0.3


def pushed(seconds: float, joints: int, seed: int) -> Stretch:
    run = stretch(seconds, joints, seed)
    for start in np.arange(5.0, seconds, 10.0):
        run.push(start, start + 1.0)
    return run


def trained(seconds: float) -> dict[str, bool]:
    rows, targets = [], {}
    for name, use_labels in (("trained", False), ("trained with labels", True)):
        estimator = train([list(pushed(TRAINING_S, 7, seed=0))], use_labels=use_labels)
        estimator.new_stretch()
        steps, river_us = beside_river(estimator, pushed(seconds, 7, seed=1))
        ratio, figures = steps.mean() / river_us, (river_us, steps.mean(), np.median(steps))
        rows.append((name, *(f"{us:.0f}" for us in figures), f"{ratio:.2f}"))
        text = f"{name}: mean {ratio:.2f}x river's; target at most {MOST_OF_RIVER}"
        targets[text] = ratio <= MOST_OF_RIVER
    print(Table(("7 joints", "river, us", "Mean", "Median", "Mean / river"), rows), end="\n\n")
    return targets


def cold(seconds: float) -> dict[str, bool]:
    rows, targets = [], {}
    for joints, teach in ((7, False), (7, True), (30, False), (70, False)):
        run, name = pushed(seconds, joints, seed=0), f"{joints} joints{', taught' * teach}"
        run.carry(2.5, run.time > seconds * 2 / 3)
        (first, river_us), (again, _) = (beside_river(StateEstimator(), run, teach) for _ in "12")
        slowest, limit_us = np.minimum(first, again).max(), BUDGET_US // (5 if joints == 7 else 1)
        figures = river_us, first.mean(), np.percentile(first, 99.9), slowest, first.max()
        rows.append((name, *(f"{us:.0f}" for us in figures)))
        targets[f"{name}: slowest {slowest:.0f} us; target at most {limit_us}"] = (
            slowest <= limit_us
        )
    print(Table(("From cold", "river, us", "Mean", "99.9%", "Slowest", "Once"), rows), end="\n\n")
    return targets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600.0, help="of samples at 100 Hz")
    seconds = parser.parse_args().seconds
    return judge(trained(seconds) | cold(seconds))


if __name__ == "__main__":
    sys.exit(main())
