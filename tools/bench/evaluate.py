"""CPU time of `dense-armor-ros evaluate` beside river's naive Bayes step, and peak memory.

    python -m tools.bench.evaluate [--seconds S] [--only speed|memory]

The input is the analytic arm with seven joints at 100 Hz, pushed every 10 s, with every digit of
its numbers. The time is that of the whole command but for Python's imports. River's steps are
taken in turns with it, in the same process, and a sampling profile gives the part that is spent
outside the estimator's `update`. Memory is that of the command's largest process, on a tenth of the
input and on all of it, and its cores are its CPU time over the real time. Exits 1 if a target is
missed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import gzip
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from dense_armor_ros.offline.parallel import cores
from dense_armor_ros.offline.tables import Table
from tools.analytic_arm import stretch
from tools.make_demo_bag import write_bag
from tools.simulation import Run
from tools.simulation.files import write_columns

from ._targets import judge

RATE_HZ = 100
MOST_OF_RIVER = 0.4
MOST_GROWTH = 1.2

TIMED = """
import random, signal, sys, time
from river.naive_bayes import GaussianNB
import dense_armor_ros.commands.evaluate, dense_armor_ros.recordings.bags.bag
from dense_armor_ros.cli import main
from dense_armor_ros.estimator import StateEstimator

rival, turns_s, outside = GaussianNB(), [], []
rows = [{feature: random.gauss(0, 1) for feature in range(7)} for _ in range(99)]

def rivals_turn(*_):
    started = time.thread_time()
    for number, x in enumerate(rows):
        rival.predict_proba_one(x)
        rival.learn_one(x, number % 3)
    turns_s.append(time.thread_time() - started)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)

def profile(_, frame):
    while frame and frame.f_code not in (rivals_turn.__code__, StateEstimator.update.__code__):
        frame = frame.f_back
    if not frame or frame.f_code is not rivals_turn.__code__:
        outside.append(not frame)

signal.signal(signal.SIGVTALRM, rivals_turn)
signal.signal(signal.SIGPROF, profile)
signal.setitimer(signal.ITIMER_PROF, 0.003, 0.003)
started = time.thread_time()
rivals_turn()
status = main(sys.argv[1:])
signal.signal(signal.SIGVTALRM, signal.SIG_IGN)
signal.signal(signal.SIGPROF, signal.SIG_IGN)
cpu_s = time.thread_time() - started - sum(turns_s)
river_s = sum(turns_s) / len(turns_s) / len(rows)
print(cpu_s, river_s, sum(outside) / len(outside))
sys.exit(status)
"""
# A child's ru_maxrss starts at its parent's, so the command reads its own peak.
WEIGHED = """
import os, resource, sys
from dense_armor_ros.cli import main
before = os.times()
status = main(sys.argv[1:])
*cpu_s, real_s = (after - start for after, start in zip(os.times(), before))
peak_kb = open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]
peak_kb = max(int(peak_kb), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
print(peak_kb, sum(cpu_s) / real_s)
sys.exit(status)
"""


def command(script: str, *arguments: object) -> list[float]:
    """The figures that the script prints last."""
    line = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def record(stem: Path, seconds: float, seed: int) -> dict[str, Path]:
    """The same samples in each form."""
    arm = stretch(seconds, seed=seed, rate_hz=RATE_HZ)
    for start in np.arange(5.0, seconds, 10.0):
        arm.push(start, start + 1.0)
    joints = tuple(f"joint{i + 1}" for i in range(7))
    fields = {"position": arm.position, "velocity": arm.velocity, "effort": arm.effort}
    columns = {
        f"{joint}/{field}": column.tolist()
        for field, values in fields.items()
        for joint, column in zip(joints, values.T, strict=True)
    }
    plain, packed = stem.with_suffix(".csv"), stem.with_suffix(".csv.gz")
    write_columns({"time": arm.time.tolist(), **columns, "label": arm.labels}, plain)
    with open(plain, "rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target)
    write_bag(Run(joints, arm.time, *fields.values(), arm.labels, arm.payloads, []), stem)
    return {"CSV": plain, "gzipped CSV": packed, "MCAP bag": stem}


def speed(forms: dict[str, Path], model: Path, samples: float) -> dict[str, bool]:
    cases = {name: [path] for name, path in forms.items()}
    cases["CSV, with --predictions"] = [forms["CSV"], "--predictions", model.with_suffix(".out")]
    rows, targets = [], {}
    for name, arguments in cases.items():
        cpu_s, river_s, outside = command(TIMED, "evaluate", *arguments, "--model", model)
        step_s = cpu_s / samples
        ratio, figures = step_s / river_s, (step_s * 1e6, river_s * 1e6, 1 / RATE_HZ / step_s)
        ratios = f"{ratio:.2f}", f"{outside * ratio:.2f}"
        rows.append((name, *(f"{figure:.0f}" for figure in figures), *ratios))
        if name in forms:
            text = f"evaluate, {name}: {ratio:.2f}x river's step; target at most {MOST_OF_RIVER}"
            targets[text] = ratio <= MOST_OF_RIVER
    header = ("evaluate", "us / sample", "river, us", "x real time", "Over river", "Outside update")
    print(Table(header, rows), end="\n\n", flush=True)
    return targets


def memory(short: dict[str, Path], long: dict[str, Path], model: Path) -> dict[str, bool]:
    cases = [
        ("evaluate", "CSV", "--model", model, "--predictions", model.with_suffix(".out")),
        ("evaluate", "MCAP bag", "--model", model),
        ("evaluate --compare", "CSV", "--model", model),
        ("train", "CSV", "-o", model.with_name("other.npz")),
        ("tune", "CSV", "-o", model.with_suffix(".yaml")),
    ]
    rows, targets = [], {}
    for verb, form, *options in cases:
        small, _ = command(WEIGHED, *verb.split(), short[form], *options)
        large, used = command(WEIGHED, *verb.split(), long[form], *options)
        megabytes = f"{small / 1024:.0f}", f"{large / 1024:.0f}"
        rows.append((f"{verb}, {form}", *megabytes, f"{used:.1f} of {cores()}"))
        text = f"{verb}, {form}: 10x the length takes {large / small:.2f}x the memory"
        targets[f"{text}; target at most {MOST_GROWTH}"] = large / small <= MOST_GROWTH
    print(Table(("Peak MB", "A tenth", "All", "Cores"), rows), end="\n\n", flush=True)
    return targets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1200.0, help="of samples at 100 Hz")
    parser.add_argument("--only", choices=("speed", "memory"))
    args = parser.parse_args()
    targets = {}
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), Path(name, "model.npz")
        training = record(folder / "training", 180.0, seed=0)["CSV"]
        command(WEIGHED, "train", training, "-o", model, "--no-forecast")
        long = record(folder / "long", args.seconds, seed=1)
        if args.only != "memory":
            targets |= speed(long, model, args.seconds * RATE_HZ)
        if args.only != "speed":
            targets |= memory(record(folder / "short", args.seconds / 10, seed=1), long, model)
    return judge(targets)


if __name__ == "__main__":
    sys.exit(main())
