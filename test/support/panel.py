"""A driver, an estimator, a guard and a panel, each real, in one namespace."""

import re
import signal
import threading
import time
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from std_srvs.srv import Trigger

from dense_armor_ros.estimator import JointSample
from dense_armor_ros.incidents.folder import IncidentFolder
from dense_armor_ros.ros.player import joint_state

from .live import COMMAND, PATIENCE_S, ros_args

MARKUP = "<img src=x onerror=alert(1)>"
JOINTS = ("shoulder", "elbow", MARKUP)
PERIOD_S = 0.02
# External torque is learned in a moment, and no outcome hangs on how busy this machine is.
SETTINGS = {
    "features.type": "external",
    "collision.threshold": 1000,
    "stale_after_s": 60,
    "input.max_wait_s": 60,
    "input.queue_size": 2000,
    "estimator_timeout_s": 60,
    "trigger_services": "[pause]",
}


class Cell:
    """The driver sends noise, with the force of `push` on the shoulder."""

    def __init__(self, lab, folder, command=COMMAND):
        self._lab, self._command, self._probe = lab, command, lab.probe()
        self.folder = IncidentFolder(folder / "incidents")
        self.settings = {**SETTINGS, "incidents.folder": self.folder.path}
        self.settings["model_path"] = folder / "arm.npz"
        self.processes, self.force, self._ticks = {}, 0.0, 0
        self._probe.node.create_service(Trigger, "pause", lambda *_: Trigger.Response(success=True))

    def start(self, name, *options):
        settings = {} if name == "panel" else self.settings
        arguments = ros_args(self._probe.namespace, settings)
        self.processes[name] = self._lab.process(*self._command, name, *options, *arguments)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, [one.log for one in self.processes.values()]
            time.sleep(0.05)
        return result

    @cached_property
    def url(self):
        """As the panel prints it."""
        return self.until(lambda: re.search(r"http://\S+", self.processes["panel"].log))[0]

    def push(self, force, ticks=25):
        self.force, until = force, self._ticks + ticks
        self.until(lambda: self._ticks >= until)
        self.force = 0.0

    @contextmanager
    def frozen(self, name):
        self.processes[name].popen.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.processes[name].popen.send_signal(signal.SIGCONT)

    @contextmanager
    def driven(self):
        ending = threading.Event()
        thread = threading.Thread(target=self._drive, args=[ending])
        thread.start()
        try:
            yield self
        finally:
            ending.set()
            thread.join()

    def _drive(self, ending):
        rng, still, due = np.random.default_rng(0), [0.0] * len(JOINTS), time.monotonic()
        while not ending.is_set():
            self._probe.executor.spin_once(PERIOD_S / 4)
            if time.monotonic() >= due:
                due, self._ticks = max(due + PERIOD_S, time.monotonic()), self._ticks + 1
                effort = 0.1 * rng.standard_normal(len(JOINTS)) + [self.force, 0.0, 0.0]
                sample = JointSample(100 + self._ticks * PERIOD_S, JOINTS, effort, still, still)
                self._probe.joints.publish(joint_state(sample))
