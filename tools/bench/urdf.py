"""A trained `update` with a URDF: thread CPU time beside river's naive Bayes step, and memory.

    python -m tools.bench.urdf [--seconds S]

The arm has seven joints and sways at random. Each model is trained on ten minutes, and goes on
learning while it is timed. The memory is that of a node that answers the same samples at 100 Hz.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pinocchio

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.offline.training import train
from dense_armor_ros.ros.session import ros_session
from tools.isolation import isolate_ros
from tools.simulation import Run

from ._steps import BUDGET_US, beside_river
from ._targets import judge
from .node import EVERY_OUTPUT, node_command

JOINTS = tuple(f"joint_{number}" for number in range(7))
TRAINING_S, NODE_S, RATE_HZ = 600, 20, 100


def description() -> str:
    parts = ['<robot name="seven"><link name="link_0"/>']
    for number, joint in enumerate(JOINTS):
        parts.append(
            f'<link name="link_{number + 1}"><inertial><origin xyz="0.01 0.03 0.1"/>'
            f'<mass value="{5 - 0.6 * number:.1f}"/><inertia ixx="0.02" ixy="0" ixz="0" '
            f'iyy="0.02" iyz="0" izz="0.01"/></inertial></link>'
            f'<joint name="{joint}" type="revolute"><parent link="link_{number}"/>'
            f'<child link="link_{number + 1}"/><origin xyz="0 0 0.2"/>'
            f'<axis xyz="0 {number % 2} {1 - number % 2}"/>'
            '<limit lower="-3" upper="3" effort="100" velocity="3"/></joint>'
        )
    return "".join([*parts, "</robot>"])


def sway(seconds: float, seed: int) -> Run:
    """Untouched, with the efforts in N m."""
    random, model = np.random.default_rng(seed), pinocchio.buildModelFromXML(description())
    times, data = np.arange(0.0, seconds, 1 / RATE_HZ), model.createData()
    rates, phases = random.uniform(0.3, 1.5, (3, 1, 7)), random.uniform(0.0, 6.3, (3, 1, 7))
    angles = rates * times[:, None] + phases
    waves = np.sin(angles), rates * np.cos(angles), -(rates**2) * np.sin(angles)
    position, velocity, acceleration = 0.4 * np.sum(waves, axis=1)
    states = zip(position, velocity, acceleration, strict=True)
    effort = np.array([pinocchio.rnea(model, data, *state).copy() for state in states])
    effort += 2.0 * velocity + np.tanh(velocity / 0.01) + random.normal(0.0, 0.1, effort.shape)
    labels, payloads = ["free"] * len(times), [None] * len(times)
    return Run(JOINTS, times, position, velocity, effort, labels, payloads, [])


def node_peak_mb(model: Path, run: Run) -> float:
    isolate_ros()
    command = (*node_command(model), "-p", "save.automatic:=false")
    with ros_session([]) as session:
        from ._cell import Cell

        with Cell(session, command, EVERY_OUTPUT) as cell:
            return cell.play(list(run)[: NODE_S * RATE_HZ], RATE_HZ).peak_mb


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300.0, help="of samples that are timed")
    free = sway(parser.parse_args().seconds, seed=1)
    pushed = replace(free, effort=free.effort + 15.0 * (free.time[:, None] % 10 > 9))
    cases = {
        "untouched": (free, {}),
        "with payload.max_kg": (free, {"payload.max_kg": 3.0}),
        "pushed a tenth of the time": (pushed, {}),
    }
    rows, targets = [], {}
    with tempfile.TemporaryDirectory() as folder:
        urdf, model = Path(folder, "seven.urdf"), Path(folder, "model.npz")
        urdf.write_text(description())
        trained = train([sway(TRAINING_S, seed=0)], {"urdf.path": str(urdf)}, use_labels=False)
        trained.save(model)
        targets["the URDF is in use"] = trained.urdf.extrapolates
        for name, (run, parameters) in cases.items():
            steps, river_us = beside_river(StateEstimator.load(model, parameters), run)
            ratio, slow_us = steps.mean() / river_us, np.percentile(steps, 99.9)
            figures = river_us, steps.mean(), slow_us, steps.max()
            rows.append((name, *(f"{us:.0f}" for us in figures), f"{ratio:.2f}"))
            if name == "untouched":
                targets[f"{name}: mean {ratio:.2f}x river's; target at most 0.5"] = ratio <= 0.5
            text = f"{name}: slowest {steps.max():.0f} us; target at most {BUDGET_US}"
            targets[text] = steps.max() <= BUDGET_US
        peak_mb = node_peak_mb(model, pushed)
    targets[f"the node: {peak_mb:.0f} MB; target at most 250"] = peak_mb <= 250
    print(Table(("", "river, us", "Mean", "99.9%", "Slowest", "Mean / river"), rows), end="\n\n")
    return judge(targets)


if __name__ == "__main__":
    sys.exit(main())
