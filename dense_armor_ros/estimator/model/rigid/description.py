"""Reads the links, joints and inertias of a URDF. Meshes and all else are left alone."""

import math
import os
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...sample import Array

MAX_BYTES = 4_000_000
MAX_LINKS = 2000

_KINDS = ("revolute", "continuous", "prismatic", "fixed", "floating", "planar")
_USED = {"link": ("inertial",), "joint": ("parent", "child", "origin", "axis", "limit", "mimic")}
_LARGEST_NUMBER = 1e6
_XACRO = "this is a xacro file; expand it first, with `xacro robot.urdf.xacro > robot.urdf`"


@dataclass(frozen=True)
class Link:
    """A link's mass in kg, and its centre and inertia about that centre in the link's frame."""

    mass: float
    centre: Array
    inertia: Array


@dataclass(frozen=True)
class Joint:
    """A joint, with its `origin` as a homogeneous transform in the parent link's frame."""

    name: str
    kind: str
    parent: str
    child: str
    origin: Array
    axis: Array
    lower: float
    upper: float
    mimic: tuple[str, float, float] | None
    """The joint that this one follows, the multiplier and the offset."""

    @property
    def movable(self) -> bool:
        """Whether it has one degree of freedom. Floating and planar joints count as fixed."""
        return self.kind in _KINDS[:3]


@dataclass(frozen=True)
class Description:
    """A robot as a tree. Each joint comes after the one that carries its parent link."""

    root: str
    links: dict[str, Link]
    joints: tuple[Joint, ...]
    text: str
    """The URDF without what is not used. It parses to the same description."""


