"""MoveIt aborts a move that takes much longer than planned, as each slowed one does."""

from collections.abc import Iterable

from rcl_interfaces.msg import ParameterType
from rclpy.node import Node

from .graph import Services, last_part, parent
from .service import Service
from .targets import Target

_MONITORING = "trajectory_execution.execution_duration_monitoring"
_ACTIONS = ("move_action", "execute_trajectory")
WARNING = f"MoveIt aborts slowed moves; set {_MONITORING} to false in move_group"


class MoveIt:
    """`move_group` is looked for beside its actions among the targets, or else beside the guard."""

    def __init__(self, node: Node, actions: Iterable[Target]) -> None:
        self._actions = [one for one in actions if last_part(one.name) in _ACTIONS]
        place = parent(self._actions[0].name) + "/" if self._actions else ""
        self._getter = Service(node, f"{place}move_group/get_parameters", "GetParameters")
        self._monitors = True

    def look(self, services: Services, now: float) -> None:
        self._getter.look(services)
        if (answer := self._getter.take()) is not None:
            # It is on unless it was set.
            switches = (one for one in answer.values if one.type == ParameterType.PARAMETER_BOOL)
            self._monitors = all(one.bool_value for one in switches)
        self._getter.keep_asking(now, names=[_MONITORING])

    @property
    def aborts_slowed_moves(self) -> bool:
        there = self._getter.present or any(one.service.present for one in self._actions)
        return there and self._monitors
