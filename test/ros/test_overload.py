"""Samples that the node cannot judge: dropped, lost, or fatal to the estimator."""

import signal
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest
from support.needs_ros import require_ros

require_ros()

from rclpy.serialization import serialize_message
from rclpy.utilities import get_rmw_implementation_identifier
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, String
from support.streams import moving_arm

from dense_armor_ros.ros.conditions import parse
from dense_armor_ros.ros.feed import Feed
from dense_armor_ros.ros.messages import stamp_of
from dense_armor_ros.ros.player import joint_state

pytestmark = pytest.mark.slow

RAW = {"features.type": "raw"}
ON_CYCLONE = "cyclonedds" in get_rmw_implementation_identifier()


@contextmanager
def paused(probe):
    probe.process.popen.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        probe.process.popen.send_signal(signal.SIGCONT)


def answered(probe, sample):
    probe.until(lambda: probe.answers and probe.answers[-1].header.stamp == stamp_of(sample.time))


def test_a_hit_among_dropped_samples_stops_and_the_drops_hold_the_heartbeat_down(lab, model, demo):
    limit = 1.2 * max(abs(effort) for one in demo[:400] for effort in one.effort)
    settings = {"input.queue_size": 10, "input.reliable": True, "input.hold_s": 3600}
    settings |= {"contact.effort_limits": f"[{limit}]", "decision.latch_collision": True}
    probe = lab.node({"model_path": model, **settings})
    probe.call("clear_collision")
    probe.send(demo[:100])
    probe.conditions(lambda words: not words)
    hit = [replace(one, effort=[*one.effort[:-1], 1.3 * limit]) for one in demo[110:114]]
    with paused(probe):
        for sample in demo[100:110] + hit + demo[114:400]:
            probe.joints.publish(joint_state(sample))
    answered(probe, demo[399])
    probe.conditions(lambda words: words >= {"dropped_samples", "latched"})
    assert any("effort_limit" in parse(one.data) for one in probe.heard["conditions"])

    probe.call("clear_collision")
    probe.send(demo[:100])
    probe.conditions(lambda words: words == {"dropped_samples", "past_collision"})
    assert not probe.next("clear_to_move").data
    probe.set({"input.hold_s": 0.05})
    probe.next("clear_to_move", lambda beat: beat.data)


def test_clock_messages_between_the_samples_hide_no_backlog(lab):
    settings = {"use_sim_time": True, "input.queue_size": 20, "input.reliable": True}
    probe = lab.node({**RAW, **settings, "input.hold_s": 3600})
    clock, samples = probe.node.create_publisher(Clock, "/clock", 1000), moving_arm(2)
    probe.until(clock.get_subscription_count)
    with paused(probe):
        for sample in samples:
            clock.publish(Clock(clock=stamp_of(sample.time)))
            probe.joints.publish(joint_state(sample))
    answered(probe, samples[-1])
    assert "dropped_samples" in probe.conditions()


def test_a_backlog_that_fits_the_queue_but_has_waited_too_long_is_dropped(lab):
    probe = lab.node({**RAW, "input.reliable": True, "input.hold_s": 3600, "input.max_wait_s": 1})
    samples = moving_arm(0.5)
    probe.send(samples[:10])
    assert "dropped_samples" not in probe.conditions()
    with paused(probe):
        for sample in samples[10:30]:
            probe.joints.publish(joint_state(sample))
        time.sleep(1.2)
    answered(probe, samples[29])
    assert "dropped_samples" in probe.conditions()


@pytest.mark.skipif(ON_CYCLONE, reason="Cyclone DDS does not report them")
def test_messages_that_dds_loses_are_counted_and_hold_the_heartbeat_down(lab):
    probe = lab.node({**RAW, "input.queue_size": 2000, "input.hold_s": 3600})
    samples = moving_arm(60)
    probe.send(samples[:10])
    with paused(probe):
        for sample in samples[10:1500]:
            probe.joints.publish(joint_state(sample))
    rest = map(joint_state, samples[1500:])
    probe.until(lambda: "were lost" in probe.process.log, lambda: probe.joints.publish(next(rest)))
    sent = len(samples) - len(list(rest))
    report = probe.report(lambda r: int(r["received samples"]) + int(r["lost samples"]) == sent)
    assert report["dropped samples"] == report["gaps"] == "0"
    assert "dropped_samples" in probe.conditions()


