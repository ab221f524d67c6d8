"""Plays a recording into the node, shows what it answers, and stops. The model is not changed."""

from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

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
            OpaqueFunction(function=require_model),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(NODE),
                launch_arguments={"topic": TOPIC, "save": "false"}.items(),
            ),
            OpaqueFunction(function=player),
        ]
    )


def require_model(context):
    # The node would start cold, and its score be taken for the model's.
    model = context.launch_configurations.get("model")
    if model and not Path(model).expanduser().is_file():
        raise RuntimeError(f"model {model} does not exist")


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
