"""Two controllers and their manager, which answer as the sources of ros2_control's do."""

from collections.abc import Callable

import numpy as np
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from scipy.interpolate import CubicHermiteSpline, make_interp_spline
from sim_arm_msgs import msg
from sim_arm_msgs.action import FollowJointTrajectory
from sim_arm_msgs.srv import ListControllers, SwitchController
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from dense_armor_ros.estimator.sample import Array
from dense_armor_ros.ros.guard.graph import interface
from dense_armor_ros.ros.messages import doubles, seconds
from tools.simulation.cell import JOINTS, TICK_S

from .arm import Arm, Move

TRAJECTORY, FORWARD = "arm_controller", "forward_position_controller"
ACTION = f"{TRAJECTORY}/follow_joint_trajectory"
SCALE_TOPIC = f"{TRAJECTORY}/speed_scaling_input"
# The guard publishes the real type wherever that is installed.
_SCALE = interface("control_msgs/msg/SpeedScalingFactor") or msg.SpeedScalingFactor
_WAYPOINT_TICKS = round(0.03 / TICK_S)


def planned(move: Move, origin: Array) -> JointTrajectory:
    path = move.path(origin)
    path = np.vstack([path, np.tile(path[-1], (_WAYPOINT_TICKS + 1, 1))])
    speeds = np.gradient(path, TICK_S, axis=0)
    points = [
        JointTrajectoryPoint(
            positions=doubles(path[tick]),
            velocities=doubles(speeds[tick]),
            time_from_start=Duration(seconds=tick * TICK_S).to_msg(),
        )
        for tick in range(_WAYPOINT_TICKS, len(path), _WAYPOINT_TICKS)
    ]
    return JointTrajectory(joint_names=JOINTS, points=points)


class TrajectoryController:
    """Anything new replaces what it follows, and a cancel only ends a goal.

    `catch_up` runs the arm up to the present, since an order must not act on time that has passed.
    """

    def __init__(self, node: Node, arm: Arm, catch_up: Callable[[], None]) -> None:
        self.active = True
        self._node, self._arm, self._catch_up = node, arm, catch_up
        self._goal: Future | None = None
        node.declare_parameter("joints", list(JOINTS))
        qos = QoSProfile(
            depth=1,
            reliability=ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL,
        )
        node.create_subscription(_SCALE, SCALE_TOPIC, self._on_scale, qos)
        node.create_subscription(JointTrajectory, f"{TRAJECTORY}/joint_trajectory", self._follow, 1)
        self.server = ActionServer(
            node,
            FollowJointTrajectory,
            ACTION,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._on_cancel,
        )

    def update(self) -> None:
        if not self._arm.busy:
            self._end_goal(succeeded=True)

    def deactivate(self) -> None:
        self._end_goal(succeeded=False)

    def _end_goal(self, succeeded: bool) -> None:
        if self._goal:
            self._goal.set_result(succeeded)
            self._goal = None

    def _on_scale(self, message) -> None:
        self._catch_up()
        self._arm.scale = message.factor

    def _follow(self, trajectory: JointTrajectory) -> None:
        self._catch_up()
        if not self.active:
            return
        points, order = trajectory.points, [trajectory.joint_names.index(one) for one in JOINTS]
        times = [0.0, *(seconds(one.time_from_start) for one in points)]
        positions = np.vstack([self._arm.target, np.array([p.positions for p in points])[:, order]])
        if points[0].velocities:
            speeds = np.array([one.velocities for one in points])[:, order]
            spline = CubicHermiteSpline(times, positions, np.vstack([0 * speeds[0], speeds]))
        else:
            spline = make_interp_spline(times, positions, k=1)
        path = spline(np.arange(0.0, times[-1], TICK_S))
        self._arm.follow(path, max(np.abs(np.diff(path, axis=0)).max() / TICK_S, 1e-3))

    def _on_goal(self, goal) -> GoalResponse:
        fits = sorted(goal.trajectory.joint_names) == sorted(JOINTS)
        return GoalResponse.ACCEPT if self.active and fits else GoalResponse.REJECT

    def _on_accepted(self, handle) -> None:
        self._follow(handle.request.trajectory)
        self._end_goal(succeeded=False)
        self._goal = handle.ended = Future(executor=self._node.executor)
        handle.execute()

    def _on_cancel(self, handle) -> CancelResponse:
        self._catch_up()
        if handle.ended is self._goal:
            self._arm.cancel()
        return CancelResponse.ACCEPT

    async def _execute(self, handle):
        succeeded = await handle.ended
        if handle.is_cancel_requested:
            handle.canceled()
        elif succeeded:
            handle.succeed()
        else:
            handle.abort()
        return FollowJointTrajectory.Result()


class ForwardController:
    """It has no action and no scale, and passes each position on."""

    def __init__(self, node: Node, arm: Arm) -> None:
        self.active = False
        self._arm = arm
        node.create_subscription(Float64MultiArray, f"{FORWARD}/commands", self._on_command, 1)

    def deactivate(self) -> None:
        """The drives keep the last position that they were given."""

    def _on_command(self, message: Float64MultiArray) -> None:
        if self.active:
            self._arm.stream(np.array(message.data))


class Manager:
    """Always strict. Both controllers command the same joints, so at most one is active."""

    def __init__(self, node: Node, arm: Arm, controllers: dict) -> None:
        self._arm, self._controllers = arm, controllers
        self.interfaces = dict.fromkeys(controllers, "position")
        """What each is listed as commanding."""
        node.create_service(ListControllers, "controller_manager/list_controllers", self._list)
        node.create_service(SwitchController, "controller_manager/switch_controller", self._switch)

    @property
    def active(self) -> set[str]:
        return {name for name, one in self._controllers.items() if one.active}

    def use(self, *names: str) -> None:
        for name in self.active.difference(names):
            self._controllers[name].deactivate()
            self._arm.stream(self._arm.target)
        for name, controller in self._controllers.items():
            controller.active = name in names

    def _list(self, *_: object) -> ListControllers.Response:
        states = [
            msg.ControllerState(
                name=name,
                state="active" if one.active else "inactive",
                required_command_interfaces=[f"{each}/{self.interfaces[name]}" for each in JOINTS],
            )
            for name, one in self._controllers.items()
        ]
        return ListControllers.Response(controller=states)

    def _switch(self, request, _) -> SwitchController.Response:
        on, off = set(request.activate_controllers), set(request.deactivate_controllers)
        after = (self.active - off) | on
        if off - self.active or on - (self._controllers.keys() - self.active) or len(after) > 1:
            return SwitchController.Response(message="not in a state for that")
        self.use(*after)
        return SwitchController.Response(ok=True)
