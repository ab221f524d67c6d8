"""The share of a core that the panel takes to keep five browsers up to date.

    python -m tools.bench.panel [--seconds S]

The estimator, the guard and the panel are processes of their own, over real DDS, and the simulated
arm runs its cycle. The browsers are WebSocket clients that ask as the page does. Linux only.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import asyncio
import importlib.util
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import aiohttp

from dense_armor_ros.ros.session import ros_session
from tools.closed_loop.shift import PATIENT
from tools.isolation import isolate_ros

from ._targets import judge

BROWSERS = 5


def cpu_s(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


async def browse(url, seconds):
    """How many frames came that had curves to draw."""
    frames, end = 0, time.monotonic() + seconds
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"{url}/feed", origin=url) as feed,
    ):
        while time.monotonic() < end:
            await feed.send_str("next")
            frames += "<canvas" in (await feed.receive_json())["html"]
    return frames


async def measure(url, pid, seconds):
    await browse(url, 3.0)  # The panel has yet to find the nodes.
    began, used = time.monotonic(), cpu_s(pid)
    counts = await asyncio.gather(*(browse(url, seconds) for _ in range(BROWSERS)))
    return (cpu_s(pid) - used) / (time.monotonic() - began), counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30.0, help="(default: %(default)s)")
    seconds = parser.parse_args().seconds
    if not all(map(importlib.util.find_spec, ("mujoco", "rclpy", "sim_arm_msgs"))):
        print("Skipping the panel's benchmark: ROS 2 or MuJoCo is not installed.")
        return 0
    isolate_ros()
    with ros_session([]), tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        from tools.closed_loop.arm import Arm
        from tools.closed_loop.loop import NAMESPACE, closed_loop
        from tools.closed_loop.program import CYCLE, START, trained_model

        os.environ["ROS_LOG_DIR"] = folder
        trained_model().save(model := f"{folder}/model.npz")
        command = [sys.executable, "-m", "dense_armor_ros", "panel", "--port", "0"]
        command += ["--ros-args", "-r", f"__ns:={NAMESPACE}"]
        settings, quiet = {"model_path": model, **PATIENT}, {"stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as panel:
            try:
                url = re.search(r"http://[^/]+", panel.stdout.readline())[0]
                with closed_loop(Arm(START), settings, real_time=False, **quiet) as loop:
                    result = pool.submit(asyncio.run, measure(url, panel.pid, seconds))
                    moves = cycle(CYCLE)
                    while not result.done():
                        loop.resume_when_clear()
                        loop.completes(loop.send(next(moves)))
            finally:
                panel.terminate()
    share, counts = result.result()
    rate = min(counts) / seconds
    print(__doc__.splitlines()[0])
    return judge(
        {
            f"{share:.1%} of a core; target under 10%": share < 0.1,
            f"{rate:.1f} updates a second to the slowest of {BROWSERS}; target 20": rate > 19.5,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
