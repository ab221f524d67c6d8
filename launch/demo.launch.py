"""Trains on the shipped recording of a simulated arm, then replays its test part into the node."""

import shutil
import tempfile
from pathlib import Path

from launch.actions import ExecuteProcess, IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnShutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource

from dense_armor_ros.demo_data import LABEL_TOPIC, TEST, TRAIN
from launch import LaunchDescription

REPLAY = str(Path(__file__).with_name("replay.launch.py"))


def generate_launch_description():
    folder = tempfile.mkdtemp(prefix="dense_armor_ros_demo_")
    model = f"{folder}/model.npz"
    # In a namespace, so that nothing mistakes the demo's outputs for a real robot's.
    arguments = {"bag": str(TEST), "model": model, "label_topic": LABEL_TOPIC, "namespace": "demo"}
    replay = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(REPLAY), launch_arguments=arguments.items()
    )
    options = ["--label-topic", LABEL_TOPIC, "--no-forecast"]
    train = ExecuteProcess(
        cmd=["dense-armor-ros", "train", str(TRAIN), "-o", model, *options],
        output="screen",
        on_exit=lambda event, _: [replay] if event.returncode == 0 else None,
    )
    tidy = OnShutdown(on_shutdown=lambda *_: shutil.rmtree(folder, ignore_errors=True))
    return LaunchDescription([RegisterEventHandler(tidy), train])
