"""Simulate the two demo recordings and write them as ROS 2 bags."""

import argparse
import shutil
import tempfile
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path

import numpy as np
import yaml
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from dense_armor_ros import demo_data
from tools.simulation import Run
from tools.simulation.cell import NM_PER_AMPERE, Cell, Touch, simulate, urdf_text

PART_KG = "1.5"
START_NS = 1_700_000_000 * 10**9
REPEAT_SAMPLES = 100  # texts are repeated, so that a subscriber who joins late learns them too
JOINT_STATE, STRING = "sensor_msgs/msg/JointState", "std_msgs/msg/String"
STEPS = {"position": 2.0**-15, "velocity": 2.0**-11, "effort": 2.0**-8}
"""Finer than the noise, and powers of two, because they compress well."""
NEWTONS = {"push": (40.0, 80.0), "impact": (100.0, 200.0)}

# Each bag's length, its untouched start, and the least and most time between touches, in seconds.
PARTS = {demo_data.TRAIN: (270.0, 30.0, (5.0, 12.0)), demo_data.TEST: (48.0, 2.0, (4.0, 7.0))}


def simulate_part(
    seed: int, seconds: float, untouched_s: float, apart_s: tuple[float, float]
) -> Run:
    """The cell with one kind of part, and pushes and impacts in turn, whatever the arm is doing."""
    rng, touches, time = np.random.default_rng(seed), [], untouched_s
    for link, kind in cycle(product(("tool", "forearm"), NEWTONS)):
        time += rng.uniform(*apart_s)
        if time > seconds - 3.0:
            break
        touches.append(Touch(kind, rng.uniform(*NEWTONS[kind]), time, link))
    run = simulate(Cell(seed, seconds / 60, masses=PART_KG, touches=touches))
    rounded = {name: np.round(getattr(run, name) / step) * step for name, step in STEPS.items()}
    return replace(run, **rounded)


def write_bag(run: Run, path: Path) -> None:
    """Write an MCAP bag with compressed chunks, which readers open without unpacking it first."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    types = store.types
    writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        joints = writer.add_connection(demo_data.JOINT_TOPIC, JOINT_STATE, typestore=store)
        texts = [
            (writer.add_connection(topic, STRING, typestore=store), values)
            for topic, values in (
                (demo_data.LABEL_TOPIC, run.labels),
                (demo_data.PAYLOAD_TOPIC, [name or "" for name in run.payloads]),
            )
        ]
        for row, time in enumerate(run.time.tolist()):
            stamp_ns = START_NS + round(time * 1e9)
            for connection, values in texts:
                if row % REPEAT_SAMPLES == 0 or values[row] != values[row - 1]:
                    # Just ahead of its sample, as readers may order equal times either way.
                    text = store.serialize_cdr(types[STRING](values[row]), STRING)
                    writer.write(connection, stamp_ns - 1000, text)
            stamp = types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
            header = types["std_msgs/msg/Header"](stamp, "")
            message = types[JOINT_STATE](
                header, list(run.joints), run.position[row], run.velocity[row], run.effort[row]
            )
            writer.write(joints, stamp_ns, store.serialize_cdr(message, JOINT_STATE))


def write_description() -> None:
    demo_data.URDF.write_text(urdf_text(gripper=False), encoding="utf-8")
    gains = [float(gain) for gain in NM_PER_AMPERE]
    urdf = {"effort_gains": gains, "tool_link": "flange", "tool_offset": [0.0, 0.15, 0.0]}
    text = yaml.safe_dump({"/**": {"ros__parameters": {"urdf": urdf}}}, default_flow_style=None)
    demo_data.URDF_PARAMETERS.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.make_demo_bag", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the shipped bags use 0")
    args = parser.parse_args()
    write_description()
    for index, (path, part) in enumerate(PARTS.items()):
        run = simulate_part(len(PARTS) * args.seed + index, *part)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            write_bag(run, Path(scratch, path.name))
            if path.exists():
                shutil.rmtree(path)
            Path(scratch, path.name).rename(path)
        size = sum(file.stat().st_size for file in path.iterdir())
        touches = sum(event.kind in NEWTONS for event in run.events)
        print(f"{path}: {len(run)} samples, {touches} touches, {size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
