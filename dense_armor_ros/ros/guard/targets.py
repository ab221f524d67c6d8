"""The actions and services that stop the robot. Nothing here waits for an answer."""

import math
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default
from rclpy.serialization import deserialize_message

from ..messages import check_topic
from .graph import CANCEL
from .service import LATE, PATIENCE_S, Service

UNFINISHED = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)
_CANCEL_EVERY_S = 0.1


class Target:
    """A service that is called from `ask` on, as soon as it is there, until `release`."""

    _repeat_s = math.inf

    def __init__(self, name: str, service: Service) -> None:
        self.name, self.service = name, service
        self.failure = ""
        """What went wrong at the latest stop."""
        self._due_at = math.inf

    def ask(self, now: float) -> None:
        self.failure = ""
        self.repeat(now)

    def repeat(self, now: float) -> None:
        self._due_at = now
        self._send_if_due(now)

    def release(self, now: float) -> None:
        self._due_at = math.inf

    def poll(self, now: float) -> None:
        if (answer := self.service.take()) is not None:
            self.failure = self._refusal(answer) or self.failure
        elif self.service.is_late(now):
            self.failure = LATE
        if not self.service.unanswered or self.service.is_late(now):
            self._send_if_due(now)

    def _send_if_due(self, now: float) -> None:
        if now >= self._due_at and self.service.present:
            self.service.send(self._request(), now)
            self._due_at = now + self._repeat_s

    def _request(self) -> Any:
        return self.service.request()

    def _refusal(self, response: Any) -> str:
        raise NotImplementedError


class ServiceTarget(Target):
    """A `Trigger` or an `Empty`, or a `SetBool`, which is a pause that `release` undoes."""

    def __init__(self, node: Node, name: str) -> None:
        service = Service(node, name, "Trigger", "Empty", "SetBool")
        super().__init__(service.name, service)
        self.paused = False

    @property
    def is_pause(self) -> bool:
        return self.service.kind == "SetBool"

    def ask(self, now: float) -> None:
        self.paused = True
        super().ask(now)

    def release(self, now: float) -> None:
        super().release(now)
        if self.is_pause and self.paused:
            self.paused = False
            self.repeat(now)
        self.paused = False

    def _request(self) -> Any:
        return self.service.request(data=self.paused) if self.is_pause else self.service.request()

    def _refusal(self, response: Any) -> str:
        if getattr(response, "success", True):
            return ""
        return f"refused: {response.message[:200]!r}"


class ActionTarget(Target):
    """An action of any type. A `CancelGoal` request with no goal and no stamp cancels all."""

    _repeat_s = _CANCEL_EVERY_S

    def __init__(self, node: Node, name: str) -> None:
        name = node.resolve_topic_name(check_topic(name))
        super().__init__(name, Service(node, name + CANCEL, "CancelGoal"))
        self.service.connect("action_msgs/srv/CancelGoal")
        self._status: bytes | None = None
        self._goals: list[GoalStatus] = []
        self._unfinished_since: dict[bytes, float] = {}
        # Raw, since the list can be long and matters only during a stop.
        node.create_subscription(
            GoalStatusArray,
            f"{name}/_action/status",
            self._on_status,
            qos_profile_action_status_default,
            raw=True,
        )

    @property
    def goals(self) -> list[GoalStatus]:
        """Those that the server still remembers."""
        if self._status is not None:
            self._goals = deserialize_message(self._status, GoalStatusArray).status_list
            self._status = None
        return self._goals

    def ask(self, now: float) -> None:
        super().ask(now)
        self._unfinished_since = dict.fromkeys(self._unfinished_since, now)

    def poll(self, now: float) -> None:
        if self._due_at < math.inf:
            self._watch_goals(now)
        super().poll(now)

    def _on_status(self, serialized: bytes) -> None:
        self._status = serialized

    def _watch_goals(self, now: float) -> None:
        """An rclpy server answers a refusal as it does a success, so only its goals can tell."""
        ids = [bytes(one.goal_info.goal_id.uuid) for one in self.goals if one.status in UNFINISHED]
        if not self._unfinished_since.keys() >= set(ids):
            self._due_at = now
        self._unfinished_since = {one: self._unfinished_since.get(one, now) for one in ids}
        if now - min(self._unfinished_since.values(), default=now) > PATIENCE_S:
            self.failure = self.failure or f"refused, or took over {PATIENCE_S:g} s, to end a goal"

    def _refusal(self, response: CancelGoal.Response) -> str:
        rejected = response.return_code == CancelGoal.Response.ERROR_REJECTED
        return "refused to cancel" if rejected else ""
