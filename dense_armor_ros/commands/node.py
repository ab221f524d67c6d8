"""Run the state_estimator node.

Parameters go after --ros-args, as for any node:
--ros-args --params-file FILE -p model_path:=arm.npz -r joint_states:=TOPIC
"""

import argparse

from ..ros.session import ros_session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [--set NAME=VALUE] [--ros-args ...]"
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one parameter, overriding every file; repeatable",
    )


def run(args: argparse.Namespace) -> int:
    with ros_session(args.ros_args) as session:
        from ..ros.node import EstimatorNode

        EstimatorNode(args.ros_args, args.set).run(session)
    return 0
