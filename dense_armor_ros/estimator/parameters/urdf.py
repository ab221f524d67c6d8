"""Parameters of the rigid-body model."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError
from .parameter import Parameter
from .pipeline import PIPELINE

# Less may miss part of a cycle, whose moves then alarm.
_WARM_UP_S = 11.0
_USUAL_WARM_UP_S = next(one.default for one in PIPELINE if one.name == "learning.warm_up_s")

URDF = (
    Parameter(
        "urdf.path",
        "",
        "URDF file, for forces, the touched link and the payload's mass. Needs Pinocchio. "
        "Empty: the one stored in the model, if any.",
    ),
    Parameter(
        "urdf.topic",
        "",
        "Topic on which the node gets the URDF, usually robot_description. Empty: none.",
        read_only=True,
    ),
    Parameter("urdf.tool_link", "", "Link that holds the tool point. Empty: the end of the chain."),
    Parameter(
        "urdf.tool_offset",
        (),
        "The tool point in that link's frame, as x, y and z in metres.",
        -10.0,
        10.0,
        item=float,
    ),
    Parameter(
        "urdf.effort_gains",
        (),
        "N m for one unit of effort, signed, one per joint in the order of joints; a single value "
        "holds for all. Empty or 0: estimated against gravity.",
        -1e9,
        1e9,
        item=float,
    ),
    Parameter(
        "urdf.warm_up_s",
        _WARM_UP_S,
        "Motion to see before labels are given, with a URDF that fits. "
        "A learning.warm_up_s that you set holds instead.",
        1.0,
        3600.0,
    ),
    Parameter(
        "payload.max_kg",
        0.0,
        "With a URDF, a weight up to this that comes or goes at a standstill is weighed and does "
        "not alarm. That also excuses a vertical force of up to this weight on a standing tool, "
        "such as a downward pull, or a hand that lifts the part. 0 is off.",
        0.0,
        10000.0,
    ),
)


def with_set_warm_up(layer: dict[str, Any]) -> dict[str, Any]:
    """A warm-up that the user sets holds with a URDF too, unless that has its own beside it."""
    if "learning.warm_up_s" in layer:
        return {"urdf.warm_up_s": layer["learning.warm_up_s"]} | layer
    return layer


def warm_up_s(parameters: Mapping[str, Any]) -> float:
    """With a URDF that fits. A full parameter file has both values, of which one was edited."""
    short, usual = parameters["urdf.warm_up_s"], parameters["learning.warm_up_s"]
    return float(usual if short == _WARM_UP_S and usual != _USUAL_WARM_UP_S else short)


def check_tool_offset(offset: Sequence[float]) -> None:
    if len(offset) not in (0, 3):
        raise InputError(f"urdf.tool_offset must be x, y and z, not {len(offset)} values")
