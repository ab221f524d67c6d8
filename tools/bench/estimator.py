"""Thread CPU time of the default `StateEstimator.update`, beside river's bare naive Bayes step.

    python -m tools.bench.estimator [--seconds S]

The estimator starts cold and learns throughout. The arm is pushed, and picks up a payload two
thirds of the way through, so refits and a model swap are among the steps.

A virtual machine charges its own interruptions to the thread, so a second run times the same steps
again. "Twice" is the longest that a step took in both. The targets are judged on the first alone.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import gc
import sys
import time
from collections.abc import Callable

import numpy as np
from river.naive_bayes import GaussianNB

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.tables import Table
from tools.analytic_arm import Array, stretch

from ._targets import judge

BLOCK = 500
BUDGET_US = 10_000


def timed(
    joints: int, seconds: float, teach: bool, between: Callable[[], None]
) -> tuple[Array, int]:
    """Microseconds for each step, and the number of model swaps."""
    run = stretch(seconds, joints)
    for start in np.arange(5.0, seconds, 10.0):
        run.push(start, start + 1.0)
    run.carry(2.5, run.time > seconds * 2 / 3)
    samples, estimator, steps, swaps = list(run), StateEstimator(), [], 0
    gc.freeze()
    for number, (sample, label) in enumerate(samples):
        started = time.thread_time()
        estimate = estimator.update(sample, label if teach else None)
        steps.append(time.thread_time() - started)
        swaps += any(event.swapped for event in estimate.events)
        if number % BLOCK == 0:
            between()
    return np.array(steps) * 1e6, swaps


def beside_river(joints: int, seconds: float, teach: bool) -> tuple[Array, int, float]:
    """Also the mean of river's step at 7 features, taken in turns with ours."""
    rival, rival_us = GaussianNB(), []
    rows = [
        dict(enumerate(x)) for x in np.random.default_rng(0).normal(size=(BLOCK // 5, 7)).tolist()
    ]

    def river_block() -> None:
        started = time.thread_time()
        for number, x in enumerate(rows):
            rival.predict_proba_one(x)
            rival.learn_one(x, number % 3)
        rival_us.append((time.thread_time() - started) / len(rows) * 1e6)

    return *timed(joints, seconds, teach, river_block), float(np.mean(rival_us))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600.0, help="of samples at 100 Hz")
    seconds = parser.parse_args().seconds
    rows, targets = [], {}
    for joints, teach in ((7, False), (7, True), (14, False), (30, False), (70, False)):
        steps, swaps, river_us = beside_river(joints, seconds, teach)
        name, ratio = f"{joints} joints{', taught' * teach}", steps.mean() / river_us
        again, _ = timed(joints, seconds, teach, lambda: None)
        twice = np.minimum(steps, again).max()
        figures = river_us, steps.mean(), np.percentile(steps, 99.9), steps.max(), twice
        rows.append((name, *(f"{us:.0f}" for us in figures), f"{ratio:.2f}", str(swaps)))
        if joints == 7:
            targets[f"{name}: mean {ratio:.2f}x river's; target at most 2"] = ratio <= 2
        if limit_us := {7: BUDGET_US // 5, 30: BUDGET_US}.get(joints):
            text = f"{name}: slowest {steps.max():.0f} us; target at most {limit_us}"
            targets[text] = steps.max() <= limit_us
    header = ("", "river, us", "Mean", "99.9%", "Slowest", "Twice", "Mean / river", "Swaps")
    print(Table(header, rows), end="\n\n")
    return judge(targets)


if __name__ == "__main__":
    sys.exit(main())
