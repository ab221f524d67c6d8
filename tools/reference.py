"""`make docs`: writes config/default.yaml and docs/reference.md from the schema and messages."""

import json
import textwrap
from itertools import groupby
from pathlib import Path

import yaml

from dense_armor_ros.estimator.intake import MAX_JOINTS
from dense_armor_ros.estimator.labels import MAX_CLASSES, MAX_LABEL_LENGTH
from dense_armor_ros.estimator.parameters import GUARD_SCHEMA, SCHEMA
from dense_armor_ros.estimator.parameters.node import NOT_RESTORED
from dense_armor_ros.estimator.sample import EXPECTATION_LAPSES_S
from dense_armor_ros.ros.conditions import MEANINGS
from dense_armor_ros.ros.inbox import HARMLESS_LOSS_S, HARMLESS_LOSS_SAMPLES

CHECKOUT = Path(__file__).resolve().parents[1]
KINDS = {bool: "bool", int: "integer", float: "number", str: "text"}

INPUTS = {
    "joint_states": (
        "sensor_msgs/JointState",
        "Best effort unless `input.reliable`, so any publisher matches. Remap it, or set "
        "`input.topic`.",
    ),
    "~/payload": (
        "std_msgs/String",
        "Optional. The name of what the robot now holds, or empty. Repeat it now and then, so "
        "that a restarted node hears it.",
    ),
    "~/expect_contact": (
        "std_msgs/Bool",
        "Optional. While repeated as true, a [contact is expected](incidents.md#expected-contact). "
        f"It lapses when false, or {EXPECTATION_LAPSES_S:g} s after the last message.",
    ),
    "robot_description": (
        "std_msgs/String",
        "Optional. The [URDF](urdf.md), transient local. The name is `urdf.topic`.",
    ),
    "~/teach": (
        "std_msgs/String",
        "The true label from now on. It ends when empty, or not repeated within `teach.timeout_s`.",
    ),
    "~/teach_interval": (
        "dense_armor_ros/LabelInterval",
        "The true label of something that already happened, within `learning.history_s`.",
    ),
}
OUTPUTS = {
    "~/label": ("std_msgs/String", "Every sample."),
    "~/status": (
        "std_msgs/String",
        "Every sample: `ok`, `warming_up`, `unfamiliar`, `adapting` or `no_data`.",
    ),
    "~/probabilities": (
        "std_msgs/Float64MultiArray",
        "Every sample. `layout.dim[0].label` is the class names joined by commas, in an order that "
        "only grows at the end, until `~/reset`, `~/load`, `~/roll_back` or `~/teach_marks`. "
        "Uniform while `unknown`.",
    ),
    "~/state": ("dense_armor_ros/StateEstimate", "Every sample, with the input's header."),
    "~/clear_to_move": (
        "std_msgs/Bool",
        "At `heartbeat_hz` and on every change. True only while the label is `free`, the status "
        "`ok`, nothing is latched or `insensitive`, and no samples have lately "
        "[gone unjudged](#unjudged-samples).",
    ),
    "~/conditions": (
        "std_msgs/String",
        "At least at 20 Hz, and on every change: the [conditions](#conditions) that hold, joined "
        "by commas.",
    ),
    "~/residual": (
        "sensor_msgs/JointState",
        "At least at 20 Hz while there is input, for the guard's retreat: the positions, and as "
        "effort the residual. What is not known is empty, and there is no stamp.",
    ),
    "~/alarm_level": (
        "std_msgs/Float64MultiArray",
        "With `~/residual`, and in its order: the residual at which each joint would alarm.",
    ),
    "~/summary": (
        "std_msgs/String",
        "At least at 20 Hz while it is heard: JSON with what the [panel](panel.md) shows. Its keys "
        "may change between releases.",
    ),
    "~/joint_speed": (
        "std_msgs/Float64",
        "At least at 20 Hz while it is known: the speed of the fastest joint, in the driver's "
        "unit.",
    ),
    "~/incident": (
        "dense_armor_ros/Incident",
        "When an alarm ends: see [incidents](incidents.md). Transient local.",
    ),
    "~/sensitivity": (
        "std_msgs/Float64",
        "At 10 Hz while a URDF is in use and samples are judged: the [steady force at the tool]"
        "(urdf.md#sensitivity) that would alarm in any direction, in newtons, or `inf`.",
    ),
    "~/warm_up": ("std_msgs/Float64", "At 10 Hz: the warm-up's progress, from 0 to 1."),
    "~/wrench": (
        "geometry_msgs/WrenchStamped",
        "With a [URDF](urdf.md), at 10 Hz and up to 100 Hz in an alarm: the outside force and "
        "moment, as if at the tool. NaN where hidden.",
    ),
    "~/contact": (
        "dense_armor_ros/Contact",
        "With a URDF, during an alarm: link, point and force.",
    ),
    "~/payload_mass": (
        "std_msgs/Float64",
        "With a URDF, as `~/wrench`: kilograms beyond the tool.",
    ),
    "~/markers": (
        "visualization_msgs/MarkerArray",
        "With a URDF, at 20 Hz: the force's arrow and the state, for RViz and Foxglove.",
    ),
    "~/drift": (
        "std_msgs/String",
        "Per drift alarm: `loss`, `dynamics` or `novelty`. Transient local.",
    ),
    "~/drift_alarm": (
        "dense_armor_ros/DriftAlarm",
        "Per drift alarm and per model swap. Transient local.",
    ),
    "/diagnostics": (
        "diagnostic_msgs/DiagnosticArray",
        "At 1 Hz: status, warm-up, sensitivity, the alarm level over its usual size, each joint's "
        "[wear](robot.md#wear), input rate, skipped, dropped and lost samples, and step times "
        "against `budget_ms`. Counts and times are since the start.",
    ),
}
UNJUDGED = {
    "dropped samples": "The node fell behind by `input.queue_size`, or by `input.max_wait_s` from "
    "when DDS received the sample. The first samples past an effort limit are still answered.",
    "lost samples": "DDS reports messages that never arrived. Up to "
    f"{HARMLESS_LOSS_SAMPLES} in a row, or {1000 * HARMLESS_LOSS_S:g} ms of them, are only "
    "counted, unless over a fifth keep being lost.",
    "gaps": "The stamps of two answered samples are over `input.max_wait_s` apart, and over "
    f"{HARMLESS_LOSS_SAMPLES} samples are missing between them.",
}
SERVICES = {
    "~/save": "Writes the model to `model_path`, and answers once it is on disk.",
    "~/load": "Reads `model_path` again. Parameters that were set on the node still apply.",
    "~/teach_marks": "Makes the model agree with the marks in `incidents.folder`, saves it if "
    "there is a `model_path` and no `~/reset` has paused saving, and says which incidents "
    "changed their answer.",
    "~/roll_back": "Goes back to the model before the last teaching, in the node and in its file.",
    "~/reset": "Forgets all that was learned, and keeps parameters, files and the latch. "
    "Automatic saving pauses until `~/save` or `~/load`.",
    "~/clear_collision": "Releases the latch of `decision.latch_collision`.",
}

