"""The one schema behind ROS declarations, `--set`, YAML files and the reference page."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import InputError
from ..labels import COLLISION, CONTACT, FREE
from .guard import GUARD
from .learners import LEARNERS
from .node import NODE
from .parameter import Parameter
from .pipeline import PIPELINE
from .urdf import URDF, check_tool_offset

__all__ = [
    "SCHEMA",
    "Parameter",
    "Parameters",
    "check_parameters",
    "flatten",
    "override",
    "resolve_parameters",
]

Parameters = Mapping[str, Any]
"""Values by dotted name."""

SCHEMA: dict[str, Parameter] = {p.name: p for p in (*PIPELINE, *URDF, *NODE, *LEARNERS)}
GUARD_SCHEMA: dict[str, Parameter] = {p.name: p for p in GUARD}


def flatten(values: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested names as dotted ones."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def find_parameter(name: str, schema: Mapping[str, Parameter] = SCHEMA) -> Parameter:
    """The declaration of this name, or `InputError` with the likeliest reason for its lack."""
    if name in schema:
        return schema[name]
    known = SCHEMA | GUARD_SCHEMA
    if name in known:
        raise InputError(f"{name} is the {'estimator' if name in SCHEMA else 'guard'}'s parameter")
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"; did you mean {close[0]!r}?" if close else ""
    raise InputError(f"unknown parameter {name!r}{hint}")


def check_parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    """The given parameters, dotted and typed. Raises `InputError` on a bad name or value."""
    if not isinstance(values, Mapping):
        raise InputError(f"parameters must map names to values, not be {values!r}")
    return {name: find_parameter(name).check(value) for name, value in flatten(values)}


def resolve_parameters(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter: the defaults, overridden by each layer in turn and checked together."""
    values = {name: parameter.default for name, parameter in SCHEMA.items()}
    for layer in layers:
        values.update(check_parameters(layer))
    check_tool_offset(values["urdf.tool_offset"])
    if built_in := {FREE, CONTACT, COLLISION} & {*values["classes.harmless"]}:
        raise InputError(f"classes.harmless takes classes of your own, not {min(built_in)!r}")
    on, off = values["decision.on_probability"], values["decision.off_probability"]
    if off > on:
        raise InputError(
            f"decision.off_probability ({off:g}) must not exceed decision.on_probability ({on:g})"
        )
    return values


def override(
    saved: Mapping[str, Any], changes: Mapping[str, Any], joints: tuple[str, ...]
) -> dict[str, Any]:
    """A model's parameters under the user's. Raises `InputError` where that would discard it."""
    before, values = resolve_parameters(saved), resolve_parameters(saved, changes)
    if joints and values["joints"] and set(values["joints"]) != set(joints):
        raise InputError(
            f"the model has the joints {', '.join(joints)}, not {', '.join(values['joints'])}"
        )
    for parameter in (*PIPELINE, *LEARNERS):
        name = parameter.name
        if joints and parameter.read_only and name != "joints" and values[name] != before[name]:
            raise InputError(
                f"the model was learned with {name} = {before[name]}, not {values[name]}; "
                "drop that setting or train again"
            )
    return values
