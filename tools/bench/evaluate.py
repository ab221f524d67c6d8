"""Speed and memory of `dense-armor-ros evaluate` at 100 Hz, and how they grow with length.

The command runs as a user would run it, start-up included, and writes predictions. Its input is
the simulated demo recording as CSV, once and ten times over. Exits 1 if a target is missed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dense_armor_ros import demo_data
from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.recordings import open_recording

from ._targets import judge

FIELDS = ("position", "velocity", "effort")
RATE_HZ = 100
PAUSE_S = 2.0

# A child's ru_maxrss starts at its parent's, so the child reads its own peak.
MEASURED = """
import sys, time
from dense_armor_ros.cli import main
status = main(sys.argv[1:])
peak_kb = open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]
print(time.process_time(), peak_kb)
sys.exit(status)
"""


def command(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak resident MB."""
    line = [sys.executable, "-c", MEASURED, *map(str, arguments)]
    output = subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout
    cpu_s, peak_kb = output.split()[-2:]
    return float(cpu_s), float(peak_kb) / 1024


def write_repeated(path: Path, times: int) -> int:
    """Returns the number of samples."""
    samples = list(open_recording(demo_data.TRAIN))
    names, period = samples[0][0].names, len(samples) / RATE_HZ + PAUSE_S
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["time", *(f"{n}/{f}" for f in FIELDS for n in names), "label", "payload"])
        for turn in range(times):
            payload = ""
            for sample, label in samples:
                payload = payload if sample.payload is None else sample.payload
                values = (value for field in FIELDS for value in getattr(sample, field))
                writer.writerow([sample.time + turn * period, *values, label, payload])
    return times * len(samples)


def estimator_alone(model: Path, recording: Path) -> float:
    """CPU seconds for the same samples, already in memory."""
    estimator = StateEstimator.load(model)
    samples = [sample for sample, _ in open_recording(recording)]
    start = time.process_time()
    for sample in samples:
        estimator.update(sample)
    return time.process_time() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, results = folder / "model.npz", []
        command("train", demo_data.TRAIN, "-o", model)
        for times in (1, 10):
            recording = folder / f"{times}.csv"
            samples = write_repeated(recording, times)
            options = ("--model", model, "--predictions", folder / "predictions.csv")
            results.append((samples, *command("evaluate", recording, *options)))
        alone_s = estimator_alone(model, folder / "1.csv")

    (short, short_s, short_mb), (long, long_s, long_mb) = results
    rows = [("estimator alone", short, alone_s, "-")]
    rows += [("evaluate", samples, cpu_s, f"{mb:.0f}") for samples, cpu_s, mb in results]
    header = ("", "Recorded, s", "CPU, s", "us / sample", "x real time", "Peak MB")
    cells = [
        (what, f"{n / RATE_HZ:.0f}", f"{s:.1f}", f"{s / n * 1e6:.0f}", f"{n / RATE_HZ / s:.1f}", mb)
        for what, n, s, mb in rows
    ]
    print(Table(header, cells), end="\n\n")
    speed, time_ratio, memory_ratio = long / RATE_HZ / long_s, long_s / short_s, long_mb / short_mb
    checks = {
        f"{speed:.1f}x real time; target at least 40": speed >= 40,
        f"10x the length takes {time_ratio:.1f}x the time; target at most 11": time_ratio <= 11,
        f"10x the length takes {memory_ratio:.2f}x the memory; target at most 2": memory_ratio <= 2,
    }
    return judge(checks)


if __name__ == "__main__":
    sys.exit(main())
