"""Finds the incidents that recur at the same place in the cycle."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..estimator.sample import Array
from .incident import Incident

GROUP_PREFIX = "group-"

NEAR_RAD = 0.3
"""Wide enough to lead from one slot of a pallet to the next, or from one picked part to another."""
RESTING_RAD_S = 0.1
SPEED_RATIO = 3.0
HEADING_COSINE = 0.7

# A real touch at a false alarm's place must not be marked `free` along with it.
HARDNESS_RATIO = 2.0
DURATION_RATIO = 2.0
BRIEF_S = 0.2
"""Shorter alarms differ in length by chance."""
PUSH_COSINE = 0.9

# Bounds the work. These are the latest cycles, which go through every slot of a usual pallet.
_MEMBERS_COMPARED = 50


def group(
    incidents: Iterable[Incident], begun: Iterable[list[Incident]] = ()
) -> list[list[Incident]]:
    """Each joins a group if it is like its oldest member, and near any. The largest comes first."""
    groups = [list(members) for members in begun if members]
    for incident in incidents:
        for members in groups:
            latest = members[-_MEMBERS_COMPARED:]
            if _alike(members[0], incident) and any(_near(one, incident) for one in latest):
                members.append(incident)
                break
        else:
            groups.append([incident])
    return sorted(groups, key=len, reverse=True)


def name_of(members: list[Incident]) -> str:
    """Not a number, which would pass to another group as incidents come and go."""
    return f"{GROUP_PREFIX}{members[0].id}"


def named(groups: Sequence[list[Incident]]) -> dict[str, list[Incident]]:
    """The incidents that each id and each group's name stands for."""
    alone = {one.id: [one] for members in groups for one in members}
    # By any member, so that a name still holds when the oldest has made room.
    return alone | {f"{GROUP_PREFIX}{one.id}": members for members in groups for one in members}


def _alike(first: Incident, other: Incident) -> bool:
    """Of one kind, about as hard and as long, and on the same joints in the same direction."""
    kinds = {
        (one.kind, one.over_limit, bool(one.payload), one.joint_names) for one in (first, other)
    }
    if len(kinds) > 1 or not _within(HARDNESS_RATIO, first.hardness, other.hardness):
        return False
    if not _within(DURATION_RATIO, _duration_s(first), _duration_s(other)):
        return False
    if not (first.residual and other.residual):
        return first.joints == other.joints
    carried = np.isin(first.joint_names, first.joints + other.joints)
    pushes = np.array([first.residual, other.residual])[:, carried]
    # The score alone would not do, since the noise that it is measured in differs by payload.
    sizes = np.linalg.norm(pushes, axis=1)
    return _cosine(*pushes) > PUSH_COSINE and _within(HARDNESS_RATIO, *sizes)


def _near(first: Incident, other: Incident) -> bool:
    """In about the same pose, and both at rest or going the same way."""
    if not (first.position and other.position):
        return False
    (pose, velocity), (other_pose, other_velocity) = _in_radians(first), _in_radians(other)
    # An endless joint is in the same pose after a whole turn.
    if np.abs((pose - other_pose + math.pi) % math.tau - math.pi).max() > NEAR_RAD:
        return False
    speeds = np.abs([velocity, other_velocity]).max(axis=1).clip(RESTING_RAD_S)
    same_way = speeds.min() == RESTING_RAD_S or _cosine(velocity, other_velocity) > HEADING_COSINE
    return same_way and _within(SPEED_RATIO, *speeds)


def _duration_s(incident: Incident) -> float:
    return math.inf if incident.end is None else max(incident.end - incident.start, BRIEF_S)


def _in_radians(incident: Incident) -> Array:
    values = np.array([incident.position, incident.velocity or [0.0] * len(incident.position)])
    return np.radians(values) if incident.degrees else values


def _within(ratio: float, first: float, other: float) -> bool:
    return bool(max(first, other) <= ratio * min(first, other))


def _cosine(first: Array, other: Array) -> float:
    return float(first @ other / (np.linalg.norm(first) * np.linalg.norm(other) or 1.0))
