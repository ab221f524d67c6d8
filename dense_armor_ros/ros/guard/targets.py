"""The actions and services that stop the robot. Nothing here waits for an answer."""

import math
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default
from rclpy.serialization import deserialize_message
from std_srvs.srv import Trigger

from ..messages import check_topic

PATIENCE_S = 1.0
"""A target that takes longer to answer, or to end a goal, is reported."""
_CANCEL_EVERY_S = 0.1
_UNFINISHED = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


class Target:
    """A service that is called from `ask` on, as soon as it is there, until `release`."""

    _repeat_s = math.inf

    def __init__(self, node: Node, kind: type, name: str, suffix: str = "") -> None:
        self.name = node.resolve_topic_name(check_topic(name))
        self.failure = ""
        """What went wrong at the latest stop."""
        self._client = node.create_client(kind, name + suffix)
        self._request = self._client.srv_type.Request()
        self._answer: Any = None
        self._sent_at = 0.0
        self._due_at = math.inf

    @property
    def present(self) -> bool:
        return self._client.service_is_ready()

    @property
    def unanswered(self) -> bool:
        return self._answer is not None and not self._answer.done()

    def ask(self, now: float) -> None:
        self.failure, self._due_at = "", now
        self._send_if_due(now)

    def release(self) -> None:
        self._due_at = math.inf

    def poll(self, now: float) -> None:
        if self.unanswered and now - self._sent_at > PATIENCE_S:
            self.failure = f"did not answer within {PATIENCE_S:g} s"
        elif self._answer is not None and self._answer.done():
            self.failure = self._refusal(self._answer.result()) or self.failure
            self._answer = None
        if not self.unanswered or now - self._sent_at > PATIENCE_S:
            self._send_if_due(now)

    def _send_if_due(self, now: float) -> None:
        if now >= self._due_at and self.present:
            if self.unanswered:
                self._client.remove_pending_request(self._answer)
            self._answer, self._sent_at = self._client.call_async(self._request), now
            self._due_at = now + self._repeat_s

    def _refusal(self, response: Any) -> str:
        raise NotImplementedError


class TriggerTarget(Target):
    def __init__(self, node: Node, name: str) -> None:
        super().__init__(node, Trigger, name)

    def _refusal(self, response: Trigger.Response) -> str:
        return "" if response.success else f"refused: {response.message[:200]!r}"


class ActionTarget(Target):
    """An action of any type. A `CancelGoal` request with no goal and no stamp cancels all."""

    _repeat_s = _CANCEL_EVERY_S

    def __init__(self, node: Node, name: str) -> None:
        super().__init__(node, CancelGoal, name, "/_action/cancel_goal")
        self._status: bytes | None = None
        self._unfinished_since: dict[bytes, float] = {}
        # Raw, since the list can be long and matters only during a stop.
        node.create_subscription(
            GoalStatusArray,
            f"{name}/_action/status",
            self._on_status,
            qos_profile_action_status_default,
            raw=True,
        )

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
        if self._status is not None:
            goals = deserialize_message(self._status, GoalStatusArray).status_list
            ids = [bytes(one.goal_info.goal_id.uuid) for one in goals if one.status in _UNFINISHED]
            if not self._unfinished_since.keys() >= set(ids):
                self._due_at = now
            self._unfinished_since = {one: self._unfinished_since.get(one, now) for one in ids}
            self._status = None
        if now - min(self._unfinished_since.values(), default=now) > PATIENCE_S:
            self.failure = self.failure or f"refused, or took over {PATIENCE_S:g} s, to end a goal"

    def _refusal(self, response: CancelGoal.Response) -> str:
        rejected = response.return_code == CancelGoal.Response.ERROR_REJECTED
        return "refused to cancel" if rejected else ""
