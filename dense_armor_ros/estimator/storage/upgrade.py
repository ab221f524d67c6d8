"""Sections that earlier releases wrote, as those that took their place.

The tables describe stored data, and never follow a change in the code.
"""

from collections.abc import Mapping
from itertools import product
from typing import Any
from xml.etree import ElementTree

import numpy as np

from .fields import BOOL, F8, TEXT, Field, Malformed, Section, Values

_SLOW_DRIFT = Section(
    "slow_drift",
    1,
    "",
    (Field("friction", F8, (2,), low=-0.4, high=0.8), Field("offset", F8, ("joints",))),
)
_CLAMP = Section(
    "clamp",
    1,
    "",
    (
        Field("anchor", F8, ("joints",)),
        Field("direction", F8, ("joints",)),
        Field("holding", BOOL),
        Field("peak_z", F8, low=0),
    ),
)
_URDF = Section("urdf", 1, "", (Field("text", TEXT),))
# What the first reader of descriptions took for granted, and urdfdom does not.
_IMPLIED = {
    "link/inertial": {
        "mass": {"value": "0"},
        "inertia": dict.fromkeys(("ixx", "ixy", "ixz", "iyy", "iyz", "izz"), "0"),
    },
    "joint": {"axis": {"xyz": "1 0 0"}, "limit": {"lower": "-inf", "upper": "inf"}},
}
_HELD_SCORE = 9.0
_ENDS = "lower", "upper"
_UNKNOWN_PAUSE_S = 1e9


def upgraded(sections: Mapping[str, Any], sizes: Mapping[str, int]) -> dict[str, Any]:
    """Raises `Malformed` if an earlier section is not as its release declared it."""
    found, joints = dict(sections), sizes["joints"]
    if "arm" in found and "pauses" not in found:
        found["pauses"] = _section("pauses", longest=np.full(joints + 1, _UNKNOWN_PAUSE_S))
    if drift := _take(found, _SLOW_DRIFT, sizes):
        shares = np.outer([*drift["friction"], 0.0], np.ones(joints))
        covariance = np.zeros((3, 3, joints))
        found["nuisance"] = _section(
            "nuisance", shares=shares, covariance=covariance, offset=drift["offset"]
        )
    if (clamp := _take(found, _CLAMP, sizes)) and clamp["holding"]:
        found["load"] = _held_load(clamp, found, sizes)
    if urdf := _take(found, _URDF, sizes):
        found["urdf"] = _section("urdf", text=_spelt_out(urdf["text"])) | {"version": 2}
    return found


def _spelt_out(text: str) -> str:
    """The same robot, in a form that urdfdom reads."""
    try:
        robot = ElementTree.fromstring(text)
        for element in robot.iter():
            element.attrib = {key: value for key, value in element.items() if value.strip()}
        for path, parts in _IMPLIED.items():
            for owner, (tag, implied) in product(robot.findall(path), parts.items()):
                part = owner.find(tag)
                part = ElementTree.SubElement(owner, tag) if part is None else part
                part.attrib = implied | part.attrib
        for limit in robot.findall("joint/limit"):
            ends = {end: str(np.clip(float(limit.attrib[end]), -1e9, 1e9)) for end in _ENDS}
            limit.attrib = ends | {"effort": "0", "velocity": "0"}
    except (ElementTree.ParseError, ValueError) as error:
        raise Malformed(f"urdf: {error}") from None
    return ElementTree.tostring(robot, "unicode")


def _held_load(clamp: Values, sections: Mapping[str, Any], sizes: Mapping[str, int]) -> Values:
    """A clamp was held as a direction in noise units."""
    unit = sections.get("models/0", {}).get("values", {}).get("noise_typical")
    Field("noise_typical", F8, ("joints",)).check(unit, dict(sizes))
    score = max(clamp["peak_z"], _HELD_SCORE)
    load = clamp["direction"] * unit * (score / (np.linalg.norm(clamp["direction"]) + 1e-300))
    times = dict.fromkeys(("seen_time", "settled_time", "gone_time"), 0.0)
    arrays = {"load": load, "unit": unit, "held": load, "position": clamp["anchor"]}
    return _section("load", remembers=True, driven=True, score=score, **arrays, **times)


def _take(sections: dict[str, Any], old: Section, sizes: Mapping[str, int]) -> Values | None:
    stored = sections.get(old.kind)
    if stored is None or (stored["kind"], stored["version"]) != (old.kind, old.version):
        return None
    try:
        old.check(stored["values"], sizes)
    except Malformed as error:
        raise Malformed(f"{old.kind}: {error}") from None
    return dict(sections.pop(old.kind)["values"])


def _section(kind: str, **values: Any) -> Values:
    return {"kind": kind, "version": 1, "values": values}
