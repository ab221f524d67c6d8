"""The cell's arm as a URDF, exact or with the faults that real descriptions have."""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from .arm import GRIPPER, JOINTS, LINKS, TOUCH_POINTS, Link, Vector, spaced


def urdf_text(gripper: bool = True, mass_factors: float | Sequence[float] = 1.0) -> str:
    """The chain runs from `base` to `tool` or, without the gripper, to `flange`.

    `mass_factors` makes masses and inertias wrong: one for all links, or one a link.
    """
    robot = Element("robot", name="cell")
    SubElement(robot, "link", name="base")
    parent = "base"
    factors = np.broadcast_to(mass_factors, len(LINKS)).tolist()
    for link, name, factor in zip(LINKS, JOINTS, factors, strict=True):
        _add_inertial(SubElement(robot, "link", name=link.name), link, factor)
        joint = _add_joint(robot, name, "revolute", parent, link.name, link.origin, link.pitch)
        SubElement(joint, "axis", xyz=spaced(link.axis))
        SubElement(joint, "limit", lower="-6.2832", upper="6.2832", effort="330", velocity="3")
        parent = link.name
    _add_fixed_link(robot, "flange", parent, GRIPPER.origin)
    if gripper:
        _add_inertial(_add_fixed_link(robot, GRIPPER.name, "flange", (0, 0, 0)), GRIPPER, 1.0)
        _add_fixed_link(robot, "tool", *TOUCH_POINTS["tool"])
    ElementTree.indent(robot)
    return ElementTree.tostring(robot, encoding="unicode") + "\n"


def _add_joint(
    robot: Element, name: str, kind: str, parent: str, child: str, origin: Vector, pitch: float = 0
) -> Element:
    joint = SubElement(robot, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=spaced(origin), rpy=spaced((0, pitch, 0)))
    return joint


def _add_fixed_link(robot: Element, name: str, parent: str, origin: Vector) -> Element:
    _add_joint(robot, f"{name}_joint", "fixed", parent, name, origin)
    return SubElement(robot, "link", name=name)


def _add_inertial(element: Element, link: Link, factor: float) -> None:
    inertial = SubElement(element, "inertial")
    SubElement(inertial, "origin", xyz=spaced(link.centre))
    SubElement(inertial, "mass", value=f"{factor * link.mass_kg:g}")
    ixx, iyy, izz = (f"{factor * moment:g}" for moment in link.inertia)
    SubElement(inertial, "inertia", ixx=ixx, iyy=iyy, izz=izz, ixy="0", ixz="0", iyz="0")
