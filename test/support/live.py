"""The real node in another process, and a probe that talks to it through DDS."""

import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from itertools import count, cycle
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray, String
from std_srvs.srv import Trigger

from dense_armor_ros import cli
from dense_armor_ros.ros.conditions import parse
from dense_armor_ros.ros.messages import OURS
from dense_armor_ros.ros.player import FRAME_ID, joint_state

CHECKOUT = Path(__file__).resolve().parents[2]
COMMAND = (sys.executable, "-m", "dense_armor_ros")
WITHOUT_OUR_MESSAGES = (
    sys.executable,
    "-c",
    "import sys; sys.modules['dense_armor_ros.msg'] = None;"
    "from dense_armor_ros.cli import main; sys.exit(main())",
)
PATIENCE_S = 60.0
"""Only a failing test waits this long."""
NAMESPACES = (f"/cell{number}" for number in count())
OUTPUTS = {"label": String, "probabilities": Float64MultiArray, "clear_to_move": Bool}


def ros_args(namespace, parameters=None):
    settings = [
        word for item in (parameters or {}).items() for word in ("-p", "{}:={}".format(*item))
    ]
    return ["--ros-args", "-r", f"__ns:={namespace}", *settings]


def run_fed_node(arguments, samples):
    """The node, with a publisher in its own process, which it need not wait to discover."""

    def feed():
        while not rclpy.ok():
            time.sleep(0.01)
        publisher = Node("driver").create_publisher(JointState, "joint_states", 10)
        for sample in cycle(samples):
            publisher.publish(joint_state(sample))
            time.sleep(0.005)

    threading.Thread(target=feed, daemon=True).start()
    cli.main(["node", *arguments])


class Process:
    """A command whose output goes to a file."""

    def __init__(self, command, log_path, **options):
        self._log_path = log_path
        with open(log_path, "w") as log:
            self.popen = subprocess.Popen(
                list(map(str, command)), cwd=CHECKOUT, stdout=log, stderr=log, **options
            )

    @property
    def log(self):
        return self._log_path.read_text()

    def wait(self):
        return self.popen.wait(2 * PATIENCE_S)

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.wait()


class Probe:
    """Publishes the node's inputs and keeps all that it answers, by topic, in `heard`."""

    def __init__(self):
        self.namespace = next(NAMESPACES)
        self.node = Node("probe", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.heard = defaultdict(list)
        self.answers = []
        """The messages on `~/state` that answer samples, as opposed to the timer's."""
        self.process = None
        self.joints = self.node.create_publisher(JointState, "joint_states", 1000)
        self._publishers, self._clients = {}, {}
        for topic, kind in OUTPUTS.items():
            self.listen(topic, kind)
        self.listen("conditions", String)
        self.listen("state", OURS.StateEstimate)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()

    def listen(self, topic, kind, qos=5000):
        def keep(message):
            self.heard[topic].append(message)
            if topic == "state" and message.header.frame_id == FRAME_ID:
                self.answers.append(message)

        self.node.create_subscription(kind, f"state_estimator/{topic}", keep, qos)

    def _on_diagnostics(self, message):
        ours = f"{self.namespace[1:]}/state_estimator:"
        self.heard["diagnostics"] += [one for one in message.status if one.name.startswith(ours)]

    def until(self, condition, meanwhile=lambda: None):
        """Wait for a true result of `condition()`, and return it."""
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            failed = self.process and (self.process.popen.poll() or 0) > 0
            assert not failed and time.monotonic() < deadline, self.process and self.process.log
            meanwhile()
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > deadline)

    def connect(self):
        """Wait until both sides have discovered each other."""
        self.until(self.joints.get_subscription_count)
        self.next("clear_to_move")
        self.get("budget_ms")
        self.spin(0.5)

    def next(self, topic, wanted=lambda _: True):
        """The first message from now on that is `wanted`."""
        start = len(self.heard[topic])
        return self.until(lambda: [one for one in self.heard[topic][start:] if wanted(one)])[0]

    def conditions(self, wanted=lambda _: True):
        """The next set of words on `~/conditions` that is `wanted`."""
        return parse(self.next("conditions", lambda message: wanted(parse(message.data))).data)

    def report(self, wanted=lambda _: True):
        """The next diagnostics that are `wanted`, as a dict."""

        def as_dict(status):
            values = {one.key: one.value for one in status.values}
            return {"level": status.level, "message": status.message, **values}

        return as_dict(self.next("diagnostics", lambda status: wanted(as_dict(status))))

    def logged(self, text):
        self.until(lambda: text in self.process.log)

    def send(self, samples, window=5):
        """Publish samples, a few at most ahead of their answers, and return those answers."""
        start, samples = len(self.answers), list(samples)
        for sent, sample in enumerate(samples):
            self.until(lambda sent=sent: sent - (len(self.answers) - start) < window)
            self.joints.publish(joint_state(sample))
        self.until(lambda: len(self.answers) - start == len(samples))
        return self.answers[start:]

    def tell(self, topic, message):
        """Publish on one of the node's topics, and wait until it has arrived."""
        self.publish(topic, message)
        self.get("budget_ms")

    def publish(self, topic, message):
        message = String(data=message) if isinstance(message, str) else message
        if topic not in self._publishers:
            publisher = self.node.create_publisher(type(message), f"state_estimator/{topic}", 100)
            self.until(publisher.get_subscription_count)
            self.spin(0.5)
            self._publishers[topic] = publisher
        self._publishers[topic].publish(message)

    def request(self, service, kind, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, f"state_estimator/{service}")
        self.until(self._clients[service].service_is_ready)
        future = self._clients[service].call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def call(self, service):
        return self.request(service, Trigger)

    def set(self, changes):
        wanted = [
            Parameter(name, value=value).to_parameter_msg() for name, value in changes.items()
        ]
        return self.request(
            "set_parameters_atomically", SetParametersAtomically, parameters=wanted
        ).result

    def get(self, name):
        value = self.request("get_parameters", GetParameters, names=[name]).values[0]
        fields = ("bool", "integer", "double", "string", "byte_array", "bool_array")
        fields += ("integer_array", "double_array", "string_array")
        result = getattr(value, f"{fields[value.type - 1]}_value")
        return list(result) if "array" in fields[value.type - 1] else result
