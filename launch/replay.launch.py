"""Plays a recording into the node, shows what it answers, and stops. The model is not changed."""

import shutil
import tempfile
from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from dense_armor_ros.estimator import InputError
from dense_armor_ros.estimator.parameters.files import read_parameter_file
from launch import LaunchDescription

NODE = str(Path(__file__).with_name("state_estimator.launch.py"))
# Not joint_states, where a recording would mix with a real robot's messages.
TOPIC = "replayed_joint_states"
PLAY_OPTIONS = {
    "rate": ("--rate", "Speed, as a multiple of real time."),
    "bag_topic": ("--topic", "The JointState topic to read, when the bag has several."),
    "label_topic": ("--label-topic", "A topic of true labels in the bag, to score against."),
    "labels": ("--labels", "A CSV of start,end,label, to score against."),
}


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A bag or a CSV file."),
            *(
                DeclareLaunchArgument(name, default_value="", description=description)
                for name, (_, description) in PLAY_OPTIONS.items()
            ),
            OpaqueFunction(function=node),
            OpaqueFunction(function=player),
        ]
    )


def node(context):
    given = context.launch_configurations
    model = model_file(given)
    folder = tempfile.mkdtemp(prefix="dense_armor_ros_replay_")
    tidy = OnShutdown(on_shutdown=lambda *_: shutil.rmtree(folder, ignore_errors=True))
    arguments = {
        # A copy, so that not even ~/save can write the model.
        "model": shutil.copy(model, folder) if model else "",
        "topic": TOPIC,
        "use_sim_time": given.get("use_sim_time") or "false",
        "save": "false",
        "guard": "false",
    }
    return [
        RegisterEventHandler(tidy),
        IncludeLaunchDescription(
            PythonLaunchDescriptionSource(NODE), launch_arguments=arguments.items()
        ),
    ]


def model_file(given):
    model = given.get("model")
    if not model and given.get("params_file"):
        model = model_named_in(given["params_file"])
    # The node would start cold, and its score be taken for the model's.
    if model and not Path(model).expanduser().is_file():
        raise RuntimeError(f"model {model} does not exist")
    return model and Path(model).expanduser()


def model_named_in(params_file):
    try:
        return read_parameter_file(params_file).get("model_path")
    except InputError:
        return None  # The node is more lenient, and names what is wrong with the file.


def player(context):
    given = context.launch_configurations
    options = [f"{flag}={given[name]}" for name, (flag, _) in PLAY_OPTIONS.items() if given[name]]
    if given["use_sim_time"].lower() == "true":
        options.append("--clock")
    return [
        Node(
            executable="dense-armor-ros",
            arguments=["play", given["bag"], "--watch", *options],
            name="player",
            namespace=given["namespace"] or None,
            remappings=[("joint_states", TOPIC)],
            output="screen",
            on_exit=Shutdown(),
        )
    ]
