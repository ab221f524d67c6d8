"""Endless input for a soak: one simulated round of work, repeated with fresh noise and faults."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from dense_armor_ros.estimator.sample import Array, JointSample

from .driver import add_noise, record
from .motion import HOME, Move, Program
from .run import Run
from .scenarios import clamp, drag, grip, payload, pick_and_place, work_with
from .script import Script

RATE_HZ = 100
STRETCH_S = 300
SERVO_OFF_SAMPLES = 3 * RATE_HZ
TIME_JUMPS_S = (-100.0, 45.0)
TOUCHES = ("push", "impact")


def _with(values: object, joint: int, value: float) -> Array:
    changed = np.array(values)
    changed[joint] = value
    return changed


CORRUPTIONS: tuple[Callable[[JointSample], JointSample], ...] = (
    lambda sample: replace(sample, effort=_with(sample.effort, 1, np.nan)),
    lambda sample: replace(sample, effort=_with(sample.effort, 2, 2e37)),
    lambda sample: replace(sample, position=_with(sample.position, 0, np.inf)),
    lambda sample: replace(sample, velocity=_with(sample.velocity, 4, 1e254)),
    lambda sample: replace(sample, effort=sample.effort[:4]),
    lambda sample: replace(sample, effort=()),
    lambda sample: replace(sample, position=np.zeros(9)),
    lambda sample: replace(sample, time=np.nan),
    lambda sample: replace(sample, time=1e154),
)


def simulate_round(seed: int) -> list[Run]:
    """Four stretches that each begin and end at rest in the home pose, with an empty hand."""
    # In a process of its own, because memory that the simulator freed would hide a later leak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return list(process.map(_stretch, [seed] * 4, range(4)))


def endless(stretches: list[Run], seed: int) -> Iterator[tuple[JointSample, str]]:
    """The round again and again. Faults keep their places, so all rounds are equally hard."""
    rng = np.random.default_rng(seed)
    faults = [rng.choice(len(run), 20, replace=False).tolist() for run in stretches]
    clock = 1_700_000_000.0
    while True:
        for run, rows in zip(stretches, faults, strict=True):
            jumps = dict(zip(rows, TIME_JUMPS_S, strict=False))
            corrupt = dict(zip(rows[len(jumps) :], 2 * CORRUPTIONS, strict=True))
            for row, (clean, label) in enumerate(add_noise(run, rng)):
                clock += 1 / RATE_HZ + jumps.get(row, 0.0)
                sample = replace(clean, time=clock)
                if row >= len(run) - SERVO_OFF_SAMPLES:
                    sample = replace(sample, effort=np.zeros(len(HOME)))
                yield corrupt[row](sample) if row in corrupt else sample, label


def _stretch(seed: int, index: int) -> Run:
    program = Program(np.random.default_rng([seed, index]))
    script = Script(program)
    program.work(5.0)
    if index == 0:
        work_with(script, TOUCHES, 150.0)
        drag(script)
    elif index == 1:
        payload(script)
        grip(script, 0.0)
        program.work(60.0)
    elif index == 2:
        pick_and_place(script)
    elif index == 3:
        clamp(script)
    work_with(script, TOUCHES, STRETCH_S - 10.0 - program.time)
    # Slow enough from any pose, and it leaves the arm at rest for the servos to go off.
    program.moves.append(Move(program.time, 6.0, HOME - program.pose, ramp=0.3, smooth=True))
    program.time = STRETCH_S
    return record(script, RATE_HZ)
