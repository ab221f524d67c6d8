"""The robot's program: parts from where a camera finds them to the slots of a pallet."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dense_armor_ros.estimator.sample import Array

from ..curves import resampled
from ..run import Event
from .arm import TICK_S, Kinematics
from .settings import Cell

# As x, y, z and yaw: where parts arrive, and the first slot of a pallet of 3 x 3 x 2.
STATIONS = {
    "A": (np.array([0.75, -0.45, 0.10, 0.0]), np.array([0.25, 0.65, 0.00, 1.57])),
    "B": (np.array([-0.15, 0.95, 0.45, 0.8]), np.array([-0.85, 0.05, -0.15, 2.6])),
}
HOME = np.array([0.6, 0.1, 0.5, 0.0])
ABOVE = np.array([0.0, 0.0, 0.15, 0.0])
SCATTER = np.array([0.05, 0.05, 0.0, 0.5])
FAST, SLOW = (1.2, 2.5), (0.4, 1.5)  # rad/s and rad/s² of the joint that moves furthest
HARD_BRAKING = 4.0  # times the move's acceleration
NAME_LEAD_S, GRIP_S, PRESS_S = 0.15, 0.25, 0.4
OVERRIDE_EVERY_S = 120.0


@dataclass(frozen=True)
class Segment:
    phase: str
    """`travel`, `approach`, `retreat`, `pick`, `drop`, `press`, `wait` or `stopped`."""
    payload: str
    mass_kg: float


@dataclass(frozen=True)
class Plan:
    """What is commanded, one row a tick."""

    path: Array
    segment_of_tick: NDArray[np.intp]
    segments: list[Segment]
    events: list[Event]
    pauses: tuple[tuple[float, float], ...] = ()
    """When the program stands in the middle of a segment."""

    def starts(self, phase: str) -> Array:
        """The times at which segments of this phase begin."""
        chosen = [i for i, segment in enumerate(self.segments) if segment.phase == phase]
        return np.searchsorted(self.segment_of_tick, chosen) * TICK_S

    def paused(self, start: float, brake_s: float, stand_s: float, resume_s: float) -> "Plan":
        """The same path, with a standstill. Braking begins at `start`."""
        corners = np.cumsum([start, brake_s, stand_s, resume_s])
        time = np.arange(len(self.path) + round((corners[-1] - start) / TICK_S)) * TICK_S
        pace = np.interp(time, corners, (1.0, 0.0, 0.0, 1.0))
        progress = np.minimum(np.cumsum(pace) - 1, len(self.path) - 1)
        path = resampled(self.path, progress)
        segment_of_tick = self.segment_of_tick[progress.round().astype(int)]

        def moved(event: Event) -> Event:
            times = np.array([event.start, event.end]) / TICK_S
            first, last = (np.searchsorted(progress, times - 0.5) * TICK_S).tolist()
            return replace(event, start=first, end=last, held=(first, last))

        pauses = (*self.pauses, (corners[1], corners[2]))
        return Plan(path, segment_of_tick, self.segments, list(map(moved, self.events)), pauses)


def plan_program(cell: Cell, rng: np.random.Generator) -> Plan:
    """Whole cycles, for a little longer than the run."""
    program = _Program(cell, rng)
    cycles = 0
    while program.time < cell.seconds + 1:
        program.cycle(cycles)
        cycles += 1
    lengths = [len(path) for path in program.paths]
    segment_of_tick = np.repeat(np.arange(len(lengths)), lengths)
    return Plan(np.concatenate(program.paths), segment_of_tick, program.segments, program.events)


class _Program:
    def __init__(self, cell: Cell, rng: np.random.Generator) -> None:
        self.paths: list[Array] = []
        self.segments: list[Segment] = []
        self.events: list[Event] = []
        self._cell, self._rng, self._kinematics = cell, rng, Kinematics()
        self._ticks, self._payload, self._mass_kg, self._override = 0, "", 0.0, 1.0
        self._position = self._kinematics.solve(HOME)
        self._overrides = np.r_[1.0, rng.choice([0.5, 0.75, 1.0], 1000, p=[0.2, 0.2, 0.6])]
        self._wait(1.0, "wait")

    @property
    def time(self) -> float:
        return self._ticks * TICK_S

    def cycle(self, number: int) -> None:
        cell, rng = self._cell, self._rng
        override = _scheduled(cell.override, self.time)
        drawn = self._overrides[int(self.time / OVERRIDE_EVERY_S) % len(self._overrides)]
        self._override = drawn if override == "random" else float(override)
        program = _scheduled(cell.program, self.time)
        if program not in STATIONS or not self._override > 0:
            raise ValueError(f"there is no program {program!r} at an override of {override}")
        source, pallet = STATIONS[program]
        source = source + rng.uniform(-1, 1, 4) * SCATTER
        slot = pallet + (number % 3 * 0.12, number // 3 % 3 * 0.12, number // 9 % 2 * 0.1, 0)
        part = self._draw_part()
        starved, idle_s = rng.random() < 0.25, rng.exponential(4.0)

        self._travel(source + ABOVE)
        if starved:
            self._wait(idle_s, "wait")
        self._move(source, SLOW, "approach")
        self._grip("pick", *part)
        self._move(source + ABOVE, SLOW, "retreat")
        self._travel(slot + ABOVE)
        self._move(slot, SLOW, "approach")
        if cell.press_n:
            self._note("press", self.time, PRESS_S, cell.press_n, "tool")
            self._wait(PRESS_S, "press")
        self._grip("drop", "", 0.0)
        self._move(slot + ABOVE, SLOW, "retreat")

    def _draw_part(self) -> tuple[str, float]:
        draw, tolerance = self._rng.random(), self._rng.normal(1.0, 0.01)
        if self._cell.masses == "any":
            return "part", 0.3 + 2.7 * draw
        kinds = self._cell.masses.split(",")
        kind = kinds[int(draw * len(kinds))]
        return f"part_{kind}" if float(kind) else "", float(kind) * tolerance

    def _travel(self, pose: Array) -> None:
        rng = self._rng
        chance, share, pause_s = rng.random(), rng.uniform(0.3, 0.6), rng.uniform(1.0, 5.0)
        if chance < self._cell.hard_stops:
            self._move(pose, FAST, "travel", stop_at=share)
            self._wait(pause_s, "stopped")
        self._move(pose, FAST, "travel")

    def _move(
        self, pose: Array, limits: tuple[float, float], phase: str, stop_at: float | None = None
    ) -> None:
        """A trapezoid of speed in joint space, which ends in a hard stop at the share `stop_at`."""
        step = self._kinematics.solve(pose) - self._position
        length, acceleration = np.abs(step).max(), limits[1] * self._override**2
        top = min(limits[0] * self._override, np.sqrt(length * acceleration))
        total_s = length / top + top / acceleration
        time = np.arange(TICK_S, total_s, TICK_S)
        speed = np.minimum(top, acceleration * np.minimum(time, total_s - time))
        speed *= length / (speed.sum() * TICK_S)
        if stop_at:
            tick = int(stop_at * len(speed))
            braking = np.arange(speed[tick], 0, -HARD_BRAKING * acceleration * TICK_S)
            self._note("hard_stop", self.time + tick * TICK_S, len(braking) * TICK_S)
            speed = np.r_[speed[:tick], braking]
        self._add(self._position + np.outer(np.cumsum(speed) * TICK_S / length, step), phase)

    def _grip(self, kind: str, name: str, mass_kg: float) -> None:
        """The name goes out with the gripper's command, and the weight follows."""
        self._payload = name if self._cell.names else ""
        self._wait(NAME_LEAD_S, kind)
        self._note(kind, self.time, GRIP_S, 9.81 * max(mass_kg, self._mass_kg))
        self._mass_kg = mass_kg
        self._wait(GRIP_S, kind)

    def _wait(self, seconds: float, phase: str) -> None:
        self._add(np.tile(self._position, (max(1, round(seconds / TICK_S)), 1)), phase)

    def _add(self, path: Array, phase: str) -> None:
        self.paths.append(path)
        self.segments.append(Segment(phase, self._payload, self._mass_kg))
        self._position, self._ticks = path[-1], self._ticks + len(path)

    def _note(
        self, kind: str, start: float, seconds: float, force_n: float = 0.0, link: str = ""
    ) -> None:
        end = start + seconds
        self.events.append(Event(kind, start, end, force_n, link, (start, end)))


def _scheduled(schedule: str, time: float) -> str:
    """`A,600:B` is A at first, and B from 600 s."""
    steps = [item.rpartition(":") for item in schedule.split(",")]
    due = [value for start, _, value in steps if float(start or 0) <= time]
    if not due:
        raise ValueError(f"the schedule {schedule!r} has no value for its start")
    return due[-1]
