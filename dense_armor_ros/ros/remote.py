"""The `panel` node: what the estimator and the guard last said, and calls to their services."""

import asyncio
import json
import math
import time
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Float64, String
from std_srvs.srv import Trigger

from ..estimator import InputError
from ..estimator.parameters.files import GUARD_NAME, NODE_NAME
from .session import Session

SILENT_S = 0.8
"""With the time that it takes to show, a silence is told of within a second."""
_DIAGNOSTICS_LAST_S = 3.0
_NODES = (NODE_NAME, GUARD_NAME)
_TRIGGERS = {
    NODE_NAME: ("clear_collision", "teach_marks", "roll_back"),
    GUARD_NAME: ("resume", "retreat", "allow_warm_up"),
}
# Neither node ever waits for this listener, nor sends it anything twice.
_LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_KEPT = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_FIELDS = {
    Parameter.Type.BOOL.value: "bool_value",
    Parameter.Type.INTEGER.value: "integer_value",
    Parameter.Type.DOUBLE.value: "double_value",
    Parameter.Type.STRING.value: "string_value",
    Parameter.Type.STRING_ARRAY.value: "string_array_value",
}


class Heard(NamedTuple):
    value: Any = None
    at: float = -math.inf

    def within(self, seconds: float) -> Any:
        return self.value if time.monotonic() - self.at < seconds else None


class Answer(NamedTuple):
    success: bool
    message: str


class Unanswered(InputError):
    """A request has gone out, and may yet be carried out."""


class Remote(Node):
    """One thread runs it, and an event loop in another reads and calls."""

    def __init__(self) -> None:
        super().__init__("panel")
        self.arrivals: deque[Heard] = deque(maxlen=100)
        """Each summary, for the reader to take."""
        self._summary = self._scale = Heard()
        self._state: dict[str, Any] | None = None
        self._diagnostics = {self.resolve_topic_name(node)[1:]: Heard() for node in _NODES}
        self._state_subscription: Any = None
        self.create_subscription(String, f"{NODE_NAME}/summary", self._on_summary, _LATEST)
        self.create_subscription(Float64, f"{GUARD_NAME}/speed_scale", self._on_scale, _LATEST)
        many = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, many)
        kinds = {
            "get_parameters": GetParameters,
            "set_parameters_atomically": SetParametersAtomically,
        }
        self._callers = {
            (node, name): self.create_client(kinds.get(name, Trigger), f"{node}/{name}")
            for node in _NODES
            for name in (*kinds, *_TRIGGERS[node])
        }

    def run(self, session: Session) -> None:
        session.executor.add_node(self)
        while not session.stopping:
            session.spin(0.1)

    @property
    def summary(self) -> dict[str, Any] | None:
        """The estimator's `~/summary`, unless it is silent."""
        return self._summary.within(SILENT_S)

    @property
    def last_summary(self) -> dict[str, Any] | None:
        """However old."""
        return self._summary.value

    @property
    def guard(self) -> dict[str, Any] | None:
        """The guard's `~/state`, unless its `~/speed_scale` is silent."""
        return None if self._scale.within(SILENT_S) is None else self._state

    @property
    def had_guard(self) -> bool:
        return self._scale.value is not None

    def diagnostics(self, node: str) -> dict[str, str] | None:
        """A node's values, and its `message`, unless it is silent."""
        heard = self._diagnostics[self.resolve_topic_name(node)[1:]]
        return heard.within(_DIAGNOSTICS_LAST_S) if self._hears(node) else None

    async def trigger(self, node: str, service: str, timeout_s: float) -> Answer:
        response = await self._call(node, service, Trigger.Request(), timeout_s)
        return Answer(response.success, response.message)

    async def values_of(self, node: str, names: Sequence[str], timeout_s: float) -> dict[str, Any]:
        request = GetParameters.Request(names=list(names))
        values = (await self._call(node, "get_parameters", request, timeout_s)).values
        return {
            name: getattr(value, _FIELDS[value.type])
            for name, value in zip(names, values, strict=False)
            if value.type in _FIELDS
        }

    async def assign(self, node: str, name: str, text: str, timeout_s: float) -> Answer:
        """The node itself reads the text as the parameter's type."""
        change = Parameter(name, value=text).to_parameter_msg()
        request = SetParametersAtomically.Request(parameters=[change])
        result = (await self._call(node, "set_parameters_atomically", request, timeout_s)).result
        return Answer(result.successful, result.reason)

    def _hears(self, node: str) -> bool:
        return bool(self.guard if node == GUARD_NAME else self.summary)

    async def _call(self, node: str, service: str, request: Any, timeout_s: float) -> Any:
        client, name = self._callers[node, service], self.resolve_topic_name(node)
        # A node that hangs would act on the request whenever it came back.
        if not (self._hears(node) and client.service_is_ready()):
            raise InputError(f"{name} does not answer, so nothing was asked of it")
        call, deadline = client.call_async(request), time.monotonic() + timeout_s
        while not call.done():
            if time.monotonic() > deadline:
                client.remove_pending_request(call)
                raise Unanswered(f"{name} has not answered in {timeout_s:g} s, and may yet do it")
            await asyncio.sleep(0.01)
        return call.result()

    def _on_summary(self, message: String) -> None:
        self._summary = Heard(_object_in(message), time.monotonic())
        self.arrivals.append(self._summary)

    def _on_scale(self, message: Float64) -> None:
        if self._scale.within(SILENT_S) is None:
            self._ask_for_the_state()
        self._scale = Heard(message.data, time.monotonic())

    def _ask_for_the_state(self) -> None:
        """It is sent only when it changes, and what came before a silence may be another guard's.
        A new subscription gets the present one."""
        if self._state_subscription:
            self.destroy_subscription(self._state_subscription)
        self._state = None
        self._state_subscription = self.create_subscription(
            String, f"{GUARD_NAME}/state", self._on_state, _KEPT
        )

    def _on_state(self, message: String) -> None:
        self._state = _object_in(message)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if (node := status.name.partition(":")[0]) in self._diagnostics:
                values = {one.key: one.value for one in status.values}
                heard = Heard({**values, "message": status.message}, time.monotonic())
                self._diagnostics[node] = heard


def _object_in(message: String) -> dict[str, Any] | None:
    try:
        value = json.loads(message.data)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
