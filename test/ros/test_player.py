"""The `play` command."""

import pytest
from support.needs_ros import require_ros

require_ros()

from hypothesis import given
from hypothesis import strategies as st
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from support.live import COMMAND, ros_args

from dense_armor_ros.ros.messages import OURS, seconds, stamp_of

pytestmark = pytest.mark.slow


@pytest.fixture
def recording(tmp_path):
    """One second from time 0. The last half is a touch of 50, with a box held."""
    rows = [
        f"{i / 100},{i / 50},{1 + i / 100 + 50 * (i >= 50)},{'contact,box' if i >= 50 else 'free,'}"
        for i in range(100)
    ]
    path = tmp_path / "run.csv"
    path.write_text("\n".join(["time,a/position,a/effort,label,payload", *rows]))
    return path


def test_it_waits_for_a_subscriber_and_publishes_samples_payloads_and_clock(lab, recording):
    probe, joints, clocks = lab.probe(), [], []
    probe.listen("payload", String)
    probe.node.create_subscription(Clock, "/clock", clocks.append, 200)
    play = lab.process(*COMMAND, "play", recording, "--clock", *ros_args(probe.namespace))
    probe.until(lambda: probe.node.count_publishers("joint_states") == 2)
    probe.spin(0.5)
    probe.node.create_subscription(JointState, "joint_states", joints.append, 200)
    probe.until(lambda: len(joints) == 100 and clocks and clocks[-1].clock == stamp_of(0.99))
    assert play.wait() == 0
    assert [seconds(one.header.stamp) for one in joints] == [i / 100 for i in range(100)]
    last = joints[-1]
    assert (last.name, list(last.position), list(last.velocity)) == (["a"], [1.98], [])
    assert list(last.effort) == pytest.approx([51.99])
    assert list(dict.fromkeys(one.data for one in probe.heard["payload"])) == ["", "box"]


def test_watching_shows_the_changes_the_losses_and_the_score(lab, recording):
    probe = lab.node({"features.type": "external", "contact.effort_limits": "[20.0]"})
    play = lab.process(*COMMAND, "play", recording, "--watch", *ros_args(probe.namespace))
    assert play.wait() == 0, play.log
    assert "0.50 s  contact" in play.log
    assert "Played 100 samples; 0 got no answer." in play.log
    assert "Step time: mean" in play.log
    assert "1 / 1" in play.log


def test_a_touch_that_got_no_answer_counts_as_missed(lab, tmp_path):
    touches = {
        **dict.fromkeys(range(20, 40), "contact"),
        **dict.fromkeys(range(80, 100), "contact"),
    }
    rows = [f"{i / 100},{1 + i / 100},{touches.get(i, 'free')}" for i in range(100)]
    (path := tmp_path / "run.csv").write_text("\n".join(["time,a/effort,label", *rows]))
    probe = lab.probe()
    states = probe.node.create_publisher(OURS.StateEstimate, "state_estimator/state", 100)

    def answer_free_samples(sample):
        if round(100 * seconds(sample.header.stamp)) not in touches:
            states.publish(OURS.StateEstimate(header=sample.header, label="free", status="ok"))

    probe.node.create_subscription(JointState, "joint_states", answer_free_samples, 100)
    play = lab.process(*COMMAND, "play", path, "--watch", *ros_args(probe.namespace))
    probe.until(lambda: play.popen.poll() is not None)
    assert "0 / 2" in play.log


def test_with_nobody_listening_it_gives_up_and_says_why(lab, recording):
    play = lab.process(*COMMAND, "play", recording, "--wait", "0.2", *ros_args("/nobody"))
    assert play.wait() == 2
    assert "nothing subscribed to /nobody/joint_states" in play.log


@given(st.integers(-(10**6), 2 * 10**15))
def test_a_time_survives_the_trip_through_a_stamp(microseconds):
    assert seconds(stamp_of(microseconds / 10**6)) == microseconds / 10**6
