"""A cold start under the guard, without ROS and as fast as it can be simulated.

python -m tools.closed_loop.cold_start [--seconds S] [--seed N] [--slow-scale X] [--stand-s S]
"""

import argparse
from collections.abc import Iterator

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.parameters import GUARD_SCHEMA
from dense_armor_ros.ros.conditions import conditions_of
from dense_armor_ros.ros.guard.machine import STARTED, STOPPED, Guard, Order

from .arm import RATE_HZ, Arm
from .program import CYCLE, START

SHOWN_EVERY_S = 10


def cold_start(
    seconds: float, seed: int = 0, stand_s: float = 0.0, scalable: bool = True, **settings
) -> Iterator[Order]:
    """The guard's order at each sample. The arm is started once, and is never touched."""
    defaults = {name: one.default for name, one in GUARD_SCHEMA.items()}
    guard = Guard(defaults | settings, 0.0)
    guard.scalable = scalable
    estimator, arm = StateEstimator(), Arm(START, seed=seed)
    completed, cancelled = 0, True
    while arm.time < seconds:
        estimator.update(arm.step())
        guard.hear(conditions_of(estimator), arm.time)
        if arm.time >= stand_s and STARTED in guard.order.causes:
            guard.allow_warm_up(arm.time)
            guard.resume(arm.time)
        arm.scale = guard.order.scale if scalable else 1.0
        if guard.order.state == STOPPED:
            cancelled |= arm.busy
            arm.cancel()
        elif not arm.busy:
            completed, cancelled = completed + (not cancelled), False
            arm.start(CYCLE[completed % len(CYCLE)])
        yield guard.order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=240)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slow-scale", type=float, default=GUARD_SCHEMA["slow_scale"].default)
    parser.add_argument("--stand-s", type=float, default=0.0, help="before ~/resume is called")
    args = parser.parse_args()
    orders = list(cold_start(args.seconds, args.seed, args.stand_s, slow_scale=args.slow_scale))
    for start in range(0, args.seconds, SHOWN_EVERY_S):
        part = orders[start * RATE_HZ : (start + SHOWN_EVERY_S) * RATE_HZ]
        causes = dict.fromkeys(cause for order in part for cause in order.causes)
        scale = np.mean([order.scale for order in part])
        print(f"{start:4d} s  mean scale {scale:.2f}  {', '.join(causes)}")
    print(f"{orders[-1].triggers} stops")


if __name__ == "__main__":
    main()
