"""The node over real DDS, beside an rclpy node that only relays.

    python -m tools.bench.node [--only throughput|latency|start] [--seconds S]

The input is the simulated six-joint arm, pushed now and then. Run it on an idle Linux machine.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import importlib.util
import statistics
import sys
import tempfile
from itertools import chain, count, islice

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.parameters import SCHEMA
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.ros.session import ros_session
from tools.isolation import isolate_ros
from tools.simulation import run_scenario

WARM_UP_S = 120
RELAY = (sys.executable, "-m", "tools.bench._relay", "--ros-args")
EVERY_OUTPUT = ("label", "probabilities", "clear_to_move", "state")


def node_command(model):
    # With no stale timer in the way, each output answers one input.
    settings = ("-p", f"model_path:={model}", "-p", "stale_after_s:=30", "--log-level", "error")
    return (sys.executable, "-m", "dense_armor_ros", "node", "--ros-args", *settings)


def simulate(rate_hz, seconds):
    """Labelled samples to warm a model up on, and those that follow them."""
    runs = (
        run_scenario("pushes", seed, rate_hz=rate_hz, warm_up_s=WARM_UP_S if seed == 1 else 1)
        for seed in count(1)
    )
    stream = chain.from_iterable(runs)
    return list(islice(stream, WARM_UP_S * rate_hz)), list(islice(stream, int(seconds * rate_hz)))


def warm_model(path, samples, parameters=None):
    estimator = StateEstimator(parameters)
    for sample, _ in samples:
        estimator.update(sample)
    estimator.save(path)
    return path


def throughput(rig, folder, seconds):
    """1 kHz. Targets: 99.9% answered, at no more than twice the relay's CPU."""
    warm_up, samples = simulate(1000, seconds)
    node = (*node_command(warm_model(f"{folder}/1khz.npz", warm_up)), "-p", "save.automatic:=false")
    rows, relay_cpu_s = [], None
    for name, command, topics in (
        ("relay", RELAY, ["label"]),
        ("node, ~/label heard", node, ["label"]),
        ("node, every output heard", node, EVERY_OUTPUT),
    ):
        with rig(command, topics) as cell:
            result = cell.play(samples, 1000)
        relay_cpu_s = relay_cpu_s or result.cpu_s
        rows.append(
            (
                name,
                f"{len(result.latencies_ms) / len(samples):.3%}",
                f"{1e6 * result.cpu_s / len(samples):.0f}",
                f"{result.cpu_s / relay_cpu_s:.2f}",
                f"{result.peak_mb:.0f}",
            )
        )
    return Table(("", "Answered", "CPU us / sample", "x relay", "Peak MB"), rows)


def latency(rig, folder, seconds):
    """100 Hz, to the last output, while taught, and tuned and saved each second. Target: 10 ms."""
    warm_up, samples = simulate(100, seconds)
    runs = [("relay", RELAY, ["label"])]
    for kind in SCHEMA["classifier.type"].choices:
        model = warm_model(f"{folder}/{kind}.npz", warm_up, {"classifier.type": kind})
        runs.append((kind, node_command(model), EVERY_OUTPUT))
    rows = []
    for name, command, topics in runs:
        with rig(command, topics) as cell:
            result = cell.play(samples, 100, busy=command is not RELAY)
        figures = np.percentile(result.latencies_ms, [50, 99, 99.9, 100])
        lost = len(samples) - len(result.latencies_ms)
        rows.append((name, *(f"{ms:.2f}" for ms in figures), str(lost), str(result.requests)))
    return Table(("", "Median ms", "p99", "p99.9", "Longest", "Lost", "Saves and sets"), rows)


def start(rig, folder, _):
    """From starting the process to its first answer, median of 5. Target: twice the relay's."""
    warm_up, samples = simulate(100, 30)
    node = (
        *node_command(warm_model(f"{folder}/start.npz", warm_up)),
        "-p",
        "save.automatic:=false",
    )
    times = {RELAY: [], node: []}
    for _ in range(5):
        for command, taken in times.items():
            with rig(command, ["label"]) as cell:
                taken.append(cell.seconds_to_first_answer(samples))
    relay_s, node_s = map(statistics.median, times.values())
    rows = [
        ("relay", f"{relay_s:.2f}", "1.00"),
        ("node", f"{node_s:.2f}", f"{node_s / relay_s:.2f}"),
    ]
    return Table(("", "Seconds", "x relay"), rows)


def main():
    benchmarks = {one.__name__: one for one in (throughput, latency, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=benchmarks)
    parser.add_argument("--seconds", type=float, default=60.0, help="of each run (default: 60)")
    args = parser.parse_args()
    if not all(map(importlib.util.find_spec, ("rclpy", "dense_armor_ros.msg"))):
        print("Skipping the node's benchmarks: ROS 2 is not installed.")
        return
    isolate_ros()
    with ros_session([]) as session, tempfile.TemporaryDirectory() as folder:
        from ._cell import Cell

        for name in [args.only] if args.only else benchmarks:
            table = benchmarks[name](lambda *what: Cell(session, *what), folder, args.seconds)
            print(f"{benchmarks[name].__doc__}\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
