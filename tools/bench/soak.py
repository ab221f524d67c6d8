"""A day of simulated work at 100 Hz from cold, without labels and with `payload.unnamed`.

A round of 20 minutes is repeated with fresh noise. It has pushes, impacts, clamps, drags, named
and unnamed payloads, corrupt samples, time jumps and servos going off. The first period is the
warm-up; the last must match the second. The exit status is 1 when it does not. Needs Linux.
"""

import argparse
import math
import os
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.offline.scoring import Scorer, summarise
from tools.simulation.soak_input import RATE_HZ, endless, simulate_round

from ._targets import judge

GROWTH_MB = 2.0
ACCURACY_LOSS = 0.01
DETECTION_LOSS = 0.01
# Without a floor, an estimator that never alarms would score equally well all day.
LEAST_ACCURACY = 0.75
FALSE_STOPS_AN_HOUR = 5.0

HEADER = "period  memory MB  balanced acc.     events  false alarms  no_data  CPU us/sample  state"


@dataclass(frozen=True)
class Period:
    """What one reporting period measured."""

    memory_mb: float
    balanced_accuracy: float
    events: int
    detected: int
    false_alarms: int
    no_data: int
    cpu_us: float
    """Per sample, making and scoring it included."""
    not_finite: list[str]

    def __str__(self) -> str:
        return (
            f"{self.memory_mb:9.1f}  {self.balanced_accuracy:13.4f}  "
            f"{self.detected:4}/{self.events:<4}  {self.false_alarms:12}  {self.no_data:7}  "
            f"{self.cpu_us:13.0f}  {', '.join(self.not_finite) or 'finite'}"
        )


def not_finite(state: object, path: str = "") -> Iterator[str]:
    """The places in a state tree that hold a NaN or an infinity."""
    if isinstance(state, dict | list | tuple):
        for key, value in state.items() if isinstance(state, dict) else enumerate(state):
            yield from not_finite(value, f"{path}/{key}")
    elif isinstance(state, float | np.floating | np.ndarray) and not np.isfinite(state).all():
        yield path


def resident_mb() -> float:
    pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def run_period(estimator: StateEstimator, samples: Iterable[tuple[JointSample, str]]) -> Period:
    scorer, started = Scorer(), time.process_time()
    for sample, truth in samples:
        estimate = estimator.update(sample)
        if not estimate.ignored:
            scorer.add(estimate.time, truth, estimate.label, estimate.status)
    score = summarise([scorer])
    return Period(
        resident_mb(),
        score["balanced_accuracy"] or 0.0,
        score["events"],
        score["events_detected"],
        score["false_alarms"],
        score["no_data_samples"],
        1e6 * (time.process_time() - started) / score["samples"],
        list(not_finite(estimator.snapshot())),
    )


def verdicts(periods: list[Period], hours: float) -> dict[str, bool]:
    """Each requirement, with its figures, and whether it holds."""
    second, last = periods[1], periods[-1]
    growth = max(period.memory_mb for period in periods[1:]) - second.memory_mb
    accuracy = max(second.balanced_accuracy - ACCURACY_LOSS, LEAST_ACCURACY)
    detected = math.ceil(second.detected - DETECTION_LOSS * second.events)
    # Counts vary with the noise: allow two standard deviations of a Poisson count.
    false_alarms = math.floor(second.false_alarms + 2 * math.sqrt(second.false_alarms + 1))
    rate = sum(period.false_alarms for period in periods) / hours
    return {
        f"{rate:.1f} false stops an hour, at most {FALSE_STOPS_AN_HOUR:g}": (
            rate <= FALSE_STOPS_AN_HOUR
        ),
        f"memory grew {growth:.1f} MB after the second period, at most {GROWTH_MB}": (
            growth <= GROWTH_MB
        ),
        "all state finite after every period": not any(period.not_finite for period in periods),
        f"last balanced accuracy {last.balanced_accuracy:.4f}, at least {accuracy:.4f}": (
            last.balanced_accuracy >= accuracy
        ),
        f"last events detected {last.detected}, at least {detected}": last.detected >= detected,
        f"last false alarms {last.false_alarms}, at most {false_alarms}": (
            last.false_alarms <= false_alarms
        ),
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.bench.soak", description=__doc__)
    parser.add_argument("--samples", type=int, default=8_640_000)
    parser.add_argument("--period", type=int, choices=(20, 40, 60), default=60, help="in minutes")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    length = args.period * 60 * RATE_HZ
    count, rest = divmod(args.samples, length)
    if count < 3 or rest:
        parser.error(f"--samples must be three or more whole periods of {length} samples")

    samples = endless(simulate_round(args.seed), args.seed)
    estimator = StateEstimator({"payload.unnamed": True})
    print(HEADER)
    periods = []
    for number in range(1, count + 1):
        periods.append(run_period(estimator, islice(samples, length)))
        print(f"{number:6}  {periods[-1]}", flush=True)
    return judge(verdicts(periods, count * args.period / 60))


if __name__ == "__main__":
    sys.exit(main())
