"""Measure the estimator in the simulated pick-and-place cell.

Each model is trained on ten untouched minutes. No label of a touch is ever shown to it.

  shift     eight untouched hours, among them a cold morning, 125 Hz and 500 Hz
  touches   pushes, impacts and bumps at random times, at each rate
  variants  other ramps, friction, noise, programs and parts: untouched, then touched
  pushes    pushes found, by force and link, in motion and at rest
  moments   touches found at a move's start, a grip, a release, a hard stop and after a gap
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import ADAPTING
from dense_armor_ros.estimator.parameters.files import parse_assignment
from dense_armor_ros.offline.replay import replay
from dense_armor_ros.offline.scoring import Scorer, summarise
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.offline.training import train
from dense_armor_ros.offline.wording import brief
from tools.headline import headline
from tools.simulation.cell import TOUCH_POINTS, Cell, CellRun, Touch, simulate

Settings = Mapping[str, Any]

# By name: how the cell differs in training and test alike, and how in the test alone.
SHIFT: dict[str, tuple[Settings, Settings]] = {
    **{f"100 Hz, seed {seed}": ({}, {"seed": seed}) for seed in (2, 11, 12, 13)},
    "cold morning": ({}, {"seed": 4, "warm_min": 20.0}),
    **{f"125 Hz, seed {seed}": ({"rate_hz": 125}, {"seed": seed}) for seed in (5, 14)},
    "500 Hz": ({"rate_hz": 500}, {"seed": 15}),
}
VARIANTS: dict[str, tuple[Settings, Settings]] = {
    "acceleration in steps": ({"ramp_s": 0.0}, {}),
    "friction x 2, with breakaway": ({"friction": 2.0, "breakaway": 0.3}, {}),
    "friction x 0.3, noise x 0.3": ({"friction": 0.3, "noise": 0.3}, {}),
    "noise x 2": ({"noise": 2.0}, {}),
    "program B": ({"program": "B"}, {}),
    "program B, trained on A": ({}, {"program": "B"}),
    "parts pressed home with 30 N": ({"press_n": 30.0}, {}),
    "unnamed parts": ({"names": False}, {}),
    "coldest start": ({}, {"warm_min": 0.0}),
}
PUSH_N = (0, 10, 20, 30, 50, 80, 120, 180)
HIT_N = (0, 20, 35, 50, 70, 100, 140, 200, 280)
MOMENTS = ("motion", "move_start", "grip", "release", "hard_stop", "gap")
GAP_S = 1.5
RELIABLE_SHARE = 0.9
_ROOM_S = {"rest": 10.0, "hard_stop": 40.0}  # of program for one touch; 20 s at other moments


def touch_at(kind: str, force_n: float, moment: str, link: str = "tool") -> Touch:
    return Touch(kind, force_n, "motion" if moment == "gap" else moment, link)


def with_gaps(run: CellRun, times: Sequence[float]) -> CellRun:
    """Without the samples of the `GAP_S` before each of these times."""
    lost = [(run.time > time - GAP_S) & (run.time < time) for time in times]
    return run.only(~np.any(lost, axis=0))


@dataclass
class Measurements:
    """Each public method is a section, and yields its lines."""

    scale: float = 1.0
    seed_offset: int = 0
    parameters: Settings = field(default_factory=dict)
    _models: dict[Cell, StateEstimator] = field(default_factory=dict)

    def shift(self) -> Iterator[str]:
        scorers = []
        for name, (both, test) in SHIFT.items():
            scorers.append(self._play(both, self._run(60, {**both, **test})))
            yield f"{name}: {_described(scorers[-1:])}"
        yield f"all: {_described(scorers)}"

    def touches(self) -> Iterator[str]:
        for rate_hz in (100, 125, 500):
            both = {"rate_hz": rate_hz}
            run = self._run(20, {**both, "seed": 3, "touch_every_s": 6.0})
            yield f"{rate_hz} Hz: {_described([self._play(both, run)])}"

    def variants(self) -> Iterator[str]:
        for name, (both, test) in VARIANTS.items():
            settings = {**both, **test, "seed": 6, "touch_every_s": 6.0}
            run = self._run(25, {**settings, "touch_from_s": self.scale * 20 * 60})
            yield f"{name}: {_described([self._play(both, run)])}"

    def pushes(self) -> Iterator[str]:
        cases = [("push", moment, link) for moment in ("motion", "rest") for link in TOUCH_POINTS]
        yield self._by_force(cases, PUSH_N, 20)

    def moments(self) -> Iterator[str]:
        cases = [(kind, moment, "tool") for kind in ("bump", "push") for moment in MOMENTS]
        yield self._by_force(cases, HIT_N, 10)

    def _by_force(
        self, cases: Sequence[tuple[str, str, str]], forces: Sequence[int], repeats: int
    ) -> str:
        """The column of 0 N shows how often the moment alone raises an alarm."""
        repeats, rows = max(round(repeats * self.scale), 1), []
        for kind, moment, link in cases:
            touches = [touch_at(kind, force_n, moment, link) for force_n in forces] * repeats
            minutes = len(touches) * _ROOM_S.get(moment, 20.0) / 60
            cell = Cell(7 + self.seed_offset, minutes, touches=touches)
            cell = replace(cell, hard_stops=0.3) if moment == "hard_stop" else cell
            run = simulate(cell, end_after_touches=True)
            if moment == "gap":
                run = with_gaps(run, [event.start for event in run.events if event.kind == kind])
            scorer = self._play({}, run)
            noticed = [delay is not None for delay in scorer.unmasked_delays()]
            found = np.reshape(noticed, (repeats, len(forces))).sum(axis=0)
            reliable = _reliable_from(forces, found / repeats)
            scores = brief(summarise([scorer]))[1:4]
            rows.append([kind, moment, link, *map(str, found), reliable, *scores])
        header = ["Touch", "At", "On", *(f"{force_n} N" for force_n in forces)]
        header += [f"{RELIABLE_SHARE:.0%} from", "Delay", "False / h", "Clear"]
        return f"found of {repeats}, masked ones left out\n{Table(header, rows, 3)}"

    def _run(self, minutes: float, settings: Settings) -> CellRun:
        cell = Cell(minutes=minutes * self.scale, **settings)
        return simulate(replace(cell, seed=cell.seed + self.seed_offset))

    def _play(self, trained_on: Settings, run: CellRun) -> Scorer:
        cell = Cell(1 + self.seed_offset, max(10 * self.scale, 2.0), **trained_on)
        if cell not in self._models:
            self._models[cell] = train([simulate(cell)], self.parameters)
        return replay(StateEstimator.from_snapshot(self._models[cell].snapshot()), run, "").scorer


def _reliable_from(forces: Sequence[int], shares: Sequence[float]) -> str:
    """The least force from which on every force is found often enough."""
    first = max((i + 1 for i, share in enumerate(shares) if share < RELIABLE_SHARE), default=0)
    if first == len(forces):
        return "-"
    return f"{forces[first]} N" if forces[first] else "alarms anyway"


def _described(scorers: Sequence[Scorer]) -> str:
    seconds = [item for scorer in scorers for item in scorer.seconds().items()]
    adapting_s = sum(s for (_, _, status), s in seconds if status == ADAPTING)
    return f"{headline(summarise(scorers))}, adapting for {adapting_s:.0f} s"


def main() -> None:
    sections = ["shift", "touches", "variants", "pushes", "moments"]
    parser = argparse.ArgumentParser(
        prog="python -m tools.cell_accuracy",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", default=sections, metavar="SECTION")
    add("--scale", type=float, default=1.0, help="factor on all lengths and counts, for a trial")
    add("--seed-offset", type=int, default=0, help="added to every seed, for fresh runs")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(sections):
        parser.error(f"no section {min(unknown)!r}")
    measurements = Measurements(args.scale, args.seed_offset, dict(map(parse_assignment, args.set)))
    for section in args.sections:
        for line in getattr(measurements, section)():
            print(f"{section}: {line}", flush=True)


if __name__ == "__main__":
    main()
