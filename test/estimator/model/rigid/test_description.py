import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator import InputError
from dense_armor_ros.estimator.model.rigid.description import (
    MAX_BYTES,
    parse_description,
    read_description,
)
from dense_armor_ros.estimator.model.rigid.tree import match_joints, reduce_to
from dense_armor_ros.estimator.storage.upgrade import upgraded

pytest.importorskip("pinocchio", reason="Pinocchio is not installed")

LIMIT = '<limit lower="-3" upper="3" effort="1" velocity="1"/>'
ARM = ["j1", "j2", "j3"]


def link(name, mass=2.0, centre="0 0 0.1"):
    return (
        f'<link name="{name}"><visual><geometry><mesh filename="package://gone/a.dae"/></geometry>'
        f'</visual><inertial><mass value="{mass}"/><origin xyz="{centre}"/></inertial></link>'
    )


def joint(name, parent, child, kind="revolute", more=LIMIT, xyz="0 0 0.3"):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}"/><axis xyz="0 1 0"/>{more}</joint>'
    )


def arm(prefix="", masses=(3.0, 2.0, 1.0), centre="0 0 0.1"):
    """Three joints, a flange, and two fingers of which one mimics the other."""
    names = ["base", *(f"{prefix}l{n}" for n in (1, 2, 3))]
    parts = [link(name, mass, centre) for name, mass in zip(names[1:], masses, strict=True)]
    parts += [joint(f"{prefix}j{n + 1}", names[n], names[n + 1]) for n in range(3)]
    flange, stroke = f"{prefix}flange", '<limit lower="0" upper="0.04" effort="1" velocity="1"/>'
    parts += [f'<link name="{flange}"/>', joint(f"{prefix}f", names[3], flange, "fixed")]
    for side, more in (("a", stroke), ("b", f'{stroke}<mimic joint="{prefix}grip_a"/>')):
        finger = f"{prefix}finger_{side}"
        parts += [
            link(finger, 0.1),
            joint(f"{prefix}grip_{side}", flange, finger, "prismatic", more),
        ]
    return "".join(parts)


def robot(*parts):
    return f'<?xml version="1.0"?>\n<robot name="r"><link name="base"/>{"".join(parts)}</robot>'


def tree(text, joints=ARM, tool_link="", tool_offset=()):
    return reduce_to(parse_description(text), joints, tool_link, tool_offset)


def test_fingers_are_weighed_into_the_hand_and_the_chain_ends_at_the_flange():
    found = tree(robot(arm()))
    assert [body.inertia[0] for body in found.bodies] == pytest.approx([3.0, 2.0, 1.2])
    assert (found.tool, found.bodies[2].tip[0]) == (2, "flange")
    assert found.tool_point == pytest.approx([0, 0, 0.3])


def test_a_measured_finger_moves_its_mimic_and_is_not_the_tool():
    found = tree(robot(arm()), [*ARM, "grip_a"])
    assert [body.driver[0] for body in found.bodies] == [0, 1, 2, 3, 3]
    assert found.ends == [2]


def test_the_tool_point_is_given_in_any_link_that_moves():
    assert tree(robot(arm()), ARM, "flange", (0.1, 0, 0.2)).tool_point == pytest.approx(
        [0.1, 0, 0.5]
    )
    with pytest.raises(InputError, match="'base' is not moved by the joints; the arm ends in 'fl"):
        tree(robot(arm()), ARM, "base")


def test_of_two_arms_those_that_are_measured_count():
    text = robot(arm("left_"), arm("right_"))
    left, right = ([f"{side}_{name}" for name in ARM] for side in ("left", "right"))
    assert [body.joint.name for body in tree(text, right).bodies] == right
    assert tree(text, left + right).ends == [2, 5]
    with pytest.raises(InputError, match=r"more than one prefix \(left_, right_\)"):
        tree(text, ARM)


@given(st.permutations(ARM), st.sampled_from(["", "ur_", "cell/"]), st.booleans())
def test_joints_match_in_any_order_with_a_prefix_on_either_side(order, prefix, in_urdf):
    ours, theirs = ("", prefix) if in_urdf else (prefix, "")
    matched = match_joints(parse_description(robot(arm(theirs))), [ours + name for name in order])
    assert matched == {theirs + name: order.index(name) for name in ARM}


def test_another_robot_is_named_with_both_lists_of_joints():
    with pytest.raises(InputError, match="another robot: it has the joints j1, .* has x, y, z"):
        tree(robot(arm()), ["x", "y", "z"])


