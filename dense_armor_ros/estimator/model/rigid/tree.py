"""A description reduced to the bodies that the measured joints move."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...errors import InputError
from ...sample import Array
from .description import Description, Joint, Link, rotation

MAX_BODIES = 32

_FINGER_STROKE_M = 0.12
_PLACEHOLDER_KG = 0.002


@dataclass
class Body:
    """The links that one joint carries rigidly. Everything is in that joint's child's frame."""

    joint: Joint
    parent: int
    """The index of the body that carries it, or -1 for the root."""
    placement: Array
    driver: tuple[int, float, float]
    """The measured joint that moves it, with a mimic joint's multiplier and offset."""
    inertia: Array = field(default_factory=lambda: np.zeros(10))
    """Mass, first moments and inertia about the origin, in Pinocchio's order."""
    tip: tuple[str, Array] = ("", np.zeros(3))
    """The farthest link that is fixed to it, and where that is."""


@dataclass(frozen=True)
class Tree:
    """The moving bodies, and the tool point in the frame of body `tool`."""

    root: str
    bodies: list[Body]
    described: np.ndarray
    """For each measured joint, whether the description has it."""
    tool: int
    tool_point: Array
    ends: list[int]
    """The last body of each arm. The tool's is among them."""
    doubt: str
    """Why the masses cannot be real, or ""."""


def reduce_to(
    description: Description, joints: Sequence[str], tool_link: str, tool_offset: Sequence[float]
) -> Tree:
    """Lock every joint that is not measured, at zero or its nearest limit."""
    drivers = _drivers(description, match_joints(description, joints))
    if len(drivers) > MAX_BODIES:
        raise InputError(f"the joints move more bodies than the limit of {MAX_BODIES}")
    bodies: list[Body] = []
    frames = {description.root: (-1, np.eye(4))}
    loose = set()
    for joint in description.joints:
        index, frame = frames[joint.parent]
        frame = frame @ joint.origin
        if joint.name in drivers:
            bodies.append(Body(joint, index, frame, drivers[joint.name]))
            index, frame = len(bodies) - 1, np.eye(4)
        elif joint.movable or joint.parent in loose:
            loose.add(joint.child)
            frame = frame @ _locked(joint)
        frames[joint.child] = index, frame
        if index >= 0:
            body = bodies[index]
            body.inertia += _inertia_in(frame, description.links[joint.child])
            farther = np.linalg.norm(frame[:3, 3]) >= np.linalg.norm(body.tip[1])
            if farther and joint.child not in loose:
                body.tip = joint.child, frame[:3, 3]
    ends = _ends(bodies)
    tool_link = tool_link or bodies[ends[0]].tip[0]
    if tool_link not in frames or frames[tool_link][0] < 0:
        fault = "is not moved by the joints" if tool_link in frames else "is not in the URDF"
        raise InputError(
            f"urdf.tool_link {tool_link!r} {fault}; the arm ends in {bodies[ends[0]].tip[0]!r}"
        )
    tool, frame = frames[tool_link]
    point = frame[:3, :3] @ (tool_offset or (0.0, 0.0, 0.0)) + frame[:3, 3]
    described = np.isin(np.arange(len(joints)), [body.driver[0] for body in bodies])
    doubt = _placeholders([description.links[body.joint.child] for body in bodies], bodies)
    return Tree(description.root, bodies, described, tool, point, sorted({tool, *ends}), doubt)


def match_joints(description: Description, joints: Sequence[str]) -> dict[str, int]:
    """The index among `joints` of each URDF joint that is one. Either side may have a prefix."""
    known = [joint.name for joint in description.joints if joint.movable]
    matches: dict[tuple[str, str], dict[str, int]] = {("", ""): {}}
    for index, measured in enumerate(joints):
        for name in known:
            if measured.endswith(name) or name.endswith(measured):
                prefixes = measured.removesuffix(name), name.removesuffix(measured)
                key = (prefixes[0], "") if measured.endswith(name) else ("", prefixes[1])
                matches.setdefault(key, {})[name] = index
    most = max(map(len, matches.values()))
    best = [key for key, found in matches.items() if len(found) == most]
    if 2 * most < min(len(joints), len(known)) or not most:
        raise InputError(
            f"the URDF is of another robot: it has the joints {_listed(known) or 'none'}, "
            f"and the input has {_listed(joints)}"
        )
    if len(best) > 1 and best[0] != ("", ""):
        raise InputError(
            f"the joints match the URDF with more than one prefix ({_listed(map(''.join, best))}); "
            "use the same names in both"
        )
    return matches[best[0]]


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:8]) + (", ..." if len(every) > 8 else "")


def _drivers(
    description: Description, measured: dict[str, int]
) -> dict[str, tuple[int, float, float]]:
    drivers = {name: (index, 1.0, 0.0) for name, index in measured.items()}
    for _ in range(MAX_BODIES):
        for joint in description.joints:
            if joint.movable and joint.mimic and joint.mimic[0] in drivers:
                index, multiplier, offset = drivers[joint.mimic[0]]
                _, factor, shift = joint.mimic
                drivers.setdefault(
                    joint.name, (index, factor * multiplier, factor * offset + shift)
                )
    return drivers


def _locked(joint: Joint) -> Array:
    frame, position = np.eye(4), min(max(0.0, joint.lower), joint.upper)
    if joint.kind == "prismatic":
        frame[:3, 3] = position * joint.axis
    elif joint.kind == "revolute":
        frame[:3, :3] = rotation(joint.axis, position)
    return frame


def point_mass(points: Array) -> Array:
    """The ten inertial parameters of one kilogram at each point, along the last axis."""
    x, y, z = np.moveaxis(points, -1, 0)
    moments = y * y + z * z, -x * y, x * x + z * z, -x * z, -y * z, x * x + y * y
    return np.stack([np.ones_like(x), x, y, z, *moments], axis=-1)


def _inertia_in(frame: Array, link: Link) -> Array:
    turn = frame[:3, :3]
    inertia = link.mass * point_mass(turn @ link.centre + frame[:3, 3])
    inertia[4:] += (turn @ link.inertia @ turn.T)[np.tril_indices(3)]
    return inertia


def _ends(bodies: list[Body]) -> list[int]:
    """The last body of each arm, the longest arm's first. Fingers are no part of an arm."""
    followed = {body.joint.mimic[0] for body in bodies if body.joint.mimic}
    arm = set(range(len(bodies)))
    for index in reversed(range(len(bodies))):
        joint, parent = bodies[index].joint, bodies[index].parent
        short = joint.kind == "prismatic" and joint.upper - joint.lower < _FINGER_STROKE_M
        paired = joint.mimic is not None or joint.name in followed
        branches = sum(body.parent == parent for body in bodies) > 1
        last = all(bodies[other].parent != index for other in arm)
        if last and parent >= 0 and (short or (paired and (branches or parent not in arm))):
            arm.remove(index)
    depths: list[int] = []
    for body in bodies:
        depths.append(depths[body.parent] + 1 if body.parent >= 0 else 0)
    return sorted(arm - {bodies[index].parent for index in arm}, key=lambda i: (-depths[i], i))


def _placeholders(links: list[Link], bodies: list[Body]) -> str:
    masses = [link.mass for link in links]
    if sum(body.inertia[0] > _PLACEHOLDER_KG for body in bodies) <= len(bodies) / 2:
        return "most of its links have no mass"
    centred = not any(link.centre.any() for link in links)
    if len(set(masses)) == 1 and len(links) > (2 if centred else 3):
        return f"every link has the same placeholder mass, {masses[0]:g} kg"
    return ""
