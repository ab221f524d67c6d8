"""The node's answers, through DDS."""

import csv
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import groupby, pairwise

import pytest
from support.needs_ros import require_ros

require_ros()

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from support.live import COMMAND, ros_args
from support.streams import moving_arm, part_of

from dense_armor_ros import demo_data
from dense_armor_ros.estimator import JointSample, StateEstimator
from dense_armor_ros.ros.messages import OURS, seconds, stamp_of
from dense_armor_ros.ros.player import joint_state

pytestmark = pytest.mark.slow

RAW = {"features.type": "raw", "decision.filter": "none"}


def without(module):
    """The command, in a Python that lacks a module."""
    block = f"import sys; sys.modules[{module!r}] = None"
    return sys.executable, "-c", f"{block}; from dense_armor_ros.cli import main; sys.exit(main())"


@pytest.fixture(scope="module")
def replayed(module_lab, trained, demo):
    """A node that has answered the demo's whole test recording."""
    probe = module_lab.node({"model_path": trained, "save.automatic": False})
    for payload, samples in groupby(demo, lambda sample: sample.payload):
        if payload is not None:
            probe.tell("payload", payload)
        probe.send(samples)
    probe.until(lambda: len(probe.heard["label"]) == len(probe.heard["probabilities"]) == len(demo))
    return probe


def test_the_node_gives_the_labels_and_probabilities_of_evaluate(replayed, trained, tmp_path):
    path = tmp_path / "predictions.csv"
    evaluate = ["evaluate", demo_data.TEST, "--model", trained, "--set", "stale_after_s=60"]
    subprocess.run([*COMMAND, *evaluate, "--predictions", path], check=True, capture_output=True)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert {"free", "contact"} <= {row["label"] for row in rows}

    assert [message.data for message in replayed.heard["label"]] == [row["label"] for row in rows]
    for row, state, array in zip(
        rows, replayed.answers, replayed.heard["probabilities"], strict=True
    ):
        expected = [float(row[f"p_{name}"]) for name in state.classes]
        assert (state.label, state.status) == (row["label"], row["status"])
        assert list(array.data) == list(state.probabilities) == pytest.approx(expected, abs=1e-12)
        assert array.layout.dim[0].label == ",".join(state.classes)


def test_each_state_has_its_samples_stamp_and_a_figure_for_each_joint(replayed, demo):
    assert [seconds(one.header.stamp) for one in replayed.answers] == [one.time for one in demo]
    last = replayed.answers[-1]
    assert sorted(last.joints) == sorted(demo[0].names)
    assert len(last.residual) == len(last.alarm_level) == 6
    assert min(last.alarm_level) > 0


def test_the_heartbeat_is_false_before_input_and_drops_at_each_touch(replayed):
    def falls(values):
        return sum(before and not after for before, after in pairwise(values))

    beats = [message.data for message in replayed.heard["clear_to_move"]]
    clear = [(one.label, one.status) == ("free", "ok") for one in replayed.answers]
    assert beats[0] is False
    assert 5 <= falls(beats) <= falls(clear)


def test_diagnostics_count_the_samples_and_time_the_steps(replayed, demo):
    report = replayed.report(lambda report: report["received samples"] == str(len(demo)))
    assert float(report["input rate (Hz)"]) == pytest.approx(100, rel=0.1)
    assert report["dropped samples"] == report["skipped samples"] == "0"
    assert 0 < float(report["mean step (ms)"]) <= float(report["longest step (ms)"])
    assert float(report["budget (ms)"]) == 10


def test_a_drift_alarm_reaches_a_subscriber_that_comes_later(lab, model, demo):
    probe = lab.node({"model_path": model, "drift.novelty_after_s": 0.5})
    turned = [replace(one, position=[one.position[0] + 2.5, *one.position[1:]]) for one in demo]
    probe.send(turned[:400])
    kept = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    probe.listen("drift", String, kept)
    probe.listen("drift_alarm", OURS.DriftAlarm, kept)
    alarm = probe.until(lambda: probe.heard["drift_alarm"])[0]
    assert probe.until(lambda: probe.heard["drift"])[0].data == alarm.cause == "novelty"
    assert demo[0].time < seconds(alarm.header.stamp) < demo[400].time