YAML_HEAD = """\
# Every parameter of state_estimator and guard, at its default. `make docs` writes this file.
#
# Copy it, and uncomment only what you change: a value set here overrides the one saved in a model.
# The same file works for the offline commands, with --params.
# ROS wants one type in a list: write [10.0, 2.5], not [10, 2.5].
/**:
  ros__parameters:
    # Take time from /clock, for a simulator or a bag.
    use_sim_time: false
"""


def groups():
    """Parameters by the first part of their name. Those without a dot come first."""

    def group(parameter):
        return parameter.name.rpartition(".")[0].partition(".")[0]

    order = list(dict.fromkeys(["", *map(group, SCHEMA.values())]))
    return groupby(sorted(SCHEMA.values(), key=lambda one: order.index(group(one))), group)


def typed(value):
    if isinstance(value, float):  # YAML needs the dot in 1.0e-06.
        return yaml.safe_dump(value).splitlines()[0]
    return json.dumps(value)


def allowed(parameter):
    if parameter.choices:
        return ", ".join(parameter.choices)
    kind = f"list of {KINDS[parameter.item]}" if parameter.item else KINDS[type(parameter.default)]
    low, high = parameter.minimum, parameter.maximum
    if low is not None and high is not None:
        return f"{kind}, {low:g} to {high:g}"
    if low is not None:
        return f"{kind}, at least {low:g}"
    return kind if high is None else f"{kind}, at most {high:g}"


