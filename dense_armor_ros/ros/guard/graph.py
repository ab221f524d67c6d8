"""What the guard learns from the ROS graph: who is there, and with which types."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rclpy.node import Node

Services = Mapping[str, Sequence[str]]
"""The types of each service, by its full name."""

CANCEL, SEND_GOAL = "/_action/cancel_goal", "/_action/send_goal"
TRAJECTORY_GOAL = "FollowJointTrajectory_SendGoal"


def interface(name: str) -> Any:
    """The class of a type such as `std_srvs/srv/Empty`, or `None` if it is not installed."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    action = kind.removesuffix("_SendGoal")
    try:
        found = getattr(importlib.import_module(module), action)
    except (ImportError, AttributeError):
        return None
    return found if action == kind else found.Impl.SendGoalService


def parent(name: str) -> str:
    return name.rpartition("/")[0]


def last_part(name: str) -> str:
    return name.rpartition("/")[2]


def trajectory_actions(node: Node, services: Services) -> Iterator[str]:
    """Those of the controllers in the node's own namespace. One below it is another arm's."""
    own = node.get_namespace().rstrip("/")
    others = {one.rstrip("/") for _, one in node.get_node_names_and_namespaces()} - {own}
    for action in (name.removesuffix(CANCEL) for name in services if name.endswith(CANCEL)):
        kinds = map(last_part, services.get(action + SEND_GOAL, ()))
        ours = own in (parent(action), parent(parent(action))) and parent(action) not in others
        if ours and (TRAJECTORY_GOAL in kinds or last_part(action) == "follow_joint_trajectory"):
            yield action


class Speakers:
    """Counts the live publishers of a topic.

    DDS goes on listing a killed one for many seconds, so those that were there when the topic fell
    silent only count if nothing else can be speaking.
    """

    def __init__(self, node: Node, topic: str) -> None:
        self._node, self._topic = node, topic
        self._dead: set[bytes] = set()
        self._was_silent = True

    def count(self, silent: bool) -> int:
        found = self._node.get_publishers_info_by_topic(self._topic)
        listed = {bytes(one.endpoint_gid) for one in found}
        if silent and not self._was_silent:
            self._dead = listed
        elif not silent and listed <= self._dead:
            self._dead = set()
        self._was_silent = silent
        return len(listed - self._dead)
