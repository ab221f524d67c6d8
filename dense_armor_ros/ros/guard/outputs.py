"""Carries the guard's orders out, and knows what stands in their way."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from .machine import STOPPED, Order
from .scale import controller_topic, own_topic
from .targets import ActionTarget, TriggerTarget

Finding = tuple[bytes, str]
"""A diagnostic level and its text."""


class Outputs:
    """In shadow the targets are only looked for, and the guard's scale stays 1."""

    def __init__(
        self, node: Node, settings: Mapping[str, Any], on_ceiling: Callable[[], None]
    ) -> None:
        self._shadow, self._scaling_topic = settings["shadow"], settings["speed_scaling_topic"]
        self._actions = [
            ActionTarget(node, name) for name in dict.fromkeys(settings["cancel_actions"])
        ]
        self._triggers = [
            TriggerTarget(node, name) for name in dict.fromkeys(settings["trigger_services"])
        ]
        self.targets = [*self._actions, *self._triggers]
        self._controller = None
        if self._scaling_topic:
            self._controller = controller_topic(node, self._scaling_topic, on_ceiling)
        self._scales = [own_topic(node, on_ceiling)]
        if self._controller and not self._shadow:
            self._scales.append(self._controller)
        self._stopped, self._triggered = False, 0
        self.scale = 0.0
        """As published, which is at most an operator's."""

    def obey(self, order: Order, now: float, beat: bool = False) -> None:
        stopped = order.state == STOPPED and not self._shadow
        if stopped and not self._stopped:
            for action in self._actions:
                action.ask(now)
        if stopped and order.triggers != self._triggered:
            for trigger in self._triggers:
                trigger.ask(now)
        if not stopped:
            for target in self.targets:
                target.release()
        self._stopped, self._triggered = stopped, order.triggers
        wanted = 1.0 if self._shadow else order.scale
        self.scale = min(wanted, *(topic.ceiling for topic in self._scales))
        for topic in self._scales:
            topic.publish(self.scale, beat)

    def poll(self, now: float) -> None:
        for target in self.targets:
            target.poll(now)

    @property
    def can_slow(self) -> bool:
        """Whether anything listens to the speed scale."""
        return any(topic.heard for topic in self._scales)

    def ceilings(self) -> Iterator[str]:
        for topic in self._scales:
            if topic.ceiling < 1.0:
                yield f"another publisher on {topic.name} holds the scale to {topic.ceiling:g}"

    def faults(self) -> Iterator[Finding]:
        missing = [target.name for target in self.targets if not target.present]
        if self._controller and not self._controller.heard:
            missing.append(self._controller.name)
        # A preset names more targets than a cell runs, so only the lack of all is an error.
        reachable = len(missing) < len(self.targets) + bool(self._controller)
        level = DiagnosticStatus.WARN if reachable else DiagnosticStatus.ERROR
        for name in missing:
            yield level, f"{name} is missing"
        for target in self.targets:
            if target.failure:
                yield DiagnosticStatus.ERROR, f"{target.name} {target.failure}"
        if self._scaling_topic and not self._controller:
            text = "control_msgs/SpeedScalingFactor is not installed"
            yield level, f"{text}, so nothing is sent on {self._scaling_topic}"
        if not (self.targets or self._scaling_topic or self.can_slow):
            text = "set cancel_actions, trigger_services or speed_scaling_topic"
            yield DiagnosticStatus.ERROR, f"nothing obeys the guard; {text}"
