"""A driver before the estimator and an action's cancel service after the guard, on one clock."""

import gc
import math
import subprocess
import sys
import time
from bisect import bisect_left
from contextlib import ExitStack
from typing import NamedTuple

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.ros.conditions import HARMLESS, SLOW, parse
from dense_armor_ros.ros.messages import NANOSECONDS, OURS
from dense_armor_ros.ros.player import joint_state

ASK_AGAIN_S = 0.1


class Stop(NamedTuple):
    """Seconds on the system's clock, with which DDS stamps each message too."""

    sample: float
    """The sample that alarms was published."""
    word: float
    """The estimator published a condition that stops the robot."""
    cancel: float
    """The action's server was handed the cancel request."""


class Stopwatch(ExitStack):
    def __init__(self, session, *settings):
        super().__init__()
        self._session, self._stopped, self._clear, self._asked_at = session, True, False, 0.0
        self._sent_at, self._alarms, self._words, self._cancels, self._resumes = {}, [], [], [], []
        node = Node("stopwatch")
        self._joints = node.create_publisher(JointState, "joint_states", 100)
        self._resume = node.create_client(Trigger, "guard/resume")
        node.create_service(CancelGoal, "arm/_action/cancel_goal", self._on_cancel)
        session.executor.add_node(node)
        # Read between samples and not by the executor, where they would hold up the cancel.
        listener = Node("listener")
        self.callback(listener.destroy_node)
        self._states, self._conditions = (
            listener.create_subscription(kind, f"state_estimator/{topic}", print, 1000)
            for kind, topic in ((OURS.StateEstimate, "state"), (String, "conditions"))
        )
        settings = (*settings, "save.automatic:=false", "cancel_actions:=arm")
        ros_args = [word for one in settings for word in ("-p", one)]
        # The log is written as on a robot, but not to the terminal.
        ros_args.append("--disable-stdout-logs")
        for name in ("node", "guard"):
            command = [sys.executable, "-m", "dense_armor_ros", name, "--ros-args", *ros_args]
            self.callback(self.enter_context(subprocess.Popen(command)).terminate)

    def play(self, samples, rate_hz):
        """Each time that a sample stopped a running robot."""
        messages = [joint_state(sample) for sample in samples]
        stamped = [(_key(one), serialize_message(one)) for one in messages]
        gc.freeze()
        deadline = time.time() + 60
        while not (self._cancels and self._words and self._joints.get_subscription_count()):
            if time.time() > deadline:
                raise SystemExit("the nodes did not start")
            self._spin_until(time.time() + 0.1)
            self._listen()
        begin = time.time()
        for index, (key, message) in enumerate(stamped):
            self._spin_until(begin + index / rate_hz)
            self._sent_at[key] = time.time()
            self._joints.publish(message)
            self._spin_until(begin + (index + 0.7) / rate_hz)
            self._listen()
            if self._stopped and self._clear and time.time() - self._asked_at > ASK_AGAIN_S:
                self._asked_at = time.time()
                self._resume.call_async(Trigger.Request()).add_done_callback(self._on_resumed)
        self._spin_until(time.time() + 0.5)
        self._listen()
        events = self._alarms, self._words, self._cancels
        stops = {Stop(*(_first(times, at) for times in events)) for at in self._resumes}
        # A word before the alarm had another cause, such as a dropped sample.
        return sorted(one for one in stops if one.sample <= one.word <= one.cancel < math.inf)

    def _spin_until(self, deadline):
        while (left_s := deadline - time.time()) > 0:
            self._session.spin(left_s)
        if self._session.stopping:
            raise SystemExit("stopped before the end")

    def _listen(self):
        for state, _ in _waiting(self._states):
            if is_alarm(state.label) and _key(state) in self._sent_at:
                self._alarms.append(self._sent_at[_key(state)])
        for words, published_at in _waiting(self._conditions):
            self._clear = parse(words.data) <= SLOW | HARMLESS
            if not self._clear:
                self._words.append(published_at)

    def _on_resumed(self, answer):
        if answer.result().success:
            self._stopped = False
            self._resumes.append(time.time())

    def _on_cancel(self, _, response):
        self._cancels.append(time.time())
        self._stopped = True
        return response


def _waiting(subscription):
    with subscription.handle:
        while taken := subscription.handle.take_message(subscription.msg_type, False):
            yield taken[0], taken[1]["source_timestamp"] / NANOSECONDS


def _first(times, start):
    index = bisect_left(times, start)
    return times[index] if index < len(times) else math.inf


def _key(message):
    return message.header.stamp.sec, message.header.stamp.nanosec
