"""`make panel`: the simulated cell works on and on, things happen to it, and you are its operator.

python -m tools.closed_loop.shift [the panel's options]
"""

import importlib.util
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from dense_armor_ros.offline.tables import wrapped
from tools.isolation import isolate_ros

NEEDS = ("mujoco", "pinocchio", "rclpy", "sim_arm_msgs")
INTRODUCTION = (
    "A simulated arm, a new estimator, the guard and the panel. Open the address below, and do as "
    "the page says. After the warm-up, a crate is left in the arm's way, and it is pushed and "
    "struck. Ctrl-C ends it, and nothing is kept."
)
# The simulator shares its computer with a browser, and is less punctual than a robot.
PATIENT = {"stale_after_s": 2, "estimator_timeout_s": 2, "input.max_wait_s": 2}
CRATE_LEFT = "crate"
PUSH, KNOCK = (70.0, 0.7), (300.0, 0.02)
"""Newtons and seconds."""
EVENTS = (CRATE_LEFT, PUSH, PUSH, None, KNOCK, None)
"""One for each cycle."""
_TOUCHED_MOVE, _TOUCHED_AFTER_S = 2, 0.5


def work(loop):
    from .arm import Trace
    from .program import CRATE, CYCLE

    events = cycle(EVENTS)
    while True:
        event = None if "warming_up" in loop.conditions else next(events)
        loop.arm.crate, loop.arm.trace = CRATE if event == CRATE_LEFT else None, Trace()
        for number, move in enumerate(CYCLE):
            touch = event if number == _TOUCHED_MOVE and event != CRATE_LEFT else None
            while not completes(loop, move, touch):
                touch = None


def completes(loop, move, touch):
    """Make the move once the guard lets the arm run. False if the guard cancels it."""
    while loop.state["state"] not in ("running", "slowed"):
        loop.wait(0.1)
    if loop.arm.crate and any(loop.arm.trace.force_n):
        print("The crate has been taken away.")
        loop.arm.crate = None
    result = loop.send(move)
    if touch:
        loop.wait(_TOUCHED_AFTER_S)
        loop.driver.push_n, seconds = touch
        print(f"The tool is pushed with {loop.driver.push_n:g} N for {seconds:g} s.")
        loop.wait(seconds)
        loop.driver.push_n = 0.0
    return loop.completes(result)


def run(folder, options):
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from tools.simulation.cell import NM_PER_AMPERE, urdf_text

    from .arm import Arm
    from .loop import NAMESPACE, Stuck, closed_loop
    from .program import START

    (folder / "arm.urdf").write_text(urdf_text())
    settings = {
        "model_path": folder / "arm.npz",
        "incidents.folder": folder / "incidents",
        "urdf.path": folder / "arm.urdf",
        "urdf.effort_gains": NM_PER_AMPERE.tolist(),
        **PATIENT,
    }
    command = [sys.executable, "-m", "dense_armor_ros", "panel", *options]
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with subprocess.Popen([*command, "--ros-args", "-r", f"__ns:={NAMESPACE}"]) as panel:
        try:
            with closed_loop(Arm(START), settings, real_time=False) as loop:
                loop.processes["panel"] = panel
                work(loop)
        except Stuck as error:
            sys.exit(panel.poll() or f"Gave up, since {error}.")
        finally:
            panel.terminate()
            rclpy.shutdown()


def main():
    if missing := [name for name in NEEDS if not importlib.util.find_spec(name)]:
        sys.exit(f"The simulated cell needs {', '.join(missing)}; see docs/install.md.")
    isolate_ros()
    os.environ["RCUTILS_CONSOLE_OUTPUT_FORMAT"] = "  {name}: {message}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(line_buffering=True)
    print(wrapped(INTRODUCTION), end="\n\n")
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as folder:
        run(Path(folder), sys.argv[1:])


if __name__ == "__main__":
    main()