def test_silence_gives_no_data_from_a_timer_and_says_what_to_do(lab, model, demo):
    probe = lab.node({"model_path": model})
    probe.send(demo[:100])
    probe.next("clear_to_move", lambda beat: beat.data)
    probe.set({"stale_after_s": 0.2})
    state = probe.next("state", lambda state: state.status == "no_data")
    assert state.label == probe.next("label").data == "unknown"
    assert len(set(state.probabilities)) == 1
    probe.next("clear_to_move", lambda beat: not beat.data)
    report = probe.report(lambda report: report["status"] == "no_data")
    assert report["level"] == DiagnosticStatus.ERROR
    probe.report()
    probe.report()
    assert probe.process.log.count("check that the driver is running") == 1

    probe.set({"stale_after_s": 60})
    assert probe.send(demo[100:200])[-1].status != "no_data"


def test_the_latch_holds_through_silence_reset_and_load_until_cleared(lab, tmp_path):
    free = moving_arm(0.5)
    hit = [replace(one, effort=[effort + 50 for effort in one.effort]) for one in free]
    estimator = StateEstimator({**RAW, "classifier.type": "naive_bayes"})
    for label, samples in (("free", free), ("collision", hit)):
        for sample in samples:
            estimator.update(sample, label)
    estimator.save(tmp_path / "model.npz")
    probe = lab.node({"model_path": tmp_path / "model.npz", "decision.latch_collision": True})
    assert probe.send(free)[-1].label == "free"
    probe.spin(0.2)
    assert not any(beat.data for beat in probe.heard["clear_to_move"])
    assert probe.conditions() == {"latched"}
    assert probe.call("clear_collision").success
    probe.next("clear_to_move", lambda beat: beat.data)

    assert probe.send(hit[:1])[0].label == "collision"
    probe.set({"stale_after_s": 0.1})
    assert probe.next("state", lambda state: state.status == "no_data").label == "collision"
    probe.set({"stale_after_s": 60})
    for service in ("reset", "load"):
        assert probe.call(service).success
        assert {state.label for state in probe.send(free)} == {"collision"}
        assert not probe.next("clear_to_move").data

    assert probe.call("clear_collision").success
    assert probe.send(free)[-1].label == "free"
    probe.next("clear_to_move", lambda beat: beat.data)
    probe.conditions(lambda words: words == {"past_collision"})


class TestDriverQuirks:
    """The intake has its own tests of each quirk. These show that they get there through ROS."""

    @pytest.fixture(scope="class")
    @staticmethod
    def probe(module_lab):
        probe = module_lab.node(RAW)
        probe.send(moving_arm(3))
        return probe

    @pytest.mark.parametrize(
        ("effort", "advice"),
        [([], "is empty"), ([float("nan")] * 6, "NaN"), ([0.0] * 6, "servos"), ([1.0], "fix")],
    )
    def test_bad_efforts_give_no_data_and_advice_in_the_log(self, probe, effort, advice):
        state = probe.send([replace(moving_arm(0.01, start=103)[0], effort=effort)])[0]
        assert (state.label, state.status) == ("unknown", "no_data")
        assert advice in state.reason
        probe.logged(state.reason)

    def test_a_gripper_gets_no_answer(self, probe):
        arm = moving_arm(0.1, start=103)
        probe.joints.publish(joint_state(JointSample(102.995, ["finger"], [1.0], [0.0])))
        answers = probe.send(part_of(one, [5, 4, 3, 2, 1, 0]) for one in arm)
        assert [seconds(state.header.stamp) for state in answers] == [one.time for one in arm]

    def test_a_best_effort_publisher_is_heard(self, probe):
        publisher = probe.node.create_publisher(JointState, "joint_states", qos_profile_sensor_data)
        before, messages = len(probe.answers), map(joint_state, moving_arm(60, start=200))
        probe.until(lambda: len(probe.answers) > before, lambda: publisher.publish(next(messages)))
        probe.spin(0.3)
        assert seconds(probe.answers[before].header.stamp) >= 200

    def test_zero_stamps_are_answered_and_copied(self, probe):
        state = probe.send([replace(one, time=0.0) for one in moving_arm(0.3)])[-1]
        assert state.status != "no_data"
        assert seconds(state.header.stamp) == 0

    def test_a_low_rate_is_warned_of(self, probe):
        probe.send(moving_arm(4, rate_hz=30, start=300))
        probe.logged("too slow to tell impacts from pushes")
        assert probe.report(lambda report: "30 Hz" in report["message"])