def yaml_lines(parameters):
    for parameter in parameters:
        fixed = "; read-only while running" if parameter.read_only else ""
        comment = f"{parameter.description} ({allowed(parameter)}{fixed})"
        yield ""
        yield from (f"    # {line}" for line in textwrap.wrap(comment, 94))
        yield f"    # {parameter.name}: {typed(parameter.default)}"


def default_yaml():
    lines = []
    for _, parameters in groups():
        lines += yaml_lines(parameters)
    lines += ["", "    # The rest are the guard's. A list set here replaces the preset's."]
    return YAML_HEAD + "\n".join([*lines, *yaml_lines(GUARD_SCHEMA.values())]) + "\n"


def table(header, rows):
    rows = [header, ["---"] * len(header), *rows]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |" for row in rows
    )


def topics(listed):
    rows = [(f"`{name}`", f"`{kind}`", note) for name, (kind, note) in listed.items()]
    return table(("Topic", "Type", "Meaning"), rows)


def parameter_table(parameters):
    rows = [
        (
            f"`{one.name}`",
            f"`{typed(one.default)}`",
            allowed(one),
            "no" if one.read_only else "yes",
            one.description.replace("~", r"\~"),
        )
        for one in parameters
    ]
    return table(("Name", "Default", "Values", "Live", "Meaning"), rows)


def parameter_tables():
    for group, parameters in groups():
        yield f"### {f'`{group}`' if group else 'General'}"
        yield parameter_table(parameters)


def reference():
    unrestored = ", ".join(f"`{name}`" for name in NOT_RESTORED)
    parts = [
        "# Node reference",
        "<!-- `make docs` writes this page. Edit the schema or tools/reference.py. -->",
        "The topics, services and parameters of `state_estimator`. "
        "[On the robot](robot.md) shows them in use.",
        "## Inputs",
        topics(INPUTS),
        "## Outputs",
        "All are reliable with a short queue, so any subscriber matches. While input has stopped, "
        "the per-sample topics repeat the `no_data` answer at `heartbeat_hz`. The "
        "`dense_armor_ros` types need the colcon build; after a pip install the node runs without "
        "their topics.",
        topics(OUTPUTS),
        "### Conditions",
        "One message holds every reason why `~/clear_to_move` is false, so a listener need not "
        "pair up topics. The guard acts on these. Take a word that you do not know as a stop.",
        table(("Word", "Meaning"), [(f"`{word}`", text) for word, text in MEANINGS.items()]),
        "### Unjudged samples",
        "A touch could hide in these, so each holds `~/clear_to_move` false for `input.hold_s`.",
        table(("In the diagnostics", "When"), list(UNJUDGED.items())),
        "## Services",
        "Each is a `std_srvs/Trigger`. A refusal has its reason in `message`.",
        table(("Service", "Does"), [(f"`{name}`", does) for name, does in SERVICES.items()]),
        "## Limits",
        f"{MAX_JOINTS} joints, {MAX_CLASSES} classes, and {MAX_LABEL_LENGTH} characters with no "
        "comma in a label. A label beyond these is refused with a log message, and the sample is "
        "answered untaught. More joints give `no_data` with the reason.",
        "## Parameters",
        "A live parameter can be changed with `ros2 param set`: it takes effect on the next sample "
        "and keeps what was learned. The model's saved values apply to whatever you do not set, "
        f"except {unrestored}.",
        *parameter_tables(),
        "## The guard",
        "A node of its own, named `guard`. [The guard](guard.md) explains it, and lists its topics "
        "and its services.",
        parameter_table(GUARD_SCHEMA.values()),
        "## Messages",
    ]
    for path in sorted(CHECKOUT.glob("msg/*.msg")):
        parts += [f"### `dense_armor_ros/{path.stem}`", f"```\n{path.read_text()}```"]
    return "\n\n".join(parts) + "\n"


GENERATED = {"config/default.yaml": default_yaml, "docs/reference.md": reference}

if __name__ == "__main__":
    for name, text in GENERATED.items():
        (CHECKOUT / name).write_text(text(), encoding="utf-8")
