"""The rows of simulated arms. Each is trained on an untouched run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice, product

import mujoco
import numpy as np

from tools.simulation import cell, fleet
from tools.simulation.cell import Cell, Touch
from tools.simulation.cell.streamed import Streamed, simulate_streamed
from tools.simulation.run import Run

from .cache import cached, source_of
from .rows import LATE, SIMULATED, SISTER, UNLABELLED, Row

Settings = Cell | fleet.Trial | Streamed

SISTER_FRICTION, SISTER_GAIN = 1.3, 0.05
CLAMP_N = (40.0, 60.0, 100.0, 150.0)
_SIMULATORS = {Cell: cell.simulate, fleet.Trial: fleet.simulate, Streamed: simulate_streamed}


@dataclass(frozen=True)
class Minutes:
    """The lengths of a fleet arm's runs. The other rows go by them."""

    training: float
    untouched: float
    touched: float


FULL, QUICK = Minutes(5, 10, 5), Minutes(3, 1.5, 1.5)


def simulated_rows(seed: int, minutes: Minutes) -> Iterator[Row]:
    """Seed 0 has the arms of `fleet.ARMS`. Any other draws new drives and sensors for them."""
    yield from _cell_rows(100 * seed, minutes)
    for number, (arm, motion) in enumerate(product(fleet.ARMS, fleet.MOTIONS)):
        unit = 100 * seed + number
        drives = fleet.varied(fleet.ARMS[arm], unit) if seed else fleet.ARMS[arm]
        yield from _fleet_rows(f"{arm}/{motion}", fleet.Build(drives, unit), motion, minutes)
    training = Streamed(100 * seed + 1, minutes.training)
    tests = {"touched": Streamed(100 * seed + 2, minutes.touched, push_n=80.0)}
    row = _row("streamed", SIMULATED, training, tests, partial(_cell_urdf, seed))
    yield from (row, _late(row, 1), _late(row, 2))


def _cell_rows(seed: int, minutes: Minutes) -> Iterator[Row]:
    urdf, training = partial(_cell_urdf, seed), Cell(seed + 1, 2 * minutes.training)
    touched = Cell(seed + 3, minutes.touched, touch_every_s=6.0)
    forces = islice(cycle(CLAMP_N), round(3 * minutes.touched))
    clamps = [Touch("clamp", force_n, "motion", seconds=4.0) for force_n in forces]
    tests = {
        "untouched": Cell(seed + 2, 2 * minutes.untouched),
        "touched": touched,
        "clamps": Cell(seed + 4, minutes.touched, touches=clamps),
    }
    yield _row("cell", SIMULATED, training, tests, urdf)
    cold = replace(touched, seed=seed + 5, minutes=minutes.untouched, warm_min=0.0)
    cold = replace(cold, touch_from_s=cold.seconds / 2)
    yield _row("cell/cold", SIMULATED, training, {"touched": cold}, urdf)
    other = replace(cold, seed=seed + 7, warm_min=touched.warm_min, program="B")
    yield _row("cell/new_program", SIMULATED, training, {"touched": other}, urdf)
    fast = replace(touched, seed=seed + 6, minutes=minutes.touched * 0.6, rate_hz=500)
    fast_training = Cell(seed + 1, max(0.6 * minutes.training, 3.0), rate_hz=500)
    yield _row("cell/500hz", SIMULATED, fast_training, {"touched": fast}, urdf)
    yield _sister("cell", training, replace(touched, friction=SISTER_FRICTION), urdf)


def _fleet_rows(name: str, build: fleet.Build, motion: str, minutes: Minutes) -> Iterator[Row]:
    urdf, training = (
        partial(fleet.urdf_text, build),
        fleet.Trial(build, motion, 1, minutes.training),
    )
    touched = fleet.Trial(build, motion, 3, minutes.touched, touch_every_s=4.0)
    tests = {"untouched": fleet.Trial(build, motion, 2, minutes.untouched), "touched": touched}
    yield (row := _row(name, SIMULATED, training, tests, urdf))
    if name in ("panda/program", "ur5/planner", "z1/teleop"):
        yield replace(row, name=f"{UNLABELLED}/{name}", group=UNLABELLED, use_labels=False)
    if name == "ur5/policy":
        yield _late(_row(name, SIMULATED, training, {"touched": touched}, urdf), 2)
    if name in ("ur5/planner", "panda/planner"):
        stiffer = replace(build, arm=build.arm.with_friction(SISTER_FRICTION))
        yield _sister(name, training, replace(touched, build=stiffer), urdf)


def _row(
    name: str, group: str, training: Settings, tests: dict[str, Settings], urdf: Callable[[], str]
) -> Row:
    return Row(
        name,
        group,
        lambda: [_run(training)],
        lambda: {title: _run(settings) for title, settings in tests.items()},
        urdf,
    )


def _late(row: Row, samples: int) -> Row:
    """Its driver has always reported the motion this many samples after the efforts."""

    def delayed(run: Run) -> Run:
        rows = np.maximum(np.arange(len(run)) - samples, 0)
        return replace(run, position=run.position[rows], velocity=run.velocity[rows])

    return Row(
        f"late/{row.name}/{10 * samples}ms",
        LATE,
        lambda: [delayed(run) for run in row.training()],
        lambda: {title: delayed(run) for title, run in row.tests().items()},
        row.urdf,
    )


def _sister(
    name: str, training: Settings, test: Cell | fleet.Trial, urdf: Callable[[], str]
) -> Row:
    """The model goes to an arm with more friction, whose gains are too high or too low."""

    def tests() -> dict[str, Run]:
        run = _run(test)
        errors = np.resize([SISTER_GAIN, -SISTER_GAIN], len(run.joints))
        return {"touched": replace(run, effort=run.effort * (1 + errors))}

    return Row(f"sister/{name}", SISTER, lambda: [_run(training)], tests, urdf)


def _cell_urdf(seed: int) -> str:
    factors = np.random.default_rng(seed).uniform(0.85, 1.15, len(cell.JOINTS))
    return cell.urdf_text(gripper=False, mass_factors=factors.tolist())


def _run(settings: Settings) -> Run:
    simulate = partial(_SIMULATORS[type(settings)], settings)
    return cached(
        simulate, repr(settings), source_of("tools/simulation/**/*.py"), mujoco.__version__
    )
