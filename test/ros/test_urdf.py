"""The node with a URDF, over DDS."""

import sys

import numpy as np
import pytest
import yaml
from support.needs_ros import require_ros

require_ros()

from geometry_msgs.msg import WrenchStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64, String
from support.described import GAINS, TEXT, model_file, pushed, untouched, urdf_file
from support.live import CHECKOUT
from visualization_msgs.msg import Marker, MarkerArray

from dense_armor_ros.offline.training import train
from dense_armor_ros.ros.messages import OURS

pytestmark = pytest.mark.slow

KEPT = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TOPICS = {
    "wrench": WrenchStamped,
    "contact": OURS.Contact,
    "payload_mass": Float64,
    "markers": MarkerArray,
}


def test_a_late_description_gives_a_trained_model_newtons(lab, tmp_path):
    train([untouched()], use_labels=False).save(tmp_path / "plain.npz")
    gains = [float(gain) for gain in GAINS["urdf.effort_gains"]]
    probe = lab.node(
        {
            "model_path": tmp_path / "plain.npz",
            "urdf.effort_gains": gains,
        }
    )
    for topic, kind in TOPICS.items():
        probe.listen(topic, kind)
    publisher = probe.node.create_publisher(String, "robot_description", KEPT)
    publisher.publish(String(data=TEXT[:200]))
    probe.logged("robot_description: the URDF is not valid XML")
    publisher.publish(String(data=TEXT))
    probe.report(lambda report: report["urdf"] == "in use")

    run = pushed()
    push = next(event for event in run.events if event.kind == "push")
    part = run.between(push.start - 1.0, push.held[1] - 0.1)
    assert probe.send(sample for sample, _ in part)[-1].label == "contact"
    probe.until(lambda: len(probe.heard["contact"]) > 30 and all(map(probe.heard.get, TOPICS)))
    probe.spin(0.2)
    contact, wrench = probe.heard["contact"][-1], probe.heard["wrench"][-1]
    assert contact.header.frame_id == wrench.header.frame_id == "base"
    assert contact.link.startswith("wrist") and contact.newtons == pytest.approx(60, abs=10)
    for force in (contact.force, wrench.wrench.force):
        assert [force.x, force.y, force.z] == pytest.approx(part.force[-1], abs=15)
    assert probe.heard["payload_mass"][-1].data == pytest.approx(0.0, abs=0.5)
    arrow, text = probe.heard["markers"][-1].markers
    tail, tip = (np.array([point.x, point.y, point.z]) for point in arrow.points)
    assert arrow.action == Marker.ADD and "wrist" in text.text
    assert (tip - tail) @ part.force[-1] > 0.9 * 60 * np.linalg.norm(tip - tail)


def test_rvizs_configuration_names_the_topic_that_the_markers_come_on(lab):
    configuration = yaml.safe_load((CHECKOUT / "config/contact.rviz").read_text(encoding="utf-8"))
    displays = {one["Class"]: one for one in configuration["Visualization Manager"]["Displays"]}
    topic = displays["rviz_default_plugins/MarkerArray"]["Topic"]["Value"]
    probe, heard = lab.node({"urdf.path": urdf_file()}), []
    probe.node.create_subscription(MarkerArray, topic, heard.append, 5)
    for sample, _ in untouched().between(0, 20):
        if not heard:
            probe.send([sample])
    assert {marker.header.frame_id for marker in heard[0].markers} == {"base"}


def test_without_pinocchio_the_node_warns_once_and_answers(lab):
    main = (
        "import sys; sys.modules['pinocchio'] = None; from dense_armor_ros import cli; cli.main()"
    )
    probe = lab.node({"urdf.path": urdf_file()}, command=(sys.executable, "-c", main))
    assert probe.send(sample for sample, _ in untouched().between(0, 2))[-1].status == "warming_up"
    probe.logged("a URDF needs Pinocchio")
    probe.report()
    assert probe.process.log.count("needs Pinocchio") == 1


@pytest.mark.parametrize(("parameters", "used"), [({}, "in use"), ({"urdf.topic": "''"}, "none")])
def test_the_arms_description_is_taken_beside_a_cameras_unless_that_is_off(lab, parameters, used):
    probe = lab.node(parameters)
    for text in (TEXT, '<robot name="camera"><link name="lens"/></robot>'):
        probe.node.create_publisher(String, "robot_description", KEPT).publish(String(data=text))
    probe.send(sample for sample, _ in untouched().between(0, 3))
    probe.spin(2.0)
    probe.report(lambda report: report["urdf"] == used)
    assert ("of another robot" in probe.process.log) == (used == "in use")


def test_the_sensitivity_is_shown_and_a_requirement_can_change_while_it_runs(lab):
    probe = lab.node({"model_path": model_file(), "save.automatic": False})
    for topic in ("sensitivity", "warm_up"):
        probe.listen(topic, Float64)
    run = untouched()
    fast = run.time[np.abs(run.velocity).max(axis=1) > 0.5]
    probe.set({"stale_after_s": 30.0, "contact.require_n": 1.0})
    probe.send(sample for sample, _ in run.between(0, fast[fast > 3][0]))
    probe.conditions(lambda words: "insensitive" in words)
    newtons = probe.next("sensitivity").data
    assert 5 < newtons < 500 and probe.next("warm_up").data == 1.0
    report = probe.report(lambda report: report["sensitivity (N)"] == f"{newtons:.3f}")
    assert 0.3 < float(report["alarm level over usual"]) < 3 and report["warm-up"] == "1.000"
    probe.set({"contact.require_n": newtons + 1.0})
    probe.conditions(lambda words: "insensitive" not in words)
