"""Incidents and expected contact, through DDS."""

import math
import os
import resource

import pytest
from support.needs_ros import require_ros

require_ros()

from std_msgs.msg import Bool
from support.arms import trained
from support.live import COMMAND, ros_args
from support.streams import moving_arm

from dense_armor_ros.incidents.folder import IncidentFolder
from dense_armor_ros.ros.conditions import parse
from dense_armor_ros.ros.messages import OURS, seconds
from tools.analytic_arm import stretch

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pressed():
    """Samples with a press from the 100th to the 300th."""
    run = stretch(6, seed=1)
    run.push(1.0, 3.0)
    return [sample for sample, _ in run]


@pytest.fixture(scope="module")
def probe(module_lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cell")
    trained({"learning.enabled": False, "contact.expected_factor": 1000}).save(folder / "arm.npz")
    probe = module_lab.node({"model_path": folder / "arm.npz", "incidents.folder": folder})
    probe.folder = IncidentFolder(folder)
    probe.listen("incident", OURS.Incident)
    probe.until(lambda: probe.node.count_publishers("state_estimator/incident"))
    return probe


def test_an_alarm_is_logged_published_and_kept(probe, pressed):
    alarm = [seconds(one.header.stamp) for one in probe.send(pressed) if one.label != "free"]
    (message,) = probe.until(lambda: probe.heard["incident"])
    assert (seconds(message.start), seconds(message.end)) == pytest.approx(
        (alarm[0], alarm[-1] + 0.01)
    )
    assert (message.label, message.expected, message.link) == ("contact", False, "")
    assert message.peak > 1 and math.isnan(message.newtons)
    assert list(message.position) == pressed[round(100 * alarm[0])].position
    (kept,) = probe.until(lambda: probe.folder.read([]))
    assert (kept.id, list(kept.joints)) == (message.id, list(message.joints))
    assert os.path.isfile(message.recording)
    assert probe.process.log.count(message.id) == 1


def test_a_full_disk_is_reported_and_loses_no_earlier_incident(probe, pressed):
    probe.send(pressed)
    count = probe.report()["incidents"]
    probe.until(lambda: len(probe.folder.read([])) == int(count))
    before = sorted(os.listdir(probe.folder.path))
    pid, unlimited = probe.process.popen.pid, resource.RLIM_INFINITY
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (50_000, unlimited))
    assert probe.send(pressed)[-1].label == "free"
    probe.report(lambda report: "cannot write" in report["message"])
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert sorted(os.listdir(probe.folder.path)) == before


def test_an_announced_contact_is_excused_until_the_program_falls_silent(probe, pressed):
    probe.tell("expect_contact", Bool(data=False))
    probe.send(pressed[:100])
    heard = len(probe.heard["conditions"])
    for sample in pressed[100:180]:
        probe.publish("expect_contact", Bool(data=True))
        state = probe.send([sample])[0]
    assert state.label == "contact" and not probe.next("clear_to_move").data
    words = set().union(*(parse(one.data) for one in probe.heard["conditions"][heard:]))
    assert "expected_contact" in words and "contact" not in words

    probe.spin(0.6)
    probe.send(pressed[180:181])
    assert "expected_contact" not in probe.conditions(lambda words: "contact" in words)


def test_play_repeats_a_recordings_announcements(lab, tmp_path):
    rows = [
        f"{one.time},{one.effort[0]},{int(5 <= i < 450)}" for i, one in enumerate(moving_arm(5))
    ]
    (tmp_path / "run.csv").write_text("\n".join(["time,a/effort,expect_contact", *rows]))
    probe = lab.node()
    probe.listen("expect_contact", Bool)
    play = lab.process(*COMMAND, "play", tmp_path / "run.csv", *ros_args(probe.namespace))
    probe.until(
        lambda: probe.heard["expect_contact"] and not probe.heard["expect_contact"][-1].data
    )
    assert probe.heard["expect_contact"][0].data
    assert play.wait() == 0
