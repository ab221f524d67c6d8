"""A driver before the estimator and an action's cancel service after the guard, on one clock."""

import gc
import math
import subprocess
import sys
import time
from bisect import bisect_left
from contextlib import ExitStack

from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from dense_armor_ros.estimator.labels import is_alarm
from dense_armor_ros.ros.messages import OURS
from dense_armor_ros.ros.player import joint_state

RESUME_EVERY_S = 0.25


class Stopwatch(ExitStack):
    def __init__(self, session, model):
        super().__init__()
        self._session, self._stopped = session, True
        self._sent_at, self._alarms, self._cancels, self._resumes = {}, [], [], []
        node = Node("stopwatch")
        self._joints = node.create_publisher(JointState, "joint_states", 100)
        self._resume = node.create_client(Trigger, "guard/resume")
        node.create_service(CancelGoal, "arm/_action/cancel_goal", self._on_cancel)
        node.create_subscription(OURS.StateEstimate, "state_estimator/state", self._on_state, 1000)
        session.executor.add_node(node)
        settings = (f"model_path:={model}", "save.automatic:=false", "cancel_actions:=arm")
        ros_args = [word for one in settings for word in ("-p", one)] + ["--log-level", "error"]
        for name in ("node", "guard"):
            command = [sys.executable, "-m", "dense_armor_ros", name, "--ros-args", *ros_args]
            self.callback(self.enter_context(subprocess.Popen(command)).terminate)

    def play(self, samples, rate_hz):
        """Milliseconds from each sample that stopped a running robot to the next cancel."""
        messages = [joint_state(sample) for sample in samples]
        stamped = [(_key(one), serialize_message(one)) for one in messages]
        gc.freeze()
        deadline = time.perf_counter() + 60
        while not (self._cancels and self._joints.get_subscription_count()):
            if time.perf_counter() > deadline:
                raise SystemExit("the nodes did not start")
            self._spin_until(time.perf_counter() + 0.1)
        begin = time.perf_counter()
        for index, (key, message) in enumerate(stamped):
            self._spin_until(begin + index / rate_hz)
            self._sent_at[key] = time.perf_counter()
            self._joints.publish(message)
            if self._stopped and index % round(RESUME_EVERY_S * rate_hz) == 0:
                self._spin_until(begin + (index + 0.5) / rate_hz)
                self._resume.call_async(Trigger.Request()).add_done_callback(self._on_resumed)
        self._spin_until(time.perf_counter() + 0.5)
        stops = {_first(self._alarms, at): _first(self._cancels, at) for at in self._resumes}
        # A cancel before the alarm had another cause, such as a dropped sample.
        return [
            1000 * (cancel - at) for at, cancel in stops.items() if at <= cancel and at < math.inf
        ]

    def _spin_until(self, deadline):
        while (left_s := deadline - time.perf_counter()) > 0:
            self._session.spin(left_s)
        if self._session.stopping:
            raise SystemExit("stopped before the end")

    def _on_resumed(self, answer):
        if answer.result().success:
            self._stopped = False
            self._resumes.append(time.perf_counter())

    def _on_cancel(self, _, response):
        self._cancels.append(time.perf_counter())
        self._stopped = True
        return response

    def _on_state(self, state):
        if is_alarm(state.label) and _key(state) in self._sent_at:
            self._alarms.append(self._sent_at[_key(state)])


def _first(times, start):
    index = bisect_left(times, start)
    return times[index] if index < len(times) else math.inf


def _key(message):
    return message.header.stamp.sec, message.header.stamp.nanosec
