"""The only goals that the guard sends: one that holds the arm, and a retreat."""

import uuid

import numpy as np
from action_msgs.msg import GoalStatus
from rclpy.duration import Duration
from rclpy.node import Node

from ..messages import doubles, seconds
from .graph import SEND_GOAL, TRAJECTORY_GOAL, Services, interface, last_part, parent
from .retreat import Joints, Trajectory
from .service import LATE, Service
from .targets import UNFINISHED, ActionTarget

_HOLD_S = 10.0
"""So long that the arm does not make for a position that is a little out of date."""


class TrajectoryAction(ActionTarget):
    """An action that also takes goals, if it turns out to be a `FollowJointTrajectory`.

    A cancel only ends a goal. A trajectory that came on the controller's topic goes on, and so does
    a braking ramp that a scale of 0 has frozen. A new goal replaces both, and its cancel then holds
    the arm. A message on the topic would do too, but would make a program's goal succeed unmoved.
    """

    def __init__(self, node: Node, name: str) -> None:
        super().__init__(node, name)
        self.sender = Service(node, self.name + SEND_GOAL, TRAJECTORY_GOAL)
        self.controller = last_part(parent(self.name))
        self._getter = Service(node, f"{parent(self.name)}/get_parameters", "GetParameters")
        self._joints: list[str] | None = None
        """The controller's parameter of that name. Empty if it has none."""
        self.accepted: bool | None = None
        """The answer to the last goal."""
        self._node, self._goal_id = node, b""
        self._holding: Joints | None = None

    @property
    def has_goal(self) -> bool:
        return any(one.status in UNFINISHED for one in self.goals)

    @property
    def last_used(self) -> float:
        """The stamp of the latest goal. An inactive controller accepts none."""
        return max((seconds(one.goal_info.stamp) for one in self.goals), default=0.0)

    @property
    def outcome(self) -> int | None:
        """The status with which the last goal ended."""
        ours = (one for one in self.goals if bytes(one.goal_info.goal_id.uuid) == self._goal_id)
        status = next((one.status for one in ours), GoalStatus.STATUS_ACCEPTED)
        return None if status in UNFINISHED else status

    @property
    def is_holding(self) -> bool:
        """The goal of `hold` has yet to be answered or cancelled."""
        return bool(self._holding) and self.sender.present

    def look(self, services: Services, now: float) -> None:
        self.sender.look(services)
        getter = self._getter
        if not self.sender.present:
            self._joints = None
        elif (answer := getter.take()) is not None:
            self._joints = [name for one in answer.values for name in one.string_array_value]
        elif self._joints is None:
            getter.look(services)
            getter.keep_asking(now, names=["joints"])

    def is_foreign(self, joints: Joints | None) -> bool:
        """It moves none of the estimator's joints, as a gripper's does."""
        return bool(self._joints) and self.unwatched(joints) == self._joints

    def unwatched(self, joints: Joints | None) -> list[str]:
        """The controller's joints that the estimator lacks. It rejects a goal without them."""
        return [name for name in self._joints or () if joints and name not in joints.names]

    def hold(self, joints: Joints | None, now: float) -> None:
        # That topic marks ros2_controllers' controller. No other server is known to need this.
        topic = f"{parent(self.name)}/joint_trajectory"
        if joints and self.sender.present and self._node.count_subscribers(topic):
            self.send(Trajectory(joints.names, np.array([_HOLD_S]), joints.position[None]), now)
            self._holding = joints

    def send(self, trajectory: Trajectory, now: float) -> None:
        self._goal_id, self.accepted, self._holding = uuid.uuid4().bytes, None, None
        request = self.sender.request()
        request.goal_id.uuid = np.frombuffer(self._goal_id, np.uint8)
        names, velocities = trajectory.names, trajectory.velocities
        own = [i for i, name in enumerate(names) if name in (self._joints or names)]
        # Not imported above, since a guard without such a controller needs no such messages.
        point = interface("trajectory_msgs/msg/JointTrajectoryPoint")
        request.goal.trajectory.joint_names = [names[i] for i in own]
        request.goal.trajectory.points = [
            point(
                positions=doubles(trajectory.positions[row, own]),
                velocities=doubles(None if velocities is None else velocities[row, own]),
                time_from_start=Duration(seconds=time_s).to_msg(),
            )
            for row, time_s in enumerate(trajectory.times.tolist())
        ]
        self.sender.send(request, now)

    def poll(self, now: float) -> None:
        if (answer := self.sender.take()) is not None:
            self.accepted = answer.accepted
            if self._holding and self.accepted:
                # Only this goal: a program may have sent its own since.
                cancel = self.service.request()
                cancel.goal_info.goal_id.uuid = np.frombuffer(self._goal_id, np.uint8)
                self.service.send(cancel, now)
        elif self.sender.is_late(now):
            self.failure = LATE
            self.hold(self._holding, now)  # One lost answer must not hold the robot for good.
        super().poll(now)
        if self.accepted is not None and not (self.accepted and self.service.unanswered):
            self._holding = None
