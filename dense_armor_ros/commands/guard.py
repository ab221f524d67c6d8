"""Run the guard node, which slows and stops the robot on the estimator's word.

Parameters go after --ros-args, as for any node:
--ros-args -p cancel_actions:=[joint_trajectory_controller/follow_joint_trajectory]
"""

import argparse

from ..ros.session import ros_session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [--ros-args ...]"


def run(args: argparse.Namespace) -> int:
    with ros_session(args.ros_args) as session:
        from ..ros.guard.node import GuardNode

        GuardNode(args.ros_args).run(session)
    return 0
