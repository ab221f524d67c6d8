"""Measure what a URDF adds, in the simulated cell and on recordings of real arms.

The cell's URDF lacks the gripper, and its masses are up to 15% wrong. The tool point is not given
unless a line says so. Models are trained on ten untouched minutes, and see no label of a touch.

  warm_up      from cold: the time to the first label, and the ten minutes after it
  stops        an untouched hour, then touches, with and without the URDF
  program      trained on program A, which changes to B after ten minutes
  forces       the force and link of pushes, with known and with estimated gains
  sensitivity  pushes in a known direction, against the force that was said to alarm
  parts        unnamed parts of 0.3 to 3 kg, with payload.max_kg
  creep        a load that creeps up by 5 A on the shoulder, and pushes after it
  real         every real set that has a URDF, with and without it (needs --data)
  payload      the real UR10e's payload, with gains calibrated on it (needs --data)
"""

import argparse
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.labels import UNKNOWN
from dense_armor_ros.estimator.urdf import calibrate_gains, joint_fits
from dense_armor_ros.offline.training import train
from dense_armor_ros.recordings import open_recording
from tools import urdf_scores
from tools.headline import headline
from tools.real_accuracy import CLAMPED, SPLITS, Result, play
from tools.simulation.cell import NM_PER_AMPERE, Cell, CellRun, Touch, simulate, urdf_text

Settings = Mapping[str, Any]

GAINS = {"urdf.effort_gains": tuple(NM_PER_AMPERE)}
ONE_GAIN = {"urdf.effort_gains": (0.0, NM_PER_AMPERE[1], 0.0, 0.0, 0.0, 0.0)}
TOOL = {"urdf.tool_link": "flange", "urdf.tool_offset": (0.0, 0.15, 0.0)}
PARTS = {"masses": "any", "names": False}
# By set: its URDF, and what it is trained on.
REAL = {
    "ur10e_programs": ("ur10e", SPLITS["ur10e_programs"]),
    "ur10_forearm": ("ur10", SPLITS["ur10_forearm"]),
    "baxter_pnp": ("baxter", SPLITS["baxter_pnp"]),
    "panda_beam": ("panda", SPLITS["panda_beam"]),
    "doosan_current": ("m0609", "doosan_current/run[12].*"),
    "franka_touch": ("panda", "franka_touch/[abc]*"),
}
REAL_KG = 2.805