def test_too_many_joints_give_no_data_with_the_limit(lab):
    probe = lab.node(RAW)
    state = probe.send(moving_arm(0.02, names=[f"j{i}" for i in range(257)]))[-1]
    assert state.status == "no_data"
    assert "256" in state.reason


def test_a_node_that_falls_behind_drops_the_oldest_samples_and_reports_it(lab):
    probe = lab.node({**RAW, "input.queue_size": 10, "input.reliable": True, "budget_ms": 0.001})
    samples = moving_arm(3)
    probe.process.popen.send_signal(signal.SIGSTOP)
    for sample in samples:
        probe.joints.publish(joint_state(sample))
    probe.process.popen.send_signal(signal.SIGCONT)
    probe.until(lambda: probe.answers and probe.answers[-1].header.stamp == stamp_of(102.99))
    report = probe.report(lambda report: report["received samples"] == "300")
    assert int(report["dropped samples"]) > 0
    assert int(report["dropped samples"]) + int(report["budget overruns"]) == 300
    probe.logged("fell behind")
    probe.logged("longer than budget_ms")


def test_with_simulated_time_silence_is_measured_and_stamped_on_the_clock(lab):
    probe = lab.node({**RAW, "use_sim_time": True, "stale_after_s": 50})
    clock = probe.node.create_publisher(Clock, "/clock", 10)

    def tick(time):
        return lambda: clock.publish(Clock(clock=stamp_of(time)))

    probe.until(clock.get_subscription_count)
    probe.spin(0.5)
    tick(100.0)()
    probe.get("use_sim_time")
    probe.send(moving_arm(0.1))
    probe.until(lambda: probe.heard["state"][-1].status == "no_data", tick(151.0))
    assert seconds(probe.heard["state"][-1].header.stamp) == 151


def test_without_our_messages_the_other_topics_work_and_it_says_so_once(lab):
    probe = lab.node(RAW, command=without("dense_armor_ros.msg"))
    probe.listen("status", String)
    messages = map(joint_state, moving_arm(60))
    probe.until(
        lambda: probe.heard["probabilities"] and probe.heard["status"],
        lambda: probe.joints.publish(next(messages)),
    )
    assert probe.heard["status"][-1].data == "ok"
    assert probe.conditions(lambda words: "no_data" not in words) == {"warming_up"}
    assert probe.process.stop() == 0
    assert probe.process.log.count("colcon build") == 1
    assert not probe.heard["state"]


def test_without_the_events_executor_it_answers_and_saves(lab, tmp_path):
    parameters = {**RAW, "model_path": tmp_path / "model.npz"}
    probe = lab.node(parameters, command=without("rclpy.experimental"))
    probe.send(moving_arm(1))
    assert probe.call("save").success
    assert probe.call("load").success
    assert probe.process.stop() == 0
    assert "Traceback" not in probe.process.log


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "contact.threshold:=-1"], "contact.threshold must be at least"),
        (["-p", "use_sim_time:=1"], "use_sim_time"),
        (["-p", "input.topic:=two words"], "'two words' is not a ROS name"),
        (["--params-file", "absent.yaml"], "absent.yaml"),
        (["--nonsense"], "--nonsense"),
    ],
)
def test_a_bad_start_gives_status_2_and_the_cause(lab, arguments, cause):
    process = lab.process(*COMMAND, "node", *ros_args("/bad"), *arguments)
    assert process.wait() == 2
    assert cause in process.log
    assert "Traceback" not in process.log and ".c:" not in process.log


def test_without_ros_the_command_says_how_to_get_it(lab):
    process = lab.process(*without("rclpy"), "node")
    assert process.wait() == 2
    assert "needs ROS 2" in process.log
