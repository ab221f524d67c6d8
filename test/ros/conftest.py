"""Fixtures that start real nodes. Without ROS 2 and our messages, those tests skip."""

import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from itertools import count

import pytest
from support.once import made_once

from dense_armor_ros import demo_data
from dense_armor_ros.recordings import open_recording


@pytest.fixture(scope="session")
def ros(tmp_path_factory):
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros_log")))
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        yield
        rclpy.shutdown()


class Lab:
    """Makes probes and processes, and ends them all when it is closed."""

    def __init__(self, folder, stack):
        self._logs = (folder / f"process{number}.log" for number in count())
        self._stack = stack

    def probe(self):
        from support.live import Probe

        probe = Probe()
        self._stack.callback(probe.close)
        return probe

    def process(self, *command, **options):
        from support.live import Process

        process = Process(command, next(self._logs), **options)
        self._stack.callback(process.stop, signal.SIGINT)
        return process

    def node(self, parameters=None, *extra, command=None, connect=True):
        """A probe with a node. Unless asked to, the node neither times out nor drops a sample."""
        from support.live import COMMAND, ros_args

        probe = self.probe()
        patient = {"stale_after_s": 60, "input.max_wait_s": 60, **(parameters or {})}
        arguments = ros_args(probe.namespace, patient)
        probe.process = self.process(*(command or COMMAND), "node", *arguments, *extra)
        if connect:
            probe.connect()
        return probe


def _lab(ros, tmp_path_factory):
    with ExitStack() as stack:
        yield Lab(tmp_path_factory.mktemp("lab"), stack)


lab = pytest.fixture(_lab, name="lab")
module_lab = pytest.fixture(_lab, name="module_lab", scope="module")


@pytest.fixture(scope="session")
def trained():
    """A model of the demo's arm. Tests that may change it use `model`."""
    train = [
        sys.executable,
        "-m",
        "dense_armor_ros",
        "train",
        demo_data.TRAIN,
        "--no-forecast",
        "-o",
    ]
    return made_once(
        "demo.npz", lambda path: subprocess.run([*train, path], check=True, capture_output=True)
    )


@pytest.fixture
def model(trained, tmp_path):
    return shutil.copyfile(trained, tmp_path / "model.npz")


@pytest.fixture(scope="session")
def demo():
    """The samples of the demo's test recording."""
    return [sample for sample, _ in open_recording(demo_data.TEST)]
