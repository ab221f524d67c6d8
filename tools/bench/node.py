"""The node over real DDS, beside an rclpy node that only relays.

    python -m tools.bench.node [--only throughput|latency|start] [--seconds S]

The input is the simulated six-joint arm, pushed now and then. Run it on an idle Linux machine.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import importlib.util
import inspect
import sys
import tempfile
from functools import partial
from itertools import chain, count, islice

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.parameters import SCHEMA
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.ros.session import ros_session
from tools.isolation import isolate_ros
from tools.simulation import run_scenario

from ._targets import judge

WARM_UP_S = 120
RELAY = (sys.executable, "-m", "tools.bench._relay", "--ros-args")
FULL_RELAY = (*RELAY[:-1], "--every-output", "--ros-args")
STARTS = 9
EVERY_OUTPUT = ("label", "status", "probabilities", "clear_to_move", "state")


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
    """1 kHz. Each run of the node is between two of a relay that sends the same outputs."""
    warm_up, samples = simulate(1000, seconds)
    node = (*node_command(warm_model(f"{folder}/1khz.npz", warm_up)), "-p", "save.automatic:=false")
    rows, targets = [], {}
    for heard, relay, topics in (
        ("~/label", RELAY, ["label"]),
        ("every output", FULL_RELAY, EVERY_OUTPUT),
    ):
        results = []
        for name, command in (("relay", relay), ("node", node), ("relay", relay)):
            with rig(command, topics) as cell:
                results.append(result := cell.play(samples, 1000))
            answered, cpu_us = len(result.latencies_ms), 1e6 * result.cpu_s
            figures = f"{answered / len(samples):.3%}", f"{cpu_us / len(samples):.0f}"
            rows.append((f"{name}, {heard}", *figures, f"{result.peak_mb:.0f}"))
        before, ours, after = results
        share = len(ours.latencies_ms) / len(samples)
        ratio = 2 * ours.cpu_s / (before.cpu_s + after.cpu_s)
        load = ours.cpu_s / seconds
        targets |= {
            f"{heard}: {share:.3%} answered; target at least 99.9%": share >= 0.999,
            f"{heard}: {ratio:.2f}x the relay's CPU; target at most 2": ratio <= 2,
            f"{heard}: {load:.0%} of a core; target at most 50%": load <= 0.5,
            f"{heard}: {ours.peak_mb:.0f} MB; target at most 150": ours.peak_mb <= 150,
        }
    return Table(("Heard", "Answered", "CPU us / sample", "Peak MB"), rows), targets


def latency(rig, folder, seconds):
    """100 Hz, to the last output, while taught, and tuned and saved each second."""
    warm_up, samples = simulate(100, seconds)
    runs = [("relay", RELAY, ["label"])]
    for kind in SCHEMA["classifier.type"].choices:
        model = warm_model(f"{folder}/{kind}.npz", warm_up, {"classifier.type": kind})
        runs.append((kind, node_command(model), EVERY_OUTPUT))
    rows, targets = [], {}
    for name, command, topics in runs:
        with rig(command, topics) as cell:
            result = cell.play(samples, 100, busy=command is not RELAY)
        figures = np.percentile(result.latencies_ms, [50, 99, 99.9, 100])
        lost = len(samples) - len(result.latencies_ms)
        rows.append((name, *(f"{ms:.2f}" for ms in figures), str(lost), str(result.requests)))
        if command is not RELAY:
            targets[f"{name}: p99.9 {figures[2]:.2f} ms; target under 10"] = figures[2] < 10
    header = ("", "Median ms", "p99", "p99.9", "Longest", "Lost", "Saves and sets")
    return Table(header, rows), targets


def start(rig, folder, _):
    """From starting the process to its first answer.

    DDS discovery holds up many starts of either for seconds, so the fastest are compared.
    """
    warm_up, samples = simulate(100, 30)
    node = (
        *node_command(warm_model(f"{folder}/start.npz", warm_up)),
        "-p",
        "save.automatic:=false",
    )
    times = {RELAY: [], node: []}
    for _ in range(STARTS):
        for command, taken in times.items():
            with rig(command, ["label"]) as cell:
                taken.append(cell.seconds_to_first_answer(samples))
    rows = [
        (name, *(f"{s:.2f}" for s in np.percentile(taken, [0, 50, 100])))
        for name, taken in zip(("relay", "node"), times.values(), strict=True)
    ]
    ratio = min(times[node]) / min(times[RELAY])
    targets = {f"{ratio:.2f}x the relay's; target at most 2": ratio <= 2}
    return Table((f"{STARTS} starts, s", "Fastest", "Median", "Slowest"), rows), targets


def main():
    benchmarks = {one.__name__: one for one in (throughput, latency, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=benchmarks)
    parser.add_argument("--seconds", type=float, default=60.0, help="of each run (default: 60)")
    args = parser.parse_args()
    if not all(map(importlib.util.find_spec, ("rclpy", "dense_armor_ros.msg"))):
        print("Skipping the node's benchmarks: ROS 2 is not installed.")
        return 0
    isolate_ros()
    status = 0
    with ros_session([]) as session, tempfile.TemporaryDirectory() as folder:
        from ._cell import Cell

        for name in [args.only] if args.only else benchmarks:
            table, targets = benchmarks[name](partial(Cell, session), folder, args.seconds)
            print(f"{inspect.getdoc(benchmarks[name])}\n{table}\n")
            status |= judge(targets)
    return status


if __name__ == "__main__":
    sys.exit(main())