def test_a_middleware_that_hides_its_losses_is_warned_of(lab):
    assert ("does not report lost messages" in lab.node(RAW).process.log) == ON_CYCLONE


def test_a_backlog_comes_in_order_and_with_the_times_at_which_dds_received_it(lab):
    probe, taken = lab.probe(), []
    feed = Feed(probe.node, "joint_states", True, lambda _, at: taken.append(("sample", at)), print)
    feed.add(String, "name", lambda _, at: taken.append(("name", at)))
    names = probe.node.create_publisher(String, "name", 10)
    probe.until(lambda: names.get_subscription_count() and probe.joints.get_subscription_count())
    order, sent_by = ["sample", "sample", "name", "sample"], []
    for kind in order:
        publisher, message = (names, String()) if kind == "name" else (probe.joints, JointState())
        publisher.publish(message)
        publisher.wait_for_all_acked()
        sent_by.append(time.monotonic())
    time.sleep(0.3)
    probe.until(lambda: len(taken) == len(order))
    assert [kind for kind, _ in taken] == order
    assert max(at for _, at in taken) < sent_by[-1] + 0.15


FAULTY = """
from dense_armor_ros.cli import main
from dense_armor_ros.estimator import StateEstimator

def update(self, sample, label=None, update=StateEstimator.update):
    if list(sample.names) == ["warn"]:
        self.intake.warnings.append("the velocity of joint1 is derived")
    return 1 / 0 if list(sample.names) == ["break"] else update(self, sample, label)

StateEstimator.update = update
main()
"""


class TestOneNodeThroughItAll:
    @pytest.fixture(scope="class")
    @staticmethod
    def probe(module_lab):
        reliable = ("-p", "qos_overrides./joint_states.subscription.reliability:=reliable")
        probe = module_lab.node(RAW, *reliable, command=(sys.executable, "-c", FAULTY))
        probe.send(moving_arm(3))
        return probe

    def test_the_fastest_joints_speed_is_published(self, probe):
        probe.listen("joint_speed", Float64)
        fastest = max(map(abs, moving_arm(3)[-1].velocity))
        assert probe.next("joint_speed").data == pytest.approx(fastest)

    def test_a_bug_in_the_estimator_gives_no_data_and_one_traceback(self, probe):
        states = probe.send(moving_arm(0.05, names=["break"]))
        assert {(one.label, one.status) for one in states} == {("unknown", "no_data")}
        assert probe.send(moving_arm(0.1, start=110))[-1].status == "ok"
        assert probe.process.log.count("Traceback") == 1

    def test_bytes_that_are_no_joint_state_do_not_end_it(self, probe):
        whole = serialize_message(joint_state(moving_arm(0.01, start=120)[0]))
        for data in (whole[:40], whole.replace(b"joint1", b"j\xff\xfe\xc0t1")):
            probe.joints.publish(data)
        later = moving_arm(0.05, start=121)
        for sample in later:
            probe.joints.publish(joint_state(sample))
        answered(probe, later[-1])

    def test_a_warning_of_the_intake_is_logged_once_and_stays_in_the_diagnostics(self, probe):
        probe.joints.publish(joint_state(moving_arm(0.01, names=["warn"])[0]))
        for _ in range(2):
            probe.report(lambda report: "joint1 is derived" in report["message"])
        assert probe.process.log.count("joint1 is derived") == 1

    def test_a_gap_in_the_stamps_counts_as_dropped_samples(self, probe):
        probe.send(moving_arm(0.2, start=130))
        assert "dropped_samples" not in probe.conditions()
        probe.set({"input.max_wait_s": 30, "input.hold_s": 3600})
        probe.send(moving_arm(0.01, start=170))
        probe.conditions(lambda words: "dropped_samples" in words)

    def test_qos_overrides_are_said_to_have_no_effect(self, probe):
        assert "input.reliable" in probe.process.log
