"""`make demo`: teaches two outcomes of a grasp, plays the shipped recording into the live node,
then has the guard stop an arm and back it out."""

import importlib.util
import subprocess
import sys
import tempfile

from dense_armor_ros.demo_data import LABEL_TOPIC, TEST, TRAIN, URDF, URDF_PARAMETERS
from tools.isolation import isolate_ros

COMMAND = (sys.executable, "-m", "dense_armor_ros")
LABELS = ("--label-topic", LABEL_TOPIC)
DESCRIBED = ("--urdf", URDF, "--params", URDF_PARAMETERS)


def play_into_node(model):
    isolate_ros()
    settings = ("-p", f"model_path:={model}", "-p", "save.automatic:=false")
    with subprocess.Popen(
        [*COMMAND, "node", "--ros-args", *settings, "--log-level", "error"]
    ) as node:
        try:
            status = subprocess.call([*COMMAND, "play", TEST, *LABELS, "--watch", "--rate", "1.5"])
        finally:
            node.terminate()
    return status or node.returncode


def main():
    with tempfile.TemporaryDirectory() as folder:
        model = f"{folder}/model.npz"
        print("Training on a simulated arm that is pushed and struck. Its labels are simulated.")
        if status := subprocess.call([*COMMAND, "train", TRAIN, *LABELS, *DESCRIBED, "-o", model]):
            return status
        print()
        if status := subprocess.call([sys.executable, "-m", "tools.demo_map", model]):
            return status
        print()
        if status := subprocess.call([sys.executable, "-m", "tools.teaching.demo"]):
            return status
        if not all(map(importlib.util.find_spec, ("rclpy", "dense_armor_ros.msg"))):
            print("\nROS 2 is not available here, so the test part is replayed offline.\n")
            return subprocess.call([*COMMAND, "evaluate", TEST, *LABELS, "--model", model])
        print("\nPlaying the test part into the live node over DDS, at 1.5 times real time.\n")
        if status := play_into_node(model):
            return status
    print()
    return subprocess.call([sys.executable, "-m", "tools.closed_loop"])


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
