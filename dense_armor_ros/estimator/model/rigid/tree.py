"""A description reduced to the bodies that the measured joints move."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ...sample import Array
from .description import Connection, Description, import_pinocchio

MAX_BODIES = 32

_FINGER_STROKE_M = 0.12
_PLACEHOLDER_KG = 0.002
_LARGEST_NUMBER = 1e6


@dataclass(frozen=True)
class Joint:
    name: str
    child: str
    mimic: tuple[str, float, float] | None
    kind: str
    """`revolute` or `prismatic`."""
    axis: Array
    stroke: float
    """Between its limits."""
    locked: float
    """Where it is taken to be if it is not measured."""


@dataclass(frozen=True)
class Body:
    """The links that one joint carries rigidly. Everything is in that joint's child's frame."""

    joint: Joint
    parent: int
    """The index of the body that carries it, or -1 for the root."""
    placement: Array
    driver: tuple[int, float, float]
    """The measured joint that moves it, with a mimic joint's multiplier and offset."""
    inertia: Array
    """Mass, first moments and inertia about the origin, in Pinocchio's order."""
    tip: tuple[str, Array]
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
    model = _reduced(description.model, drivers)
    moving = [joint for joint in description.joints if joint.name in drivers]
    index_of = {0: -1} | {model.getJointId(joint.name): i for i, joint in enumerate(moving)}
    body_frame = import_pinocchio().FrameType.BODY
    frames = {frame.name: frame for frame in model.frames if frame.type == body_frame}
    bodies = []
    for joint in moving:
        number, fixed = model.getJointId(joint.name), {joint.child: None}
        for other in description.joints:
            if other.fixed and other.parent in fixed:
                fixed[other.child] = None
        places = [(link, frames[link].placement.translation.copy()) for link in fixed]
        tip = max(reversed(places), key=lambda place: np.linalg.norm(place[1]))
        bodies.append(
            _body(model, joint, index_of[model.parents[number]], drivers[joint.name], tip)
        )
    ends = _ends(bodies)
    tool_link = tool_link or bodies[ends[0]].tip[0]
    tool = _carrier(description, moving, tool_link)
    if tool < 0:
        fault = "is not moved by the joints" if tool_link in frames else "is not in the URDF"
        raise InputError(
            f"urdf.tool_link {tool_link!r} {fault}; the arm ends in {bodies[ends[0]].tip[0]!r}"
        )
    point = frames[tool_link].placement.act(np.array(tool_offset or (0.0, 0.0, 0.0), float))
    described = np.isin(np.arange(len(joints)), [body.driver[0] for body in bodies])
    doubt = _placeholders(description.model, bodies)
    return Tree(description.root, bodies, described, tool, point, sorted({tool, *ends}), doubt)


def _reduced(model: Any, moving: Iterable[str]) -> Any:
    pinocchio = import_pinocchio()
    locked = sorted({*range(1, model.njoints)} - {model.getJointId(name) for name in moving})
    pose = np.clip(pinocchio.neutral(model), model.lowerPositionLimit, model.upperPositionLimit)
    return pinocchio.buildReducedModel(model, locked, pose) if locked else model


def _body(
    model: Any,
    joint: Connection,
    parent: int,
    driver: tuple[int, float, float],
    tip: tuple[str, Array],
) -> Body:
    pinocchio, number = import_pinocchio(), model.getJointId(joint.name)
    at, column = model.joints[number].idx_q, model.joints[number].idx_v
    jacobian = pinocchio.computeJointJacobian(
        model, model.createData(), pinocchio.neutral(model), number
    )
    linear, angular = jacobian.reshape(2, 3, -1)[:, :, column]
    inertia, placement = model.inertias[number], model.jointPlacements[number].homogeneous
    if not (linear + angular).any():
        raise InputError(f"joint {joint.name!r} has an axis of zero length")
    parameters = inertia.toDynamicParameters()
    if inertia.mass < 0.0 or not np.abs([*parameters, *placement.flat]).max() < _LARGEST_NUMBER:
        raise InputError(f"link {joint.child!r} has a negative mass, or an absurd mass or place")
    lower, upper = model.lowerPositionLimit[at], model.upperPositionLimit[at]
    travel = upper - lower, min(max(0.0, lower), upper)
    kind = "prismatic" if linear.any() else "revolute"
    moving = Joint(joint.name, joint.child, joint.mimic, kind, linear + angular, *travel)
    return Body(moving, parent, placement, driver, parameters, tip)


def _carrier(description: Description, moving: list[Connection], link: str) -> int:
    """The index of the body that a link is part of, or -1."""
    for joint in reversed(description.joints):
        if joint.child == link:
            if joint in moving:
                return moving.index(joint)
            link = joint.parent
    return -1


def match_joints(description: Description, joints: Sequence[str]) -> dict[str, int]:
    """The index among `joints` of each URDF joint that is one. Either side may have a prefix."""
    known = [joint.name for joint in description.joints if not joint.fixed]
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
            if not joint.fixed and joint.mimic and joint.mimic[0] in drivers:
                index, multiplier, offset = drivers[joint.mimic[0]]
                _, factor, shift = joint.mimic
                drivers.setdefault(
                    joint.name, (index, factor * multiplier, factor * offset + shift)
                )
    return drivers


def point_mass(points: Array) -> Array:
    """The ten inertial parameters of one kilogram at each point, along the last axis."""
    x, y, z = np.moveaxis(points, -1, 0)
    moments = y * y + z * z, -x * y, x * x + z * z, -x * z, -y * z, x * x + y * y
    return np.stack([np.ones_like(x), x, y, z, *moments], axis=-1)


def _ends(bodies: list[Body]) -> list[int]:
    """The last body of each arm, the longest arm's first. Fingers are no part of an arm."""
    followed = {body.joint.mimic[0] for body in bodies if body.joint.mimic}
    arm = set(range(len(bodies)))
    for index in reversed(range(len(bodies))):
        joint, parent = bodies[index].joint, bodies[index].parent
        short = joint.kind == "prismatic" and joint.stroke < _FINGER_STROKE_M
        paired = joint.mimic is not None or joint.name in followed
        branches = sum(body.parent == parent for body in bodies) > 1
        last = all(bodies[other].parent != index for other in arm)
        if last and parent >= 0 and (short or (paired and (branches or parent not in arm))):
            arm.remove(index)
    depths: list[int] = []
    for body in bodies:
        depths.append(depths[body.parent] + 1 if body.parent >= 0 else 0)
    return sorted(arm - {bodies[index].parent for index in arm}, key=lambda i: (-depths[i], i))


def _placeholders(model: Any, bodies: list[Body]) -> str:
    if sum(body.inertia[0] > _PLACEHOLDER_KG for body in bodies) <= len(bodies) / 2:
        return "most of its links have no mass"
    # A link's own inertia is its joint's, less those of the links that are fixed to it.
    links = np.array([inertia.toDynamicParameters()[:4] for inertia in model.inertias])
    for frame in model.frames:
        carrier = frame.parentJoint if hasattr(frame, "parentJoint") else frame.parent
        links[carrier] -= frame.placement.act(frame.inertia).toDynamicParameters()[:4]
    links = links[[model.getJointId(body.joint.name) for body in bodies]].round(9)
    if len(set(links[:, 0])) == 1 and len(links) > (3 if links[:, 1:].any() else 2):
        return f"every link has the same placeholder mass, {links[0, 0]:g} kg"
    return ""
