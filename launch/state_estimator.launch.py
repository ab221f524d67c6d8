"""The estimator and, if asked, the guard, the panel and RViz. Each arm takes a namespace."""

import os
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchDescription

CONFIG = Path(__file__).parents[1] / "config"
PRESETS = CONFIG / "presets"
PARAMETERS = {
    "model": "model_path",
    "topic": "input.topic",
    "urdf": "urdf.path",
    "urdf_topic": "urdf.topic",
    "use_sim_time": "use_sim_time",
    "save": "save.automatic",
}
"""The estimator's parameter that each argument sets, unless it is empty."""


def generate_launch_description():
    presets = ["none", *sorted(path.stem for path in PRESETS.glob("*.yaml"))]
    switch = ["", "true", "false", "True", "False"]
    return LaunchDescription(
        [
            argument(
                "preset", "none", "The robot's joints, topic and ways to stop.", choices=presets
            ),
            argument("params_file", "", "A parameter file, which overrides the preset."),
            argument("model", "", "The model file: loaded if it exists, and saved to."),
            argument("topic", "", "The JointState topic: the preset's, or else joint_states."),
            argument("urdf", "", "A URDF file, for newtons and the touched link."),
            argument("urdf_topic", "", "Or its topic, if not robot_description; or none."),
            argument("namespace", "", "The node's namespace."),
            argument("use_sim_time", "", "Take time from /clock.", choices=switch),
            argument("save", "", "False never writes the model by itself.", choices=switch),
            argument(
                "guard", "false", "Also start the guard, which stops the robot.", choices=switch
            ),
            argument("panel", "false", "Also serve the operator's web page.", choices=switch),
            argument("panel_host", "", "Its address. Any but loopback needs the printed token."),
            argument("panel_port", "", "Its port, which must differ for each arm."),
            argument("rviz", "false", "Also show the robot and the force.", choices=switch),
            argument("rviz_frame", "world", "RViz's fixed frame: any link of the robot."),
            OpaqueFunction(function=viewer),
            OpaqueFunction(function=panel),
            OpaqueFunction(function=nodes),
        ]
    )


def argument(name, default, description, **options):
    return DeclareLaunchArgument(name, default_value=default, description=description, **options)


def viewer(context):
    given = context.launch_configurations
    if given["rviz"].lower() != "true":
        return []
    return [
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=["-d", str(CONFIG / "contact.rviz"), "-f", given["rviz_frame"]],
            namespace=given["namespace"] or None,
            parameters=[{"use_sim_time": given["use_sim_time"].lower() == "true"}],
        )
    ]


def panel(context):
    given = context.launch_configurations
    if given["panel"].lower() != "true":
        return []
    options = [
        f"--{key}={given[f'panel_{key}']}" for key in ("host", "port") if given[f"panel_{key}"]
    ]
    return [
        Node(
            executable="dense-armor-ros",
            arguments=["panel", *options],
            exec_name="panel",
            namespace=given["namespace"] or None,
            output="screen",
        )
    ]


def nodes(context):
    given = context.launch_configurations
    files = [] if given["preset"] == "none" else [str(PRESETS / f"{given['preset']}.yaml")]
    if given["params_file"]:
        files.append(os.path.expanduser(given["params_file"]))
        # launch_ros would only warn, and start the node without the user's limits.
        if not os.path.isfile(files[-1]):
            raise RuntimeError(f"params_file {files[-1]} does not exist")
    # Not as ROS parameters, which lose to a file that is keyed by the node's name, as a dump is.
    settings = [f"--set={name}={given[key]}" for key, name in PARAMETERS.items() if given[key]]
    if given["urdf_topic"] == "none":
        settings.append("--set=urdf.topic=")
    commands = {"state_estimator": ["node", *settings]}
    if given["guard"].lower() == "true":
        commands["guard"] = ["guard"]
    return [
        Node(
            executable="dense-armor-ros",
            arguments=command,
            name=name,
            exec_name=name,
            namespace=given["namespace"] or None,
            parameters=files,
            output="screen",
        )
        for name, command in commands.items()
    ]
