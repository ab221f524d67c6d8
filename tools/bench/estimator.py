"""Thread CPU time of the default `StateEstimator.update`, beside river's bare naive Bayes step.

    python -m tools.bench.estimator [--seconds S]

The estimator starts cold and learns throughout. The arm is pushed, and picks up a payload two
thirds of the way through, so refits and a model swap are among the steps.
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
from tools.analytic_arm import Array, stretch

BLOCK, WARM_UP = 500, 6000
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


def beside_river(seconds: float, teach: bool) -> bool:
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

    steps, swaps = timed(7, seconds, teach, river_block)
    ratio, early = steps.mean() / np.mean(rival_us), steps[:WARM_UP].mean() / np.mean(rival_us)
    print(
        f"7 joints, {'taught every sample' if teach else 'no labels'}: mean {steps.mean():.0f} us, "
        f"{ratio:.2f} x river's {np.mean(rival_us):.0f} us (target 2; first minute {early:.2f}); "
        f"99.9% {np.percentile(steps, 99.9):.0f} us, slowest {steps.max():.0f} us "
        f"(target {BUDGET_US // 5}); {swaps} swaps",
        flush=True,
    )
    return bool(ratio <= 2 and steps.max() <= BUDGET_US / 5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600.0, help="of samples at 100 Hz")
    seconds = parser.parse_args().seconds
    met = [beside_river(seconds, teach) for teach in (False, True)]
    for joints in (7, 14, 30, 70):
        steps, _ = timed(joints, seconds / 2, False, lambda: None)
        print(
            f"{joints} joints: mean {steps.mean():.0f} us, slowest {steps.max():.0f} us", flush=True
        )
        met.append(joints > 30 or steps.max() <= BUDGET_US)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
