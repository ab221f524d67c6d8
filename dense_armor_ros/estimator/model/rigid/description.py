"""A URDF, cut down to what moves and weighs. Pinocchio reads its geometry and its inertias."""

import codecs
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, tostring
from xml.parsers import expat

from ...errors import InputError

MAX_BYTES = 4_000_000
MAX_LINKS = 2000

_USED = {"link": ("inertial",), "joint": ("parent", "child", "origin", "axis", "limit", "mimic")}
_XACRO = "this is a xacro file; expand it first, with `xacro robot.urdf.xacro > robot.urdf`"
# urdfdom takes any comment and any ampersand, which an XML parser does not.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\w{1,9});)")


class Connection(NamedTuple):
    """A joint's place in the tree."""

    name: str
    parent: str
    child: str
    fixed: bool
    mimic: tuple[str, float, float] | None
    """The joint that this one follows, the multiplier and the offset."""


@dataclass(frozen=True)
class Description:
    """A robot as a tree. It needs no Pinocchio until its `model` is asked for."""

    root: str
    links: tuple[str, ...]
    joints: tuple[Connection, ...]
    """Depth first, in the file's order, which stored weights follow."""
    text: str
    """The URDF without what is not used. It parses to the same description."""

    @cached_property
    def model(self) -> Any:
        """Pinocchio's, of every joint. Raises `InputError` with the cause."""
        model, complaints = _parsed(import_pinocchio(), self.text)
        # After a fault in a link, urdfdom goes on without its mass. A tensor it may do without.
        faults = [one for one in complaints if "inertia element" not in one]
        if model is None or any(not one.startswith("Could not parse inertial") for one in faults):
            raise InputError(f"the URDF is not valid: {'; '.join(faults[:2]) or 'no cause given'}")
        return model

    def __deepcopy__(self, memo: object) -> "Description":
        return self


def import_pinocchio() -> Any:
    """The module. Raises `NoPinocchio` with how to get it."""
    try:
        import pinocchio

        pinocchio.computeJointTorqueRegressor  # noqa: B018  PyPI has another `pinocchio`.
    except (ImportError, AttributeError) as error:
        raise NoPinocchio(
            "a URDF needs Pinocchio: `pip install pin`, or `apt install ros-$ROS_DISTRO-pinocchio` "
            f"({error})"
        ) from error
    return pinocchio


class NoPinocchio(InputError):
    """No fault of the description."""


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
    description = outline(text)
    with suppress(NoPinocchio):
        description.model  # noqa: B018
    return description


def outline(text: str | bytes) -> Description:
    """`parse_description` without Pinocchio's checks."""
    robot = _robot_element(text)
    kept = Element("robot", name="robot", version=robot.get("version", "1.0"))
    for tag, used in _USED.items():
        if len(elements := robot.findall(tag)) > MAX_LINKS:
            raise InputError(f"the URDF has more {tag}s than the limit of {MAX_LINKS}")
        for element in elements:
            copy = SubElement(kept, tag, element.attrib)
            for part in filter(lambda part: part.tag in used, element):
                SubElement(copy, part.tag, part.attrib).extend(
                    Element(x.tag, x.attrib) for x in part
                )
    stored = tostring(kept, "unicode")
    if "${" in stored or "$(" in stored:
        raise InputError(_XACRO)
    links = tuple(link.get("name", "") for link in kept.findall("link"))
    root, joints = _as_tree(links, [_connection(joint) for joint in kept.findall("joint")])
    return Description(root, links, joints, stored)


def _robot_element(text: str | bytes) -> Element:
    if len(text) > MAX_BYTES:
        raise InputError(f"the URDF is larger than the limit of {MAX_BYTES // 10**6} MB")
    if isinstance(text, bytes):
        wide = text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = text.decode("utf-16" if wide else "utf-8", "replace")
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    # Without namespaces, since Gazebo's blocks use prefixes that the file never declares.
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    try:
        parser.Parse(_BARE_AMPERSAND.sub("&amp;", text.lstrip("\ufeff \t\r\n")), True)
    except (expat.ExpatError, ValueError) as error:
        raise InputError(f"the URDF is not valid XML: {error}") from error
    robot = builder.close()
    if any(element.tag.startswith("xacro:") for element in robot.iter()):
        raise InputError(_XACRO)
    if robot.tag != "robot":
        raise InputError(f"this is not a URDF: its top element is <{robot.tag}>, not <robot>")
    return robot


def _connection(joint: Element) -> Connection:
    """Pinocchio keeps no mimic joints before version 3.5, nor since then in any order."""
    name, mimic, ends = joint.get("name", ""), None, map(joint.find, ("parent", "child"))
    parent, child = ("" if end is None else end.get("link", "") for end in ends)
    if (follows := joint.find("mimic")) is not None:
        try:
            numbers = float(follows.get("multiplier", 1.0)), float(follows.get("offset", 0.0))
        except ValueError as error:
            raise InputError(f"joint {name!r}: <mimic> needs numbers: {error}") from error
        mimic = follows.get("joint", ""), *numbers
    fixed = joint.get("type") not in ("revolute", "continuous", "prismatic")
    return Connection(name, parent, child, fixed, mimic)


def _as_tree(
    links: tuple[str, ...], joints: list[Connection]
) -> tuple[str, tuple[Connection, ...]]:
    """urdfdom lets a loop pass, on which Pinocchio would overflow the stack."""
    below: dict[str, list[Connection]] = {}
    children = set()
    for joint in joints:
        if joint.child in children:
            raise InputError(f"link {joint.child!r} is the child of two joints")
        children.add(joint.child)
        below.setdefault(joint.parent, []).append(joint)
    roots = [name for name in dict.fromkeys([*links, *below]) if name not in children]
    ordered: list[Connection] = []
    waiting = [joint for root in roots for joint in below.get(root, [])][::-1]
    while waiting:
        ordered.append(waiting.pop())
        waiting += below.get(ordered[-1].child, [])[::-1]
    if len(ordered) < len(joints):
        raise InputError("the joints form a loop")
    if not roots:
        raise InputError("the URDF has no links")
    return roots[0], tuple(ordered)


def _parsed(pinocchio: Any, text: str) -> tuple[Any, list[str]]:
    """The model or `None`, and urdfdom's errors, which it only writes to standard error."""
    with tempfile.TemporaryFile() as log:
        standard_error = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            model = pinocchio.buildModelFromXML(text)
        except (ValueError, RuntimeError):
            model = None
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)
        log.seek(0)
        return model, re.findall(r"^Error: +(.{1,200})", log.read().decode(errors="replace"), re.M)