@dataclass(eq=False)
class Measurements:
    """Each public method is a section, and yields its lines."""

    folder: Path
    data: Path | None = None
    scale: float = 1.0
    seed_offset: int = 0
    _models: dict[str, StateEstimator] = field(default_factory=dict)

    def warm_up(self) -> Iterator[str]:
        for seed in range(21, 26):
            run = self._run(10, seed=seed)
            result = play(StateEstimator(self._urdf(seed)), list(run))
            first = next(e.time for e in result.estimates if e.label != UNKNOWN)
            yield f"seed {seed}: first label at {first:.1f} s; {headline(result.scores)}"

    def stops(self) -> Iterator[str]:
        runs = self._run(60, seed=2), self._run(20, seed=3, touch_every_s=6.0)
        for name, parameters in (("without", {}), ("with", self._urdf())):
            for run in runs:
                yield f"{name}: {headline(self._play(parameters, run).scores)}"

    def program(self) -> Iterator[str]:
        change_s = 600 * self.scale
        run = self._run(20, seed=4, program=f"A,{change_s}:B")
        for name, parameters in (("without", {}), ("with", self._urdf())):
            estimator = self._model(parameters)
            for part, times in (("A", (0, change_s)), ("B", (change_s, np.inf))):
                scores = play(estimator, list(run.between(*times))).scores
                yield f"{name}, program {part}: {headline(scores)}"

    def forces(self) -> Iterator[str]:
        run = self._run(30, seed=3, touch_every_s=6.0)
        variants = {"known gains": GAINS, "known gains and tool": GAINS | TOOL, "estimated": {}}
        for name, parameters in variants.items():
            estimates = self._play(self._urdf() | parameters, run).estimates
            yield f"{name}: {urdf_scores.forces(run, estimates)}"

    def sensitivity(self) -> Iterator[str]:
        """Pushes in random directions: one above the sensitivity should always alarm."""
        touches = [
            Touch("push", force_n, moment, "tool", seconds=0.7)
            for moment in ("motion", "motion", "rest")
            for force_n in (5, 10, 15, 20, 30, 45, 70, 100)
        ] * max(round(15 * self.scale), 1)
        cell = Cell(7 + self.seed_offset, len(touches) / 3, touches=touches)
        unforced = replace(cell, touches=[replace(touch, force_n=0.0) for touch in touches])
        runs, parameters = (
            [simulate(c, True) for c in (cell, unforced)],
            self._urdf() | GAINS | TOOL,
        )
        yield urdf_scores.sensitivity(runs[0], *(self._play(parameters, r).estimates for r in runs))

    def parts(self) -> Iterator[str]:
        """Estimated gains are as wrong as the URDF's masses, so several URDFs are tried."""
        untouched = self._run(60, seed=2, **PARTS)
        turns = np.random.default_rng(0).uniform(0, 2 * np.pi, round(100 * self.scale))
        touches = [
            Touch("push", 50.0, 10.0 + 7.3 * number, direction=(np.cos(turn), np.sin(turn), 0.0))
            for number, turn in enumerate(turns)
        ]
        cell = Cell(3 + self.seed_offset, len(touches) / 6 + 1, touches=touches, **PARTS)
        pushed, limit = simulate(cell, end_after_touches=True), {"payload.max_kg": 3.5}
        in_full = {"known gains": self._urdf() | GAINS, "estimated, URDF 0": self._urdf()}
        briefly = {"one known gain": self._urdf() | ONE_GAIN}
        briefly |= {f"estimated, URDF {seed}": self._urdf(seed) for seed in range(1, 5)}
        for name, parameters in (in_full | briefly).items():
            run = untouched if name in in_full else untouched.between(0, untouched.time[-1] / 10)
            result = self._play(parameters | limit, run, PARTS)
            yield f"{name}: {headline(result.scores)}; {urdf_scores.masses(run, result.estimates)}"
            if name in in_full:
                result = self._play(parameters | limit, pushed, PARTS)
                yield f"{name}, 50 N: {headline(result.scores)}"

    def creep(self) -> Iterator[str]:
        """Over two minutes or twenty. The pushes are of 50 N, from two minutes after that."""
        for rise_s in (120.0, 1200.0 * self.scale):
            times = 180.0 + rise_s + 6.1 * np.arange(20)
            touches = [Touch("push", 50.0, time) for time in times.tolist()]
            run = simulate(Cell(5 + self.seed_offset, times[-1] / 60 + 0.1, touches=touches))
            load = np.outer(np.clip((run.time - 60.0) / rise_s, 0.0, 1.0), 5.0 * np.eye(6)[1])
            run = replace(run, effort=run.effort + load)
            for name, parameters in (("without", {}), ("with", self._urdf())):
                estimator = self._model(parameters)
                rising = play(estimator, list(run.between(0, times[0] - 2.0))).estimates
                after = play(estimator, list(run.between(times[0] - 2.0))).scores
                told = urdf_scores.creep(rising, 60.0)
                yield f"{name}, in {rise_s:.0f} s: {told}; then {headline(after)}"

    def real(self) -> Iterator[str]:
        for name, (urdf, pattern) in REAL.items():
            training = self._read(pattern)
            test = [one for path, one in self._read(f"{name}/*").items() if path not in training]
            described = {"urdf.path": f"{self.data}/urdf/{urdf}.urdf"}
            for how, parameters in (("without", {}), ("with", described)):
                notes: list[str] = []
                estimator = train(list(training.values()), parameters, name in SPLITS, None, notes)
                result = play(estimator, *test)
                notes += [f"{result.in_alarm_at_the_end()} clamps held"] if name == CLAMPED else []
                yield "; ".join(
                    [f"{name}, {how}: {headline(result.scores)}", *notes, *estimator.urdf.warnings]
                )

    def payload(self) -> Iterator[str]:
        """Calibrated on the first half of the one loaded recording, and weighed in the second."""
        *empty, loaded = self._read("ur10e_payload/*").values()
        half = len(loaded) // 2
        named = [(replace(sample, payload="part"), label) for sample, label in loaded[:half]]
        estimator = train([*empty, named], {"urdf.path": f"{self.data}/urdf/ur10e.urdf"})
        calibrate_gains(estimator.urdf, {"part": REAL_KG})
        gains = (f"{fit.gain or 0:.2f} ({fit.source})" for fit in joint_fits(estimator.urdf))
        yield f"gains: {', '.join(gains)}"
        for max_kg in (0.0, 4.0):
            masses = []
            for start in range(half, len(loaded) - 500, 500):
                copy = StateEstimator.from_snapshot(
                    estimator.snapshot(), {"payload.max_kg": max_kg}
                )
                masses.append(play(copy, loaded[start : start + 500]).estimates[-1].payload_kg)
            told = ", ".join("none" if kg is None else f"{kg:.2f}" for kg in masses)
            yield f"payload.max_kg {max_kg:g}, unnamed, after 5 s from each start: {told} kg"

    def _urdf(self, seed: int = 0) -> dict[str, Any]:
        path = self.folder / f"cell{seed}.urdf"
        factors = np.random.default_rng(seed + self.seed_offset).uniform(0.85, 1.15, 6)
        path.write_text(urdf_text(gripper=False, mass_factors=factors.tolist()))
        return {"urdf.path": str(path)}

    def _run(self, minutes: float, seed: int, **settings: Any) -> CellRun:
        return simulate(Cell(seed + self.seed_offset, minutes * self.scale, **settings))

    def _model(self, parameters: Settings, settings: Settings | None = None) -> StateEstimator:
        key = repr((parameters, settings))
        if key not in self._models:
            cell = Cell(1 + self.seed_offset, max(10 * self.scale, 3.0), **(settings or {}))
            self._models[key] = train([simulate(cell)], parameters)
        return StateEstimator.from_snapshot(self._models[key].snapshot())

    def _play(self, parameters: Settings, run: CellRun, settings: Settings | None = None) -> Result:
        return play(self._model(parameters, settings), run)

    def _read(self, pattern: str) -> dict[Path, Any]:
        assert self.data is not None
        return {path: _samples(path) for path in sorted(self.data.glob(pattern))}


@cache
def _samples(path: Path) -> list[Any]:
    return list(open_recording(path))


def main() -> None:
    simulated = ["warm_up", "stops", "program", "forces", "sensitivity", "parts", "creep"]
    parser = argparse.ArgumentParser(
        prog="python -m tools.urdf_accuracy",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION")
    add("--data", type=Path, metavar="FOLDER", help="as for tools.real_accuracy, with urdf/ in it")
    add("--scale", type=float, default=1.0, help="factor on all lengths and counts, for a trial")
    add("--seed-offset", type=int, default=0, help="added to every seed, for fresh runs")
    args = parser.parse_args()
    possible = simulated + ["real", "payload"] * bool(args.data)
    if unknown := set(args.sections) - set(possible):
        parser.error(f"no section {min(unknown)!r}, or it needs --data")
    with tempfile.TemporaryDirectory() as folder:
        measurements = Measurements(Path(folder), args.data, args.scale, args.seed_offset)
        for section in args.sections or possible:
            for line in getattr(measurements, section)():
                print(f"{section}: {line}", flush=True)


if __name__ == "__main__":
    main()
