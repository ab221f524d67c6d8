"""From publishing the sample that alarms to the arrival of the guard's cancel request.

    python -m tools.bench.guard [--stops N]

The estimator and the guard are processes of their own, over real DDS. The input is the simulated
cell at 100 Hz, struck every second. Run it on an idle Linux machine.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import importlib.util
import sys
import tempfile

import numpy as np

from dense_armor_ros.offline.tables import Table
from dense_armor_ros.offline.training import train
from dense_armor_ros.ros.session import ros_session
from tools.isolation import isolate_ros
from tools.simulation.cell import Cell, Touch, simulate

from ._targets import judge

LEAD_IN_S = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stops", type=int, default=300, help="strikes (default: %(default)s)")
    args = parser.parse_args()
    if not all(map(importlib.util.find_spec, ("rclpy", "dense_armor_ros.msg"))):
        print("Skipping the guard's benchmark: ROS 2 is not installed.")
        return 0
    isolate_ros()
    strikes = [Touch("impact", 200.0, float(LEAD_IN_S + second)) for second in range(args.stops)]
    minutes = (LEAD_IN_S + args.stops + 2) / 60
    run = simulate(Cell(seed=2, minutes=minutes, masses="0", touches=strikes))
    with ros_session([]) as session, tempfile.TemporaryDirectory() as folder:
        from ._stopwatch import Stopwatch

        train([simulate(Cell(seed=1, minutes=3, masses="0"))]).save(model := f"{folder}/model.npz")
        with Stopwatch(session, model) as stopwatch:
            latencies_ms = stopwatch.play([sample for sample, _ in run], 100)
    if not latencies_ms:
        return judge({"no strike stopped the robot": False})
    figures = np.percentile(latencies_ms, [50, 99, 100])
    row = (str(len(latencies_ms)), *(f"{ms:.2f}" for ms in figures))
    print(f"{__doc__.splitlines()[0]}\n{Table(('Stops', 'Median ms', 'p99', 'Longest'), [row])}\n")
    return judge(
        {
            f"p99 {figures[1]:.2f} ms; target at most 10": figures[1] <= 10,
            f"{len(latencies_ms)} stops timed; at least half of the {args.stops} strikes": (
                len(latencies_ms) >= args.stops / 2
            ),
        }
    )


if __name__ == "__main__":
    sys.exit(main())
