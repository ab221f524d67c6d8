"""`make demo`: teaches two outcomes of a grasp, plays the shipped recording into the live node,
maps what the arm can feel, and then has the guard stop an arm and back it out."""

import importlib.util
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from dense_armor_ros.demo_data import LABEL_TOPIC, TEST, TRAIN, URDF, URDF_PARAMETERS
from tools.isolation import isolate_ros

COMMAND = (sys.executable, "-m", "dense_armor_ros")
LABELS = ("--label-topic", LABEL_TOPIC)
DESCRIBED = ("--urdf", URDF, "--params", URDF_PARAMETERS)
RATE = "3"


def play_into_node(model):
    print(f"\nPlaying the test part into the live node over DDS, at {RATE} times real time.\n")
    isolate_ros()
    settings = ("-p", f"model_path:={model}", "-p", "save.automatic:=false")
    with subprocess.Popen(
        [*COMMAND, "node", "--ros-args", *settings, "--log-level", "error"]
    ) as node:
        try:
            status = subprocess.call([*COMMAND, "play", TEST, *LABELS, "--watch", "--rate", RATE])
        finally:
            node.terminate()
    return status or node.returncode


def in_background(pool, module, *arguments):
    """Start a step that needs no real time. Calling the result waits for it and shows it."""
    command = ["nice", sys.executable, "-m", module, *arguments]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    step = pool.submit(subprocess.run, command, **output)

    def show():
        print(f"\n{step.result().stdout}", end="")
        return step.result().returncode

    return show


def train(model):
    print("Training on a simulated arm that is pushed and struck. Its labels are simulated.")
    options = (*LABELS, *DESCRIBED, "--no-forecast")
    return subprocess.call([*COMMAND, "train", TRAIN, *options, "-o", model])


def replay_offline(model):
    print("\nROS 2 is not available here, so the test part is replayed offline.\n")
    return subprocess.call([*COMMAND, "evaluate", TEST, *LABELS, "--model", model])


def main():
    live = all(map(importlib.util.find_spec, ("rclpy", "dense_armor_ros.msg")))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        model = f"{folder}/model.npz"
        show_teaching = in_background(pool, "tools.teaching.demo")
        if status := train(model) or show_teaching():
            return status
        show_map = in_background(pool, "tools.demo_map", model)
        if status := (play_into_node if live else replay_offline)(model) or show_map():
            return status
    print()
    return subprocess.call([sys.executable, "-m", "tools.closed_loop"]) if live else 0


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
