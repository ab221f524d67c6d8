"""All that a browser can do. Each is a service of a node, or a function of a command."""

import time
from collections.abc import Mapping
from typing import Any, TypeVar

from ..estimator import InputError
from ..estimator.parameters.files import GUARD_NAME, NODE_NAME
from ..ros.remote import Answer, Remote
from .incidents import Incidents
from .settings import OWNERS

Value = TypeVar("Value")

_MOVING = {
    "resume": GUARD_NAME,
    "retreat": GUARD_NAME,
    "allow_warm_up": GUARD_NAME,
    "clear_collision": NODE_NAME,
}
_TEACHING = ("teach_marks", "roll_back")
SEEN_WITHIN_S = 2.0
"""A press that the network has held up for longer must not start the robot."""
_ANSWER_S, _TEACHING_S = 5.0, 120.0


async def act(order: Mapping[str, Any], remote: Remote, incidents: Incidents) -> Answer:
    """Raises `InputError` where no node was asked, or none answered."""
    action = _field(order, "action", str)
    if action in _MOVING:
        if not 0.0 <= time.monotonic() - _field(order, "seen", float) < SEEN_WITHIN_S:
            raise InputError("the press came too late; look at the state, and press again")
        return await remote.trigger(_MOVING[action], action, _ANSWER_S)
    if action in _TEACHING:
        return await remote.trigger(NODE_NAME, action, _TEACHING_S)
    if action == "set":
        name, text = _field(order, "name", str), _field(order, "value", str).strip()
        if name not in OWNERS:
            raise InputError(f"the panel does not set {name!r:.80}")
        success, refusal = await remote.assign(OWNERS[name], name, text, _ANSWER_S)
        return Answer(success, f"{name} is now {text or 'empty'}" if success else refusal)
    if action == "mark":
        name, label = _field(order, "name", str), _field(order, "value", str)
        flags = {flag: order.get(flag) is True for flag in ("new_class", "confirmed")}
        return Answer(True, await incidents.mark(name, label, **flags))
    raise InputError(f"there is no action {action!r:.80}")


def _field(order: Mapping[str, Any], name: str, kind: type[Value]) -> Value:
    if not isinstance(value := order.get(name), kind):
        raise InputError(f"the request lacks its {name}")
    # JSON can spell half a surrogate pair, and a C string ends at a zero.
    if isinstance(value, str) and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
        raise InputError(f"the request's {name} is not text")
    return value
