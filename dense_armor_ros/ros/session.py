"""Starting and stopping ROS, so that a signal always ends a command cleanly."""

import re
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ..estimator.errors import InputError

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class Session:
    """Loops call `spin` until `stopping`."""

    executor: Any = None
    stopping: bool = False

    def spin(self, timeout_s: float) -> None:
        """Run the next callback, waiting at most this long for one."""
        self.executor.spin_once(timeout_s if timeout_s > 0.0 else 0.0)

    def catch_up(self, timeout_s: float) -> None:
        """Run the callbacks that are queued by now, for at most this long."""
        # `spin_once` does not say whether it ran one, so a task marks the end of the queue.
        end, deadline = self.executor.create_task(lambda: None), time.monotonic() + timeout_s
        while not end.done() and time.monotonic() < deadline:
            self.spin(0.0)


@contextmanager
def ros_session(ros_args: Sequence[str]) -> Iterator[Session]:
    """Start ROS. Import the modules that need rclpy inside this block, which checks for it."""
    session = Session()

    def stop(*_: object) -> None:
        session.stopping = True

    # rclpy's own handlers shut the context down under a running callback, which then raises.
    for number in _SIGNALS:
        signal.signal(number, stop)
    try:
        import rclpy
        from rclpy.signals import SignalHandlerOptions
    except ImportError as error:
        raise InputError(
            f"this command needs ROS 2 ({error}). Source your ROS installation, or on Linux "
            "x86_64 install this package with its [ros] extra"
        ) from None
    try:
        rclpy.init(args=list(ros_args), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS could not start with these arguments: {cause_of(error)}") from None
    session.executor = _fastest_executor()
    try:
        yield session
    finally:
        # ros2 launch repeats the terminal's signal, which must not cut the exit short.
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        nodes = session.executor.get_nodes()
        session.executor.shutdown(0.0)
        for node in nodes:
            node.destroy_node()
        rclpy.try_shutdown()


def cause_of(error: Exception) -> str:
    """The first line of an error from ROS, without the places in ROS's own C source."""
    return re.sub(r", at \S+:\d+", "", str(error).splitlines()[0])


def _fastest_executor() -> Any:
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:  # Humble
        from rclpy.executors import SingleThreadedExecutor

        return SingleThreadedExecutor()
    return EventsExecutor()
