"""The state_estimator node. Launch it once per arm, each in its own namespace."""

import os
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

PRESETS = Path(__file__).parents[1] / "config" / "presets"


def generate_launch_description():
    presets = ["none", *sorted(path.stem for path in PRESETS.glob("*.yaml"))]
    switch = ["true", "false", "True", "False"]
    return LaunchDescription(
        [
            argument("preset", "none", "The robot's joints and topic.", choices=presets),
            argument("params_file", "", "A parameter file, which overrides the preset."),
            argument("model", "", "The model file: loaded if it exists, and saved to."),
            argument("topic", "", "The JointState topic: the preset's, or else joint_states."),
            argument("namespace", "", "The node's namespace."),
            argument("use_sim_time", "false", "Take time from /clock.", choices=switch),
            argument("save", "true", "False never writes the model by itself.", choices=switch),
            OpaqueFunction(function=node),
        ]
    )


def argument(name, default, description, **options):
    return DeclareLaunchArgument(name, default_value=default, description=description, **options)


def node(context):
    given = context.launch_configurations
    files = [] if given["preset"] == "none" else [str(PRESETS / f"{given['preset']}.yaml")]
    if given["params_file"]:
        files.append(os.path.expanduser(given["params_file"]))
        # launch_ros would only warn, and start the node without the user's limits.
        if not os.path.isfile(files[-1]):
            raise RuntimeError(f"params_file {files[-1]} does not exist")
    # Only what was asked for is set, so that the files' and the model's values apply to the rest.
    values = {
        name: ParameterValue(given[key], value_type=str)
        for name, key in (("model_path", "model"), ("input.topic", "topic"))
        if given[key]
    }
    if given["use_sim_time"].lower() == "true":
        values["use_sim_time"] = True
    if given["save"].lower() == "false":
        values["save.automatic"] = False
    return [
        Node(
            executable="dense-armor-ros",
            arguments=["node"],
            name="state_estimator",
            namespace=given["namespace"] or None,
            parameters=[*files, values] if values else files,
            output="screen",
        )
    ]
