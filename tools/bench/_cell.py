"""A node in a process of its own, with a publisher before it and a stopwatch after it."""

import gc
import os
import re
import subprocess
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray, String
from std_srvs.srv import Trigger

from dense_armor_ros.ros.messages import OURS, stamp_of
from dense_armor_ros.ros.player import joint_state

TYPES = {
    "label": String,
    "status": String,
    "probabilities": Float64MultiArray,
    "clear_to_move": Bool,
    "state": OURS.StateEstimate,
}
NAMESPACES = (f"/cell{number}" for number in count())


@dataclass(frozen=True)
class Result:
    latencies_ms: list[float]
    """The nth answer is paired with the nth sample, so after a loss they are too long."""
    cpu_s: float
    peak_mb: float
    requests: int
    """Saves and parameter changes that succeeded."""


class Cell:
    """Hears the given outputs, and times the last of them."""

    def __init__(self, session, command, topics):
        self.session, self.answers = session, []
        namespace = next(NAMESPACES)
        node = self.node = Node("bench", namespace=namespace)
        self.joints = node.create_publisher(JointState, "joint_states", 100)
        self.teach = node.create_publisher(String, "state_estimator/teach", 10)
        self.interval = node.create_publisher(
            OURS.LabelInterval, "state_estimator/teach_interval", 10
        )
        self.save = node.create_client(Trigger, "state_estimator/save")
        self.tune = node.create_client(SetParameters, "state_estimator/set_parameters")
        for topic in topics:
            heard = self.on_answer if topic == topics[-1] else lambda _: None
            node.create_subscription(
                TYPES[topic], f"state_estimator/{topic}", heard, 5000, raw=True
            )
        session.executor.add_node(node)
        self.started = time.perf_counter()
        self.process = subprocess.Popen([*command, "-r", f"__ns:={namespace}"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        self.session.executor.remove_node(self.node)
        self.session.spin(0.1)
        self.node.destroy_node()

    def on_answer(self, _):
        self.answers.append(time.perf_counter())

    def spin_until(self, deadline):
        while (left_s := deadline - time.perf_counter()) > 0:
            self.session.spin(left_s)
        if self.session.stopping or self.process.poll() is not None:
            raise SystemExit("stopped before the end")

    def seconds_to_first_answer(self, samples):
        for sample, _ in samples:
            self.joints.publish(joint_state(sample))
            self.spin_until(time.perf_counter() + 0.01)
            if self.answers:
                return self.answers[0] - self.started
        raise SystemExit("the node never answered")

    def play(self, samples, rate_hz, busy=False):
        """Publish the samples. With `busy`, also teach their labels, and tune and save."""
        messages = [serialize_message(joint_state(sample)) for sample, _ in samples]
        gc.collect()
        gc.freeze()
        while not self.joints.get_subscription_count():
            self.spin_until(time.perf_counter() + 0.1)
        self.spin_until(time.perf_counter() + 2.0)
        self.answers.clear()
        sent, saves, sets = [], [], []
        cpu_before, begin = self.cpu_s(), time.perf_counter()
        for index, (message, (_, label)) in enumerate(zip(messages, samples, strict=True)):
            self.spin_until(begin + index / rate_hz)
            if busy and (index % 10 == 0 or label != samples[index - 1][1]):
                self.teach.publish(String(data=label))
            if busy and index % (10 * rate_hz) == 9.25 * rate_hz:
                # All that the history holds. For the timing, the label need not be true.
                end = stamp_of(samples[index - 1][0].time)
                self.interval.publish(OURS.LabelInterval(end=end, label="free"))
            if busy and index % rate_hz == 0:
                saves.append(self.save.call_async(Trigger.Request()))
            if busy and index % rate_hz == rate_hz // 2:
                change = Parameter("contact.threshold", value=8.0 + len(sets) % 2)
                request = SetParameters.Request(parameters=[change.to_parameter_msg()])
                sets.append(self.tune.call_async(request))
            sent.append(time.perf_counter())
            self.joints.publish(message)
        self.spin_until(time.perf_counter() + 0.5)
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return Result(
            [1000 * (heard - at) for at, heard in zip(sent, self.answers, strict=False)],
            self.cpu_s() - cpu_before,
            int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024,
            sum(job.done() and job.result().success for job in saves)
            + sum(job.done() and job.result().results[0].successful for job in sets),
        )

    def cpu_s(self):
        """Of all the node's threads, DDS's too."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
