"""Simulate the two demo recordings and write them as ROS 2 bags."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from dense_armor_ros import demo_data
from tools.simulation import JOINTS, Run
from tools.simulation.driver import add_noise, record
from tools.simulation.motion import Program
from tools.simulation.scenarios import grip, work_with
from tools.simulation.script import Script, scatter

PAYLOAD = (1.5, "part")
EMPTY = (0.0, "")
START_NS = 1_700_000_000 * 10**9
REPEAT_SAMPLES = 100  # texts are repeated, so that a subscriber who joins late learns them too
JOINT_STATE, STRING = "sensor_msgs/msg/JointState", "std_msgs/msg/String"


def training_part(script: Script) -> None:
    """Four and a half minutes, in which the payload is picked up and put down twice."""
    kinds = ("push", "impact")
    script.program.work(30.0)
    work_with(script, kinds, 110.0)
    for held, seconds in ((PAYLOAD, 45.0), (EMPTY, 20.0), (PAYLOAD, 45.0), (EMPTY, 18.0)):
        grip(script, *held)
        work_with(script, kinds, seconds)


def testing_part(script: Script) -> None:
    """48 s to be watched live, with the payload picked up half-way."""
    program = script.program
    program.work(24.0)
    grip(script, *PAYLOAD)
    program.work(23.5)
    for start, end in ((1.0, 24.0), (24.5, 48.0)):
        script.touches.extend(scatter(program.rng, ("push", "impact"), start, end, (2.0, 4.0)))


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
                header, list(JOINTS), run.position[row], run.velocity[row], run.effort[row]
            )
            writer.write(joints, stamp_ns, store.serialize_cdr(message, JOINT_STATE))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.make_demo_bag", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the shipped bags use 0")
    args = parser.parse_args()
    parts = ((demo_data.TRAIN, training_part), (demo_data.TEST, testing_part))
    for index, (path, part) in enumerate(parts):
        rng = np.random.default_rng([args.seed, index])
        script = Script(Program(rng))
        part(script)
        run = add_noise(record(script), rng)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            write_bag(run, Path(scratch, path.name))
            if path.exists():
                shutil.rmtree(path)
            Path(scratch, path.name).rename(path)
        size = sum(file.stat().st_size for file in path.iterdir())
        print(f"{path}: {len(run)} samples, {len(script.touches)} touches, {size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
