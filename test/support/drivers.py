"""The analytic arm as faulty drivers would publish it."""

from dataclasses import replace

import numpy as np

from dense_armor_ros.estimator.intake import Intake, Reading

WRONG_VELOCITIES = {
    "zero": lambda run: 0.0 * run.velocity,
    "constant": lambda run: np.full_like(run.velocity, 0.5),
    "unsigned": lambda run: np.abs(run.velocity),
    "reversed": lambda run: -run.velocity,
    "degrees": lambda run: np.degrees(run.velocity),
    "doubled": lambda run: 2.0 * run.velocity,
    "a tenth": lambda run: 0.1 * run.velocity,
    "the position": lambda run: run.position.copy(),
}


def messages(run, **changes):
    return [replace(sample, **changes) for sample, _ in run]


def taken_in(samples, intake=None):
    """The intake, and its answer to each sample."""
    intake = intake or Intake(samples[0].names)
    return intake, [intake.accept(sample) for sample in samples]


def causes(answers):
    """For each sample, why it was skipped, or ""."""
    return np.array(["" if isinstance(one, Reading) else one.cause for one in answers])


def velocities(answers):
    return np.array([one.velocity for one in answers])


def held(run, samples):
    """Values that change only once in so many messages."""
    rows = np.arange(len(run.time)) // samples * samples
    fields = ("position", "velocity", "effort")
    return replace(run, **{field: getattr(run, field)[rows] for field in fields})


def in_bursts(run, sizes, spacing_s=1e-4):
    """Stamped on arrival, in bursts whose sizes repeat `sizes`."""
    rows, period_s = np.arange(len(run.time)), run.time[1] - run.time[0]
    ends = np.cumsum(np.resize(sizes, len(rows))) - 1
    ends = ends[np.searchsorted(ends, rows)]
    return replace(run, time=ends * period_s - (ends - rows) * spacing_s)


def merged(ours, copies, every):
    """One of `copies` after every few of `ours`."""
    return [
        message
        for row, sample in enumerate(ours)
        for message in ((sample, copies[row]) if row % every == every - 1 else (sample,))
    ]
