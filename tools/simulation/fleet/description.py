"""An arm's URDF, as it is simulated and as a user would have it."""

from importlib.metadata import distribution
from xml.etree import ElementTree

import numpy as np

from .arms import Arm, Build

MASS_ERROR = 0.15
_ROBOTS = "cmeel.prefix/share/example-robot-data/robots"
_UNUSED = ("visual", "collision", "gazebo", "transmission", "mimic")


def exact_urdf(arm: Arm) -> str:
    """With the fingers fixed, and without the gripper that the simulation adds."""
    path = distribution("example-robot-data").locate_file(f"{_ROBOTS}/{arm.urdf}")
    robot = ElementTree.parse(str(path)).getroot()
    for parent in (robot, *robot.findall("link"), *robot.findall("joint")):
        parent[:] = [child for child in parent if child.tag not in _UNUSED]
    for joint in robot.findall("joint"):
        if any(word in joint.attrib["name"].lower() for word in ("finger", "gripper")):
            joint.set("type", "fixed")
    return ElementTree.tostring(robot, encoding="unicode")


def urdf_text(build: Build) -> str:
    """Each link's mass and inertia are wrong by up to `MASS_ERROR`."""
    robot, rng = ElementTree.fromstring(exact_urdf(build.arm)), np.random.default_rng(build.unit)
    for inertial in robot.iter("inertial"):
        factor = rng.uniform(1 - MASS_ERROR, 1 + MASS_ERROR)
        for element in (*inertial.findall("mass"), *inertial.findall("inertia")):
            element.attrib = {name: f"{float(v) * factor:.6g}" for name, v in element.items()}
    return ElementTree.tostring(robot, encoding="unicode")
