"""Labels on `~/teach` and `~/teach_interval`, and the `teach` command."""

import os
import pty
import termios
from dataclasses import replace
from itertools import count

import pytest
from support.needs_ros import require_ros

require_ros()

from std_msgs.msg import String
from support.live import COMMAND, ros_args
from support.streams import moving_arm

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.ros.messages import OURS, seconds, stamp_of

pytestmark = pytest.mark.slow

SECONDS = count(100)


def second(push=0.0):
    """The next second's efforts, plus this much. Positions would leap, so there are none."""
    samples = moving_arm(1, start=next(SECONDS))
    samples = [replace(one, position=None, velocity=None) for one in samples]
    return [replace(one, effort=[effort + push for effort in one.effort]) for one in samples]


def interval(samples, label):
    start, end = stamp_of(samples[0].time), stamp_of(samples[-1].time)
    return OURS.LabelInterval(start=start, end=end, label=label)


@pytest.fixture(scope="module")
def shared(module_lab):
    bare = {"features.type": "raw", "decision.filter": "none", "classifier.type": "naive_bayes"}
    return module_lab.node(bare)


@pytest.fixture
def probe(shared):
    shared.set({"teach.timeout_s": 3600})
    shared.tell("teach", "")
    shared.call("reset")
    return shared


def test_a_label_teaches_until_it_is_emptied(probe):
    assert probe.send(second())[-1].label == "unknown"
    for label, push in (("free", 0), ("grasp", 20)):
        probe.tell("teach", label)
        probe.send(second(push))
    probe.tell("teach", "")
    for _ in range(2):
        assert {state.label for state in probe.send(second())} == {"free"}
    assert {state.label for state in probe.send(second(20))} == {"grasp"}
    assert probe.heard["probabilities"][-1].layout.dim[0].label.endswith(",grasp")


def test_a_label_that_is_not_repeated_ends(probe):
    probe.set({"teach.timeout_s": 0.05})
    probe.tell("teach", "free")
    probe.spin(0.2)
    assert probe.send(second())[-1].label == "unknown"


def test_an_interval_teaches_what_already_happened(probe):
    free, pushed = second(), second(20)
    probe.send(free + pushed)
    probe.tell("teach_interval", interval(free, "free"))
    probe.tell("teach_interval", interval(pushed, "contact"))
    probe.send(second() + second())
    assert probe.send(second())[-1].label == "free"
    assert probe.send(second(20))[-1].label == "contact"


def test_a_save_right_after_long_intervals_holds_them_all(lab, tmp_path):
    path, samples = tmp_path / "model.npz", moving_arm(10)
    probe = lab.node({"features.type": "raw", "classifier.type": "knn", "model_path": path})
    probe.send(samples)
    labels = tuple(f"class{number}" for number in range(20))
    for label in labels:
        probe.tell("teach_interval", interval(samples, label))
    assert probe.call("save").success
    saved = StateEstimator.load(path)
    assert saved.classes == labels
    assert saved.update(samples[0]).probabilities[labels[-1]] == 1.0


def test_an_interval_on_another_clock_is_reported(probe):
    probe.send(second())
    probe.tell("teach_interval", interval(moving_arm(1, start=5), "free"))
    probe.logged("~/teach_interval")
    assert probe.send(second())[-1].label == "unknown"


@pytest.mark.parametrize(("label", "cause"), [("a,b", "comma"), ("x" * 257, "the limit is 256")])
def test_a_bad_label_is_refused_and_ends_the_one_before(probe, label, cause):
    probe.tell("teach", "free")
    probe.tell("teach", label)
    probe.logged(cause)
    assert probe.send(second())[-1].label == "unknown"


def test_a_65th_class_is_refused_and_the_sample_still_answered(probe):
    for number, sample in enumerate(second()[:70]):
        probe.tell("teach", f"class{number}")
        state = probe.send([sample])[0]
    assert (len(state.classes), state.status) == (64, "ok")
    probe.logged("64")


def test_the_keyboard_teaches_and_shows_the_state(lab, probe):
    keyboard, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    probe.listen("teach", String)
    probe.listen("teach_interval", OURS.LabelInterval)
    arguments = ["teach", "--key", "g=grasp", *ros_args(probe.namespace)]
    teach = lab.process(*COMMAND, *arguments, stdin=terminal)
    probe.until(lambda: "state: unknown" in teach.log, lambda: probe.send(second()[:5]))

    os.write(keyboard, b"g")
    probe.report(lambda report: report["teaching"] == "grasp")
    # The command may find the node seconds before it finds this probe, which would miss the key.
    probe.next("teach", lambda message: message.data == "grasp")
    alarm = []
    probe.until(lambda: "state: grasp" in teach.log, lambda: alarm.extend(probe.send(second())))
    os.write(keyboard, b"X")
    sent = probe.until(lambda: probe.heard["teach_interval"])[0]
    assert sent.label == "collision"
    assert seconds(alarm[0].header.stamp) <= seconds(sent.start) <= seconds(sent.end)

    os.write(keyboard, b"q")
    assert teach.wait() == 0
    probe.report(lambda report: report["teaching"] == "")
    assert termios.tcgetattr(terminal) == before
    os.close(keyboard)
    os.close(terminal)
