"""From publishing the sample that alarms to the arrival of the guard's cancel request.

    python -m tools.bench.guard [--strikes N]

The estimator and the guard are processes of their own, over real DDS. The input is the simulated
cell at 100 Hz, struck twice a second, and incidents are kept. Run it on an idle Linux machine.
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
STRIKE_EVERY_S = 0.53


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strikes", type=int, default=200, help="(default: %(default)s)")
    args = parser.parse_args()
    if not all(map(importlib.util.find_spec, ("rclpy", "dense_armor_ros.msg"))):
        print("Skipping the guard's benchmark: ROS 2 is not installed.")
        return 0
    isolate_ros()
    times = LEAD_IN_S + STRIKE_EVERY_S * np.arange(args.strikes)
    strikes = [Touch("impact", 200.0, at) for at in times.tolist()]
    run = simulate(Cell(seed=2, minutes=(times[-1] + 1) / 60, masses="0", touches=strikes))
    with ros_session([]) as session, tempfile.TemporaryDirectory() as folder:
        from ._stopwatch import Stopwatch

        os.environ["ROS_LOG_DIR"] = folder
        train([simulate(Cell(seed=1, minutes=3, masses="0"))]).save(model := f"{folder}/model.npz")
        with Stopwatch(session, f"model_path:={model}", f"incidents.folder:={folder}") as stopwatch:
            stops = stopwatch.play([sample for sample, _ in run], 100)
    if not stops:
        return judge({"no strike stopped the robot": False})
    sample, word, cancel = 1000 * np.array(stops).T
    parts = {
        "to the estimator's word": word - sample,
        "from there to the cancel": cancel - word,
        "in all": cancel - sample,
    }
    rows = [
        (name, *(f"{ms:.2f}" for ms in np.percentile(part, [50, 99, 100])))
        for name, part in parts.items()
    ]
    print(f"{__doc__.splitlines()[0]}\n{Table(('', 'Median ms', 'p99', 'Longest'), rows)}\n")
    p99 = np.percentile(parts["in all"], 99)
    return judge(
        {
            f"p99 {p99:.2f} ms; target at most 10": p99 <= 10,
            f"{len(stops)} stops timed; at least half of the {args.strikes} strikes": (
                len(stops) >= args.strikes / 2
            ),
        }
    )


if __name__ == "__main__":
    sys.exit(main())
