"""A client of a service whose type is only known once it appears. Nothing here waits."""

import math
from typing import Any

from rclpy.node import Node

from ..messages import check_topic
from .graph import Services, interface, last_part

PATIENCE_S = 1.0
"""A target that takes longer to answer, or to end a goal, is reported."""
LATE = f"did not answer within {PATIENCE_S:g} s"


class Service:
    """One request at a time. `kinds` are the type names that it may have, in any package."""

    def __init__(self, node: Node, name: str, *kinds: str) -> None:
        self.name = node.resolve_service_name(check_topic(name))
        self.kind = ""
        self.absence = "is missing"
        """Why it is not `present`."""
        self._node, self._kinds = node, kinds
        self._client: Any = None
        self._answer: Any = None
        self._sent_at = -math.inf

    @property
    def present(self) -> bool:
        return self._client is not None and self._client.service_is_ready()

    @property
    def unanswered(self) -> bool:
        return self._answer is not None

    def look(self, services: Services) -> None:
        if self.present:
            return
        self.absence = "is missing"
        # The graph lists the types of clients too, ours among them.
        for name in services.get(self.name, ()):
            if last_part(name) not in self._kinds:
                self.absence = f"is a {name}, not a {' or '.join(self._kinds)}"
            elif last_part(name) != self.kind:
                self.connect(name)
                return

    def connect(self, type_name: str) -> None:
        if not (kind := interface(type_name)):
            self.absence = f"needs {type_name}, which is not installed"
            return
        if self._client:
            self._node.destroy_client(self._client)
        self._client, self._answer = self._node.create_client(kind, self.name), None
        self.kind = last_part(type_name)

    def request(self, **fields: Any) -> Any:
        return self._client.srv_type.Request(**fields)

    def send(self, request: Any, now: float) -> None:
        self.forget()
        self._answer, self._sent_at = self._client.call_async(request), now

    def keep_asking(self, now: float, **fields: Any) -> None:
        """Send at most once in `PATIENCE_S`, whether or not the last was answered."""
        if self.present and now - self._sent_at > PATIENCE_S:
            self.send(self.request(**fields), now)

    def forget(self) -> None:
        if self._answer is not None and not self._answer.done():
            self._client.remove_pending_request(self._answer)
        self._answer = None

    def take(self) -> Any:
        """The answer, once, when it has come."""
        if self._answer is None or not self._answer.done():
            return None
        answer, self._answer = self._answer.result(), None
        return answer

    def is_late(self, now: float) -> bool:
        return self.unanswered and now - self._sent_at > PATIENCE_S
