"""A run of the cell, with the truth about each sample."""

from dataclasses import dataclass, fields, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from dense_armor_ros.estimator.labels import FREE
from dense_armor_ros.estimator.sample import Array

from ..run import Run
from .arm import JOINTS, TICK_S
from .program import Plan, plan_program
from .robot import Robot, sense
from .settings import Cell
from .touches import APART_S, LABELS, Force, plan_forces


@dataclass(frozen=True)
class CellRun(Run):
    """Efforts are motor currents. Events also include each `drop`, `press` and `hard_stop`."""

    force: Array
    """On the robot from outside, in newtons in the base's frame. It excludes the part's weight."""
    links: list[str]
    """The touch point at which it acts, or ""."""
    mass_kg: Array
    phases: list[str]

    def between(self, start: float, end: float = np.inf) -> "CellRun":
        """The samples of this time, and the events that begin in it."""
        events = [event for event in self.events if start <= event.start < end]
        return replace(self.only((self.time >= start) & (self.time < end)), events=events)

    def only(self, kept: NDArray[np.bool_]) -> "CellRun":
        """With the other samples lost, as in a gap."""
        columns = {f.name: getattr(self, f.name) for f in fields(self)}
        del columns["joints"], columns["events"]
        for name, column in columns.items():
            columns[name] = (
                list(compress(column, kept)) if isinstance(column, list) else column[kept]
            )
        return replace(self, **columns)


def simulate(cell: Cell, end_after_touches: bool = False) -> CellRun:
    """With `end_after_touches` it ends soon after the last. Bad settings raise `ValueError`."""
    streams = np.random.SeedSequence(cell.seed).spawn(4)
    motion, timing, directions, noise = map(np.random.default_rng, streams)
    plan, forces = plan_forces(cell, plan_program(cell, motion), timing, directions)
    if end_after_touches:
        last = max(force.event.end for force in forces if force.event.kind != "press")
        cell = replace(cell, minutes=min(cell.seconds, last + APART_S) / 60)
    states, mass_kg = _follow(cell, plan, forces)

    ticks = np.arange(cell.samples) * cell.ticks_per_sample
    labels, links = np.full(len(ticks), FREE, object), np.full(len(ticks), "", object)
    vectors = np.zeros((len(ticks), 3))
    for force in forces:
        first, last = np.searchsorted(ticks, (force.ticks.start, force.ticks.stop))
        vectors[first:last] += force.vectors[ticks[first:last] - force.ticks.start]
        # An impact that falls between two samples still labels the next one.
        rows = slice(first, max(last, first + 1))
        labels[rows], links[rows] = LABELS[force.event.kind], force.event.link
    segments = [plan.segments[i] for i in plan.segment_of_tick[ticks].tolist()]
    time, phases = (ticks * TICK_S).round(6), np.array([s.phase for s in segments], object)
    for start, end in plan.pauses:
        phases[(time >= start) & (time < end)] = "stopped"
    events = plan.events + [force.event for force in forces if force.event.kind != "press"]
    return CellRun(
        JOINTS,
        time,
        *sense(*states, noise, cell.noise),
        labels.tolist(),
        [segment.payload for segment in segments],
        sorted((e for e in events if e.end <= cell.seconds), key=lambda event: event.start),
        vectors,
        links.tolist(),
        mass_kg,
        phases.tolist(),
    )


def _follow(cell: Cell, plan: Plan, forces: list[Force]) -> tuple[Array, Array]:
    """True position, velocity and torque at each sample, and the mass held."""
    every = cell.ticks_per_sample
    # A moving average limits the jerk.
    half = round(cell.ramp_s / TICK_S / 2)
    window = np.full(2 * half + 1, 1 / (2 * half + 1))
    padded = np.pad(plan.path, ((half, half), (0, 0)), mode="edge")
    path = np.column_stack([np.convolve(joint, window, "valid") for joint in padded.T])
    speed = np.gradient(path, TICK_S, axis=0)
    acceleration = np.gradient(speed[::every], every * TICK_S, axis=0)

    tables = {force.event.link: np.zeros((len(path), 3)) for force in forces}
    touched = np.zeros(cell.samples, bool)
    for force in forces:
        tables[force.event.link][force.ticks] += force.vectors
        touched[force.ticks.start // every : force.ticks.stop // every + 1] = True

    robot = Robot(cell, path[0])
    states, mass_kg = np.empty((3, cell.samples, len(JOINTS))), np.empty(cell.samples)
    for row in range(cell.samples):
        ticks = slice(row * every, (row + 1) * every)
        held = plan.segments[plan.segment_of_tick[ticks.start]].mass_kg
        acting = {link: table[ticks] for link, table in tables.items()} if touched[row] else None
        states[:, row] = robot.step(path[ticks], speed[ticks], acceleration[row], held, acting)
        mass_kg[row] = robot.mass_kg
    if robot.data.warning.number.any():
        raise RuntimeError("MuJoCo reported an unstable simulation")
    return states, mass_kg
