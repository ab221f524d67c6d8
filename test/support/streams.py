"""Small synthetic joint streams, and ways to pass them through an intake."""

from dataclasses import replace

import numpy as np

from dense_armor_ros.estimator import JointSample
from dense_armor_ros.estimator.intake import Reading

ARM = tuple(f"joint{i}" for i in range(1, 7))


def moving_arm(seconds, rate_hz=100, start=100.0, names=ARM):
    """Joint i is at sin(t + i) with velocity cos(t + i) and effort 10 (i + 1) + sin(3t)."""
    joint = np.arange(len(names))
    return [
        JointSample(
            start + t,
            list(names),
            (10.0 * (joint + 1) + np.sin(3 * t)).tolist(),
            np.sin(t + joint).tolist(),
            np.cos(t + joint).tolist(),
        )
        for t in (np.arange(round(seconds * rate_hz)) / rate_hz).tolist()
    ]


def part_of(sample, indices, **changes):
    """The message that names only these joints, in this order."""
    fields = ("names", "effort", "position", "velocity")
    picked = {field: [getattr(sample, field)[i] for i in indices] for field in fields}
    return replace(sample, **picked, **changes)


def with_joint(sample, name, effort, position=0.04, velocity=0.0):
    return replace(
        sample,
        names=[*sample.names, name],
        effort=[*sample.effort, effort],
        position=[*sample.position, position],
        velocity=[*sample.velocity, velocity],
    )


def interleaved(*streams):
    return [sample for group in zip(*streams, strict=True) for sample in group]


def answers(intake, samples):
    return [intake.accept(sample) for sample in samples]


def readings(intake, samples):
    return [answer for answer in answers(intake, samples) if isinstance(answer, Reading)]


def restarts(found):
    return [i for i, reading in enumerate(found) if reading.restart]
