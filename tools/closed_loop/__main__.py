"""Runs the arm into a crate with and without the guard, compares the two, and retreats.

python -m tools.closed_loop [--animation OUT.gif]
"""

import argparse
import importlib.util
import math
import os
import sys
import tempfile

from dense_armor_ros.offline.tables import Table, wrapped
from tools.isolation import isolate_ros

NEEDS = ("mujoco", "rclpy", "sim_arm_msgs")
INTRODUCTION = (
    "Closed loop: a simulated arm runs its cycle in real time, and a crate has been left on the "
    "pallet. The estimator and the guard are processes of their own, and the guard can only cancel "
    "the arm's action. Then it is asked to retreat."
)


def guarded(settings):
    """The trace of the run to the crate, how many stops came before it was touched, and what the
    retreat did."""
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from .arm import Arm
    from .loop import Stuck, closed_loop
    from .program import CRATE, START, TO_THE_PALLET

    arm, early_stops = Arm(START, CRATE), 0
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        with closed_loop(arm, settings) as loop:
            loop.resume_when_clear()
            for move in TO_THE_PALLET:
                while not loop.completes(loop.send(move)) and not any(arm.trace.force_n):
                    early_stops += 1
                    loop.resume_when_clear()
            loop.wait(1.0)
            pressed_n, began = arm.trace.force_n[-1], arm.trace.points[-1][-1]
            loop.start_retreat()
            ending = loop.retreat_ending()
            loop.wait(0.5)
            back_mm = 1000 * math.dist(began, arm.trace.points[-1][-1])
            retreat = (
                f"The retreat took the tool {back_mm:.0f} mm back along its path ({ending} rad). "
                f"Force before it: {pressed_n:.0f} N. After it: {arm.trace.force_n[-1]:.0f} N."
            )
    except Stuck as error:
        sys.exit(
            f"Gave up, since {error}. The loop runs in real time, so the machine must keep up."
        )
    finally:
        rclpy.shutdown()
    return arm.trace, early_stops, retreat


def main():
    parser = argparse.ArgumentParser(prog="python -m tools.closed_loop", description=__doc__)
    parser.add_argument("--animation", metavar="OUT.gif", help="also draw the two runs")
    args = parser.parse_args()
    if missing := [name for name in NEEDS if not importlib.util.find_spec(name)]:
        print(f"Skipping the closed loop, which needs {', '.join(missing)}.")
        return 0
    from .program import CRATE, trained_model, unguarded

    isolate_ros()
    os.environ["RCUTILS_CONSOLE_OUTPUT_FORMAT"] = "  {name}: {message}"
    print(wrapped(INTRODUCTION), end="\n\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        trained_model().save(model := f"{folder}/model.npz")
        trace, early_stops, retreat = guarded({"model_path": model, "urdf.topic": '""'})
    runs = {"Without the guard": unguarded(), "With the guard": trace}
    rows = [
        (name, f"{max(run.force_n):.0f} N", f"{1000 * max(run.depth_m):.0f} mm")
        for name, run in runs.items()
    ]
    print(f"\n{Table(('Simulated', 'Peak force', 'Stopping distance'), rows)}\n")
    print(
        wrapped(
            f"The distance is from the first touch, into a lid that gives 1 mm for "
            f"{CRATE.newtons_per_m / 1000:g} N. Stops before the touch: {early_stops}."
        )
    )
    print(f"\n{wrapped(retreat)}")
    if args.animation:
        from .animation import draw

        draw(runs, CRATE, args.animation)
    if max(trace.depth_m) > 0.95 * max(runs["Without the guard"].depth_m):
        sys.exit("The guard did not stop the arm before the end of its move.")
    if trace.force_n[-1]:
        sys.exit("The retreat did not free the arm.")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
