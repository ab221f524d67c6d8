"""The robot's program: down to a feeder and down to a pallet, over and over. No ROS."""

from collections.abc import Iterable, Iterator
from itertools import cycle, islice

import numpy as np

from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.offline.training import train
from tools.simulation.cell.arm import Kinematics
from tools.simulation.cell.program import ABOVE, FAST, SLOW, STATIONS

from .arm import RATE_HZ, Arm, Crate, Move, Trace

FEEDER, PALLET = STATIONS["A"]
DWELL_S = 0.3
REHEARSAL_S = 90

solve = Kinematics().solve
START = solve(FEEDER + ABOVE)
CYCLE = (
    Move(solve(FEEDER), *SLOW),
    Move(START, *SLOW, DWELL_S),
    Move(solve(PALLET + ABOVE), *FAST),
    Move(solve(PALLET), *SLOW),
    Move(solve(PALLET + ABOVE), *SLOW, DWELL_S),
    Move(START, *FAST),
)
TO_THE_PALLET = CYCLE[:4]
CRATE = Crate(PALLET[:3] + np.array([0.0, 0.0, 0.09]))
"""Left on the pallet, in the tool's way."""


def run(arm: Arm, moves: Iterable[Move]) -> Iterator[JointSample]:
    """The samples of these moves, as fast as they can be simulated."""
    for move in moves:
        arm.start(move)
        while arm.busy:
            yield arm.step()


def trained_model() -> StateEstimator:
    """From a recording of the untouched cycle, with no labels."""
    samples = islice(run(Arm(START, seed=1), cycle(CYCLE)), REHEARSAL_S * RATE_HZ)
    return train([[(sample, None) for sample in samples]])


def unguarded() -> Trace:
    """Nothing acts on this arm, so it needs neither ROS nor real time."""
    arm = Arm(START, CRATE)
    for _ in run(arm, TO_THE_PALLET):
        pass
    for _ in range(RATE_HZ):
        arm.step()
    return arm.trace
