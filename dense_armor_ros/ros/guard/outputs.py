"""Carries the guard's orders out, and knows what stands in their way."""

from collections.abc import Callable, Iterator

from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from ..messages import check_topic
from .controllers import Controllers
from .graph import last_part, parent, trajectory_actions
from .machine import RETREATING, RUNNING, SLOWED, STOPPED, Guard
from .moveit import MoveIt
from .scale import Scales
from .targets import ServiceTarget, Target
from .trajectories import TrajectoryAction

Finding = tuple[bytes, str]
"""A diagnostic level and its text."""
_IDLE = "belongs to an inactive controller"


class Outputs:
    """In shadow the targets are only looked for."""

    def __init__(self, node: Node, guard: Guard, on_ceiling: Callable[[], None]) -> None:
        self._node, self._guard, settings = node, guard, guard.settings
        named = filter(None, (*settings["cancel_actions"], settings["retreat_action"]))
        names = dict.fromkeys(node.resolve_topic_name(check_topic(name)) for name in named)
        self._actions = [TrajectoryAction(node, name) for name in names]
        self._services = [
            ServiceTarget(node, name) for name in dict.fromkeys(settings["trigger_services"])
        ]
        self._controllers = Controllers(node, settings["controller_manager"])
        topic = settings["speed_scaling_topic"]
        self.scales = Scales(node, topic and check_topic(topic), on_ceiling)
        self.moveit = MoveIt(node, self._actions)
        self._mode = RUNNING
        """`STOPPED`, `RETREATING`, or `RUNNING` for all else."""
        self._triggered = 0
        self._mover: TrajectoryAction | None = None
        """The action that has been sent the present retreat."""

    @property
    def targets(self) -> list[Target]:
        return [*self._actions, *self._services]

    @property
    def busy(self) -> bool:
        return self._controllers.busy or any(one.service.unanswered for one in self.targets)

    @property
    def scalable(self) -> bool:
        return self.scales.taken and not self._is_idle(self.scales.topic)

    def retreat_action(self, now: float) -> TrajectoryAction | None:
        """The named one, or else the arm's active one, or else the one that last had a goal."""
        name = self._guard.settings["retreat_action"]
        name = name and self._node.resolve_topic_name(name)
        able = [one for one in self._arms(now) if one.sender.present and name in ("", one.name)]
        return max(able, key=lambda one: (not self._is_idle(one.name), one.last_used), default=None)

    def against_a_retreat(self, now: float) -> str:
        """Why no controller can make one, or nothing."""
        settings = self._guard.settings
        if not (action := self.retreat_action(now)):
            name = settings["retreat_action"] or "retreat_action"
            return f"no FollowJointTrajectory action; check {name}"
        name, switched = action.controller, settings["stop_controllers"]
        if self._is_idle(action.name) and not switched:
            return f"{name} is inactive; activate it, or set stop_controllers"
        if risks := self._controllers.jump_risks(name, switched):
            return (
                f"{', '.join(risks)} commands no positions, so the arm could jump as {name} takes "
                f"over; activate that yourself, or use ~/override"
            )
        return ""

    def obey(self, now: float, beat: bool = False) -> None:
        order = self._guard.order
        mode = order.state if order.state in (STOPPED, RETREATING) and not order.shadow else RUNNING
        changed, self._mode = mode != self._mode, mode
        if mode == STOPPED:
            self._halt(now, changed)
        elif mode == RETREATING:
            self._retreat(now, changed)
        else:
            self._let_go(now, changed)
        if mode == STOPPED or order.state != STOPPED:
            self._triggered = order.triggers
        backing = bool(self._guard.retreat and self._mover and self._mover.accepted)
        self.scales.publish(order.scale, backing, order.shadow, now, beat)

    def poll(self, now: float) -> None:
        for target in self.targets:
            target.poll(now)
        self._controllers.poll(now)

    def look(self, now: float) -> None:
        """Connect to what has appeared."""
        services, settings = dict(self._node.get_service_names_and_types()), self._guard.settings
        if not settings["cancel_actions"]:
            known = {one.name for one in self._actions}
            for name in sorted(set(trajectory_actions(self._node, services)) - known):
                self._actions.append(TrajectoryAction(self._node, name))
                self._node.get_logger().info(f"found {name}, whose goals a stop cancels")
                if not self._guard.prepared:
                    self._actions[-1].ask(now)
        for action in self._actions:
            action.look(services, now)
        for target in self._services:
            target.service.look(services)
        self._controllers.look(services, now)
        if self._guard.order.state == SLOWED:
            self.moveit.look(services, now)

    def _arms(self, now: float) -> list[TrajectoryAction]:
        return [one for one in self._actions if not one.is_foreign(self._guard.joints(now))]

    def _commanding(self, now: float) -> list[TrajectoryAction]:
        return [one for one in self._arms(now) if not self._is_idle(one.name)]

    def _is_idle(self, name: str) -> bool:
        """Whether this action or topic is that of a controller which commands nothing."""
        return self._controllers.is_idle(last_part(parent(name)))

    def _halt(self, now: float, begins: bool) -> None:
        guard, order = self._guard, self._guard.order
        due = order.triggers != self._triggered
        for action in self._actions:
            if begins:
                action.ask(now)
            elif due:
                action.repeat(now)
        for service in self._services:
            # A pause is undone at the resume, so even the stop at the start may ask for it.
            if due or (service.is_pause and not service.paused):
                service.ask(now)
        if begins:
            guard.prepared, self._mover = False, None
            self._controllers.keep()
        if due and order.deactivate and guard.settings["stop_controllers"]:
            self._controllers.switch(off=guard.settings["stop_controllers"])
        if due and guard.check and (guard.check.moves or guard.check.strikes):
            for action in self._commanding(now):
                if not action.has_goal:  # Whose cancel brakes the arm more gently.
                    action.hold(guard.joints(now), now)

    def _let_go(self, now: float, begins: bool) -> None:
        if self._guard.prepared:
            return
        if begins:
            if self._mover:
                self._mover.ask(now)
            self._controllers.undo()
            for action in self._actions:
                action.release(now)
            for action in self._commanding(now):
                action.hold(self._guard.joints(now), now)
        if not (self._controllers.busy or any(one.is_holding for one in self._actions)):
            for target in self.targets:
                target.release(now)
            self._guard.prepared = True

    def _retreat(self, now: float, begins: bool) -> None:
        guard = self._guard
        if not (action := self._mover or self.retreat_action(now)) or not guard.retreat:
            guard.end_retreat("its action is missing", now)
        elif begins:
            action.release(now)
            if guard.settings["stop_controllers"]:
                self._controllers.switch(guard.settings["stop_controllers"], [action.controller])
        elif not self._mover:
            # A cancel that is still on its way would end the goal.
            if not (self._controllers.busy or action.service.unanswered):
                self._mover = action
                action.send(guard.retreat.trajectory, now)
        elif action.accepted is False:
            guard.end_retreat(f"{action.name} rejected the goal; is it active?", now)
        elif action.outcome == GoalStatus.STATUS_SUCCEEDED:
            guard.arrive(now)
        elif action.outcome is not None:
            guard.end_retreat("its goal was aborted or cancelled", now)

    def ceilings(self) -> Iterator[str]:
        for topic in self.scales.topics:
            if topic.ceiling < 1.0:
                yield f"another publisher on {topic.name} holds the scale to {topic.ceiling:g}"

    def health(self, now: float) -> dict[str, str]:
        """Each way to stop the robot, by its name, with what is wrong with it, or `ready`."""
        failures = {one.name: one.failure for one in self.targets}
        failures[self._controllers.switcher.name] = self._controllers.failure
        return {
            name: absence or failures.get(name) or (_IDLE if self._is_idle(name) else "ready")
            for name, absence in self._absences(now).items()
        }

    def _absences(self, now: float) -> dict[str, str]:
        scales, manager = self.scales, self._controllers
        targets: list[Target] = [*self._arms(now), *self._services]
        ways = {one.name: "" if one.service.present else one.service.absence for one in targets}
        if self._guard.settings["stop_controllers"]:
            ways[manager.switcher.name] = "" if manager.present else manager.switcher.absence
        if scales.topic:
            ways[scales.topic] = "" if scales.taken else "has no controller that subscribes"
            if not scales.controller:
                ways[scales.topic] += ", or control_msgs/SpeedScalingFactor is not installed"
        return ways

    def faults(self, now: float) -> Iterator[Finding]:
        ways, manager = self._absences(now), self._controllers
        # A preset names more targets than a cell runs, so only the lack of all is an error.
        if all(absence or self._is_idle(name) for name, absence in ways.items()):
            level = DiagnosticStatus.ERROR
            ways = {name: ways[name] or _IDLE for name in ways}
        else:
            level = DiagnosticStatus.WARN
        yield from ((level, f"{name} {absence}") for name, absence in ways.items() if absence)
        if not ways:
            text = "set cancel_actions, trigger_services or speed_scaling_topic"
            yield DiagnosticStatus.ERROR, f"nothing obeys the guard; {text}"
        for target in self.targets:
            if target.failure:
                yield DiagnosticStatus.ERROR, f"{target.name} {target.failure}"
        for action in self._arms(now):
            if others := action.unwatched(self._guard.joints(now)):
                text = (
                    f"the estimator lacks {', '.join(others)} of {action.controller}, so there is "
                    "no retreat, and a trajectory that is no goal may go on at the resume"
                )
                yield DiagnosticStatus.WARN, text
        if manager.failure:
            yield DiagnosticStatus.ERROR, f"{manager.switcher.name} {manager.failure}"
