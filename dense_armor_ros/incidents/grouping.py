"""Finds the incidents that recur at the same place in the cycle."""

import math
from collections.abc import Iterable

import numpy as np

from ..estimator.sample import Array
from .incident import Incident

GROUP_PREFIX = "group-"
SAME_POSE_RAD = 0.1
SAME_MOMENT_S = 0.1
"""An alarm begins a little earlier or later on each cycle, which in motion is another pose."""
MOVING_RAD_S = 0.1
SAME_HARDNESS = 2.0
"""A real hit at a false alarm's place must not be marked `free` along with it."""


def group(incidents: Iterable[Incident]) -> list[list[Incident]]:
    """Each joins the first group whose oldest member it resembles. The largest comes first."""
    groups: list[list[Incident]] = []
    for incident in incidents:
        home = next((one for one in groups if recurs(one[0], incident)), None)
        if home is None:
            groups.append([incident])
        else:
            home.append(incident)
    return sorted(groups, key=len, reverse=True)


def name_of(members: list[Incident]) -> str:
    """Not a number, which would pass to another group as incidents come and go."""
    return f"{GROUP_PREFIX}{members[0].id}"


def recurs(first: Incident, other: Incident) -> bool:
    """Whether two alarms were alike, and at the same pose, direction of travel and payload."""
    low, high = sorted((first.hardness, other.hardness))
    return (
        (first.kind, first.payload, first.joint_names, first.over_limit)
        == (other.kind, other.payload, other.joint_names, other.over_limit)
        and high <= SAME_HARDNESS * low
        and _same_push(first, other)
        and _same_place(first, other)
    )


def _same_push(first: Incident, other: Incident) -> bool:
    """Some joint carried both, and none that did was pushed the other way."""
    ours, theirs = first.carried(), other.carried()
    products = [(ours[joint] or 0.0) * (theirs[joint] or 0.0) for joint in ours.keys() & theirs]
    return min(products) >= 0.0 if products else not (ours or theirs)


def _same_place(first: Incident, other: Incident) -> bool:
    if not all(one.position and one.velocity for one in (first, other)):
        return False
    (pose, velocity), (other_pose, other_velocity) = _in_radians(first), _in_radians(other)
    # An endless joint is in the same pose after a whole turn.
    apart = np.abs((pose - other_pose + math.pi) % math.tau - math.pi)
    speeds = np.abs([velocity, other_velocity])
    if (apart > SAME_POSE_RAD + SAME_MOMENT_S * speeds.max(axis=0)).any():
        return False
    return bool(speeds.max(axis=1).min() < MOVING_RAD_S or velocity @ other_velocity > 0.0)


def _in_radians(incident: Incident) -> Array:
    values = np.array([incident.position, incident.velocity])
    return np.radians(values) if incident.degrees else values