@pytest.mark.parametrize(
    ("masses", "centre", "doubt"),
    [
        ((1, 1, 1), "0 0 0", "same placeholder mass, 1 kg"),
        ((1e-4, 0, 0), "0 0 0.1", "no mass"),
        ((3, 2, 1), "0 0 0", ""),
    ],
)
def test_placeholder_masses_are_recognised(masses, centre, doubt):
    found = tree(robot(arm("", masses, centre))).doubt
    assert doubt in found and bool(found) == bool(doubt)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: b"\r\n  " + text.replace("><", ">\r\n\t<").encode(),
        lambda text: text.replace("</robot>", "<gazebo><sensor:camera/></gazebo></robot>").encode(),
        lambda text: text.replace("<link", "<!-- R&D -- \xb5m --><link").encode("latin-1"),
        lambda text: text.replace("gone/a.dae", "R&D/a.dae").encode(),
        lambda text: text.replace('name="r"', 'xmlns="http://www.ros.org"').encode(),
        lambda text: text.replace('name="r"', 'xmlns:xacro="http://ros.org/wiki/xacro"').encode(),
    ],
)
def test_a_file_as_editors_save_it_reads_as_the_clean_one(saved, tmp_path):
    (tmp_path / "r.urdf").write_bytes(saved(robot(arm())))
    assert read_description(tmp_path / "r.urdf").text == parse_description(robot(arm())).text


def test_the_stored_text_has_no_meshes_and_gives_the_same_bodies():
    stored = parse_description(robot(arm())).text
    assert "mesh" not in stored and parse_description(stored).text == stored
    for first, second in zip(tree(stored).bodies, tree(robot(arm())).bodies, strict=True):
        assert np.array_equal(first.inertia, second.inertia)


def test_an_origin_may_be_a_quaternion():
    turned = robot(arm()).replace('name="r"', 'name="r" version="1.1"')
    by_angle, by_quaternion = (
        tree(turned.replace('xyz="0 0 0.3"', f'xyz="0 0 0.3" {turn}', 1)).bodies[0].placement
        for turn in ('rpy="1.2870022 0 0"', 'quat_xyzw="0.6 0 0 0.8"')
    )
    assert by_quaternion == pytest.approx(by_angle, abs=1e-6) and by_angle[2, 1] > 0.9


def test_bodies_keep_the_files_order_whatever_their_names():
    joints = [f"{side}_{name}" for side in "ba" for name in ARM]
    assert [body.joint.name for body in tree(robot(arm("b_"), arm("a_")), joints).bodies] == joints


def test_a_description_that_was_stored_without_limits_or_tensors_gives_the_same_bodies():
    loose = robot(arm()).replace(LIMIT, "").replace(' effort="1" velocity="1"', "")
    stored = {"urdf": {"kind": "urdf", "version": 1, "values": {"text": loose}}}
    text = upgraded(stored, {"joints": 3})["urdf"]["values"]["text"]
    for first, second in zip(tree(text).bodies, tree(robot(arm())).bodies, strict=True):
        assert np.array_equal(first.inertia, second.inertia)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('value="3.0"', 'value="-3"', "negative mass"), ('"0 1 0"', '"0 0 0"', "axis of zero length")],
)
def test_a_body_that_cannot_be_is_named(old, new, cause):
    with pytest.raises(InputError, match=f"1' has an? {cause}"):
        tree(robot(arm()).replace(old, new))


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
XACRO = "expand it first, with `xacro"
REFUSED = {
    XACRO: '<robot xmlns:xacro="http://ros.org/wiki/xacro"><xacro:include filename="a"/></robot>',
    "a xacro file": robot("<xacro:arm/>"),
    "is a xacro": robot(link("a", "${mass}"), joint("j", "base", "a")),
    "not valid XML: .*line 2": robot(arm())[:-30],
    "has no links$": f'<!DOCTYPE robot [<!ENTITY e0 "ha">{LAUGHS}]><robot>&e9;</robot>',
    "larger than the limit of 4 MB": robot(" " * MAX_BYTES),
    "more links than the limit": robot(*(f'<link name="l{n}"/>' for n in range(2001))),
    "top element is <sdf>": "<sdf/>",
    "has no links": "<robot/>",
    r"mass \[1,5\] is not a float.*Link \[a\]": robot(link("a", "1,5"), joint("j", "base", "a")),
    r"mass \[nan\]": robot(link("a", "nan"), joint("j", "base", "a")),
    "'base' is not unique": robot(link("base")),
    r"child link \[a\] of joint \[j\] not found": robot(joint("j", "base", "a")),
    "Two root links": robot(link("a")),
    "does not specify limits": robot(link("a"), joint("j", "base", "a", more="")),
    "form a loop": robot(link("a"), link("b"), joint("j", "a", "b"), joint("k", "b", "a")),
    "child of two joints": robot(link("a"), joint("j", "base", "a"), joint("k", "a", "a")),
    r"no known type \[hinge\]": robot(link("a"), joint("j", "base", "a", "hinge")),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_path_and_the_cause(cause, tmp_path):
    (tmp_path / "r.urdf").write_text(REFUSED[cause])
    with pytest.raises(InputError, match=f"r.urdf: .*{cause}"):
        read_description(tmp_path / "r.urdf")
