"""Short labelled recordings of external torque, which the estimator learns in a moment."""

import csv
import json

import numpy as np

from dense_armor_ros.cli import main

EXTERNAL = ("--set", "features.type=external")
JOINTS = ("shoulder", "elbow", "wrist")
RATE_HZ = 50


def write_touched(
    path, seed=0, seconds=30, force=3.0, joints=JOINTS, label="contact", knock=0.0, free="free"
):
    """Noise of 0.1, and every 3 s from 7 s on a push on the first joint: 1 s with 0.3 s ramps.

    `knock` adds an unlabelled bump of that size half-way between the pushes.
    `label=None` leaves the whole recording unlabelled.
    """
    index = np.arange(round(seconds * RATE_HZ))
    phase = np.where(index >= 7 * RATE_HZ, (index - 7 * RATE_HZ) % (3 * RATE_HZ), -1) / RATE_HZ
    effort = 0.1 * np.random.default_rng(seed).standard_normal((len(index), len(joints)))
    effort[:, 0] += np.interp(phase, (0, 0.3, 0.7, 1), (0, force, force, 0))
    effort[:, 0] += np.interp(phase, (1.8, 1.9, 2.0, 2.1), (0, knock, knock, 0))
    labels = [label and (label if 0 <= p < 1 else free) for p in phase]
    return write_efforts(path, index / RATE_HZ, effort, labels, joints)


def write_efforts(path, times, efforts, labels, joints=JOINTS):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["time", *(f"{joint}/effort" for joint in joints), "label"])
        for time, effort, label in zip(times, efforts, labels, strict=True):
            writer.writerow([float(time), *map(float, effort), label])
    return path


def run(*arguments):
    return main([str(argument) for argument in arguments])


def evaluate_json(capsys, *arguments):
    capsys.readouterr()
    assert run("evaluate", *arguments, "--json") == 0
    return json.loads(capsys.readouterr().out)


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
