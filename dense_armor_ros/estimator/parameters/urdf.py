"""Parameters of the rigid-body model."""

from collections.abc import Sequence

from ..errors import InputError
from .parameter import Parameter

URDF = (
    Parameter(
        "urdf.path",
        "",
        "URDF file, for forces, the touched link and the payload's mass. Needs Pinocchio. "
        "Empty: the one stored in the model, if any.",
    ),
    Parameter(
        "urdf.topic",
        "robot_description",
        "Topic on which the node gets the URDF, unless urdf.path is set. Of several, it keeps the "
        "one that fits. Empty: none.",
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
        "urdf.spring_joints",
        (),
        "Joints that a spring balances. Their gains must be given, and are not checked.",
        item=str,
    ),
    Parameter(
        "urdf.warm_up_s",
        11.0,  # Less may miss part of a cycle, whose moves then alarm.
        "Motion to see before labels are given, with a URDF that fits.",
        1.0,
        3600.0,
    ),
    Parameter(
        "contact.require_n",
        0.0,
        "While the moving arm could not feel this force at the tool, the condition is insensitive: "
        "the heartbeat is false and the guard slows. Without newtons that is always so. 0 is off.",
        0.0,
        100000.0,
    ),
    Parameter(
        "contact.ignore_below_n",
        0.0,
        "With a URDF that gives newtons, a steady force at the tool under this does not alarm, "
        "whether a hose or a person exerts it. The sensitivity rises by as much. 0 is off.",
        0.0,
        100000.0,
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


def check_tool_offset(offset: Sequence[float]) -> None:
    if len(offset) not in (0, 3):
        raise InputError(f"urdf.tool_offset must be x, y and z, not {len(offset)} values")
