"""The sub-commands of `dense-armor-ros`.

Each is a module with a docstring (its help), `add_arguments(parser)` and `run(args) -> int`.
Only the chosen one is imported, so the node starts without the offline libraries and the offline
commands need no ROS.
"""

SUMMARIES = {
    "demo": "train and evaluate on the shipped recording, without ROS",
    "inspect": "show whether a recording is usable, or what a model holds",
    "train": "learn a model from recordings",
    "evaluate": "replay recordings through the estimator and score it",
    "tune": "set thresholds and smoothing from recordings",
    "commission": "find the least force that is felt along a program, and check it",
    "incidents": "list, group, plot and mark the alarms that the node kept",
    "codebook": "learn a codebook of the motion and show its clusters",
    "teach": "label the live stream from the keyboard",
    "node": "run the state_estimator node",
    "guard": "run the guard node, which slows and stops the robot",
    "panel": "serve the operator's page: see the state, resume, mark and teach",
    "play": "publish a recording on joint_states",
}

USE_ROS = ("teach", "node", "guard", "panel", "play")
"""These get `--ros-args` and all that follows it, unparsed, as `args.ros_args`."""
