"""What the Settings view shows, and the parameters that it may change."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..estimator import InputError
from ..estimator.parameters import GUARD_SCHEMA, SCHEMA
from ..estimator.parameters.files import GUARD_NAME, NODE_NAME
from ..offline.tables import Table
from ..ros.remote import Remote

TUNED = {
    NODE_NAME: [
        SCHEMA[name]
        for name in (
            "contact.threshold",
            "collision.threshold",
            "contact.require_n",
            "contact.ignore_below_n",
            "classes.harmless",
            "decision.latch_collision",
            "learning.enabled",
        )
    ],
    # Neither `shadow` nor `resume`, which would end a stop as an override does.
    GUARD_NAME: [GUARD_SCHEMA[name] for name in ("slow_scale", "ramp_s", "retreat_distance")],
}
OWNERS = {one.name: node for node, parameters in TUNED.items() for one in parameters}
_READING_S = 2.0


async def settings_view(remote: Remote) -> dict[str, Any]:
    """The values of `panel/settings.html`. What a silent node would have given is `None`."""
    estimator, guard = (remote.diagnostics(node) for node in (NODE_NAME, GUARD_NAME))
    return {
        "estimator": await _parameters(remote, NODE_NAME),
        "guard": await _parameters(remote, GUARD_NAME),
        "findings": estimator and estimator["message"].split(" | "),
        "targets": guard and _table(guard, "target ", "Target", "Health"),
        "wear": estimator and _table(estimator, "wear: ", "Joint", "Against the model's own"),
    }


async def _parameters(remote: Remote, node: str) -> list[tuple[Any, str]] | None:
    with suppress(InputError):
        values = await remote.values_of(node, [one.name for one in TUNED[node]], _READING_S)
        return [(one, _as_typed(values[one.name])) for one in TUNED[node] if one.name in values]
    return None


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return value if isinstance(value, str) else str(value).lower().removesuffix(".0")


def _table(diagnostics: Mapping[str, str], prefix: str, *header: str) -> Table:
    keys = [key for key in diagnostics if key.startswith(prefix)]
    rows = [(key.removeprefix(prefix), diagnostics[key]) for key in keys]
    return Table(header, rows, text_columns=2)