def read_description(path: str | os.PathLike[str]) -> Description:
    """Read a URDF file. Raises `InputError` with the path and the cause."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return parse_description(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path}: cannot read the URDF: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_description(text: str | bytes) -> Description:
    """Parse a URDF. Raises `InputError` with the cause."""
    robot = _robot_element(text)
    link_elements, joint_elements = _named(robot, "link"), _named(robot, "joint")
    links = {name: _link(name, element) for name, element in link_elements.items()}
    joints = [_joint(name, element) for name, element in joint_elements.items()]
    root, ordered = _as_tree(links, joints)
    kept = ElementTree.Element("robot")
    for name, element in (*link_elements.items(), *joint_elements.items()):
        copy = ElementTree.SubElement(kept, element.tag, name=name, type=element.get("type", ""))
        for part in filter(lambda part: part.tag in _USED[element.tag], element):
            _shallow_copy(part, copy).extend(_shallow_copy(leaf, None) for leaf in part)
    return Description(root, links, ordered, ElementTree.tostring(kept, "unicode"))


def _shallow_copy(
    element: ElementTree.Element, parent: ElementTree.Element | None
) -> ElementTree.Element:
    copy = ElementTree.Element(element.tag, element.attrib)
    if parent is not None:
        parent.append(copy)
    return copy


def _robot_element(text: str | bytes) -> ElementTree.Element:
    if len(text) > MAX_BYTES:
        raise InputError(f"the URDF is larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        robot = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        if "unbound prefix" in str(error) and "<xacro:" in str(text):
            raise InputError(_XACRO) from error
        raise InputError(f"the URDF is not valid XML: {error}") from error
    for element in robot.iter():
        namespace, _, element.tag = element.tag.rpartition("}")
        if "xacro" in namespace:
            raise InputError(_XACRO)
    if robot.tag != "robot":
        raise InputError(f"this is not a URDF: its top element is <{robot.tag}>, not <robot>")
    return robot


def _named(robot: ElementTree.Element, tag: str) -> dict[str, ElementTree.Element]:
    found: dict[str, ElementTree.Element] = {}
    for element in robot.findall(tag):
        name = element.get("name", "")
        if not name or name in found:
            raise InputError(f"two {tag}s are named {name!r}" if name else f"a {tag} has no name")
        if len(found) == MAX_LINKS:
            raise InputError(f"the URDF has more {tag}s than the limit of {MAX_LINKS}")
        found[name] = element
    return found


def _numbers(owner: str, element: ElementTree.Element | None, key: str, *default: float) -> Array:
    text = None if element is None else element.get(key)
    if element is None or text is None or not text.strip():
        return np.array(default)
    if "${" in text or "$(" in text:
        raise InputError(_XACRO)
    try:
        values = [float(word) for word in text.split()]
    except ValueError:
        values = []
    bound = math.inf if element.tag == "limit" else _LARGEST_NUMBER
    if len(values) != len(default) or not all(abs(value) <= bound for value in values):
        wanted = "a number" if len(default) == 1 else f"{len(default)} numbers"
        raise InputError(f"{owner}: <{element.tag} {key}> must be {wanted}, not {text[:40]!r}")
    return np.array(values)


def _origin(owner: str, parent: ElementTree.Element | None) -> Array:
    element = None if parent is None else parent.find("origin")
    origin = np.eye(4)
    for axis, angle in enumerate(_numbers(owner, element, "rpy", 0.0, 0.0, 0.0)):
        origin[:3, :3] = rotation(np.eye(3)[axis], angle) @ origin[:3, :3]
    origin[:3, 3] = _numbers(owner, element, "xyz", 0.0, 0.0, 0.0)
    return origin


def rotation(axis: Array, angle: float) -> Array:
    """The matrix that turns about a unit axis."""
    cross = np.cross(np.eye(3), axis)
    return np.eye(3) + math.sin(angle) * cross + (1.0 - math.cos(angle)) * cross @ cross


def _link(name: str, element: ElementTree.Element) -> Link:
    owner = f"link {name!r}"
    mass = float(_numbers(owner, element.find("inertial/mass"), "value", 0.0)[0])
    if mass < 0.0:
        raise InputError(f"{owner} has a negative mass")
    moments = element.find("inertial/inertia")
    keys = ["ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz"]
    inertia = np.array([_numbers(owner, moments, key, 0.0) for key in keys]).reshape(3, 3)
    origin = _origin(owner, element.find("inertial"))
    return Link(mass, origin[:3, 3], origin[:3, :3] @ inertia @ origin[:3, :3].T)


def _joint(name: str, element: ElementTree.Element) -> Joint:
    owner, kind = f"joint {name!r}", element.get("type", "")
    if kind not in _KINDS:
        raise InputError(f"{owner}: the type must be one of {', '.join(_KINDS)}, not {kind!r}")
    ends = [element.find(tag) for tag in ("parent", "child")]
    parent, child = ("" if end is None else end.get("link", "") for end in ends)
    axis = _numbers(owner, element.find("axis"), "xyz", 1.0, 0.0, 0.0)
    length = float(np.linalg.norm(axis))
    if kind in _KINDS[:3] and length == 0.0:
        raise InputError(f"{owner} has an axis of zero length")
    limit = None if kind == "continuous" else element.find("limit")
    lower = float(_numbers(owner, limit, "lower", -math.inf)[0])
    upper = float(_numbers(owner, limit, "upper", math.inf)[0])
    mimic = None
    if (follows := element.find("mimic")) is not None:
        multiplier = float(_numbers(owner, follows, "multiplier", 1.0)[0])
        offset = float(_numbers(owner, follows, "offset", 0.0)[0])
        mimic = follows.get("joint", ""), multiplier, offset
    origin = _origin(owner, element)
    return Joint(name, kind, parent, child, origin, axis / (length or 1.0), lower, upper, mimic)


def _as_tree(links: dict[str, Link], joints: list[Joint]) -> tuple[str, tuple[Joint, ...]]:
    if not links:
        raise InputError("the URDF has no links")
    below: dict[str, list[Joint]] = {name: [] for name in links}
    children = set()
    for joint in joints:
        for end in (joint.parent, joint.child):
            if end not in links:
                raise InputError(f"joint {joint.name!r} names the link {end!r}, which is missing")
        if joint.child in children:
            raise InputError(f"link {joint.child!r} is the child of two joints")
        children.add(joint.child)
        below[joint.parent].append(joint)
    roots = [name for name in links if name not in children]
    if len(roots) > 1:
        raise InputError(f"the links {roots[0]!r} and {roots[1]!r} are not joined to each other")
    ordered: list[Joint] = []
    waiting = below[roots[0]][::-1] if roots else []
    while waiting:
        ordered.append(waiting.pop())
        waiting += below[ordered[-1].child][::-1]
    if len(ordered) < len(joints):
        raise InputError("the joints form a loop")
    return roots[0], tuple(ordered)
