"""The node's answers to the samples that a `Player` publishes."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import JointState

from ..estimator import Estimate, InputError
from ..estimator.text import newtons_in_words
from .messages import OURS, seconds
from .player import FRAME_ID, Player

_REPORT_WITHIN_S = 3.0
# Bounds the search for an answer's sample when no node answers at all.
_MOST_PENDING = 20_000


class Watcher:
    """Pairs each message on `~/state` with its sample's true label, by the stamp."""

    def __init__(
        self,
        player: Player,
        node: str,
        on_answer: Callable[[Estimate, str | None], None],
        on_unanswered: Callable[[float, str | None], None],
        on_force: Callable[[str], None],
    ) -> None:
        """`on_force` is told the force of each alarm that ends, if the node has a URDF."""
        if not OURS:
            raise InputError("--watch reads ~/state, whose message only a colcon build makes")
        self._player = player
        self._on_answer, self._on_unanswered, self._on_force = on_answer, on_unanswered, on_force
        self._name = player.resolve_topic_name(node).lstrip("/")
        self._pending: deque[tuple[float, str | None]] = deque()
        self.answered = 0
        self.diagnostics: dict[str, str] = {}
        """The values in the node's latest report."""
        self._states = player.create_subscription(
            OURS.StateEstimate, f"{node}/state", self._on_state, 1000
        )
        player.create_subscription(OURS.Incident, f"{node}/incident", self._on_incident, 100)
        player.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)

    def wait_for_node(self, timeout_s: float) -> bool:
        topic = self._states.topic_name
        return self._player.wait_for(lambda: self._player.count_publishers(topic), timeout_s)

    def expect(self, message: JointState, truth: str | None) -> None:
        self._pending.append((seconds(message.header.stamp), truth))
        self._give_up(len(self._pending) - _MOST_PENDING)

    def finish(self) -> None:
        """Wait for the last answers, and for a report that covers them."""
        self._player.wait_for(lambda: not self._pending, _REPORT_WITHIN_S)
        self._give_up(len(self._pending))
        before = self.diagnostics
        self._player.wait_for(lambda: self.diagnostics is not before, _REPORT_WITHIN_S)

    def _give_up(self, count: int) -> None:
        for _ in range(count):
            self._on_unanswered(*self._pending.popleft())

    def _on_incident(self, incident: Any) -> None:
        if not math.isnan(incident.newtons):
            hidden = math.isnan(incident.force.x + incident.force.y + incident.force.z)
            newtons = newtons_in_words(incident.newtons, None, hidden)
            self._on_force(f"{newtons} on {incident.link or 'some link'}")

    def _on_state(self, state: Any) -> None:
        if state.header.frame_id != FRAME_ID:
            return
        stamp = seconds(state.header.stamp)
        index = next((i for i, (time, _) in enumerate(self._pending) if time == stamp), None)
        if index is None:
            return
        self._give_up(index)
        self.answered += 1
        probabilities = dict(zip(state.classes, state.probabilities, strict=True))
        estimate = Estimate(stamp, state.label, probabilities, state.status, reason=state.reason)
        self._on_answer(estimate, self._pending.popleft()[1])

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            if status.name.startswith(f"{self._name}:"):
                self.diagnostics = {value.key: value.value for value in status.values}
