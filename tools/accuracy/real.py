"""The rows of real arms. docs/results.md credits the recordings, which are not distributed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from dense_armor_ros.estimator.labels import FREE
from dense_armor_ros.recordings import open_recording
from tools.simulation.run import Event, Run

from .knocks import knocked
from .rows import KNOCKED, REAL, Row


@dataclass(frozen=True)
class Split:
    """Files by their patterns in the data folder. The test leaves out what was trained on."""

    training: str
    test: str
    urdf: str = ""
    use_labels: bool = True
    parameters: Mapping[str, Any] = field(default_factory=dict)
    untouched: bool = False
    """The test has no labels, and is known to hold no touch."""
    clamps: bool = False
    """Each test file ends with the arm pressed against something."""


_TAUGHT = {
    "doosan_current": Split("doosan_current/run[12].*", "doosan_current/*", "m0609"),
    "doosan_sweep": Split("doosan_sweep/a_[268].*", "doosan_sweep/*"),
    "franka_touch": Split("franka_touch/[abc]*", "franka_touch/*", "panda"),
}
SPLITS = {
    **_TAUGHT,
    **{f"{name}/no_labels": replace(split, use_labels=False) for name, split in _TAUGHT.items()},
    "doosan_torque": Split(
        "doosan_torque/free.*", "doosan_torque/*", parameters={"features.type": "external"}
    ),
    "ur10e_payload": Split(
        "ur10e_payload/empty_[abc].*", "ur10e_payload/empty_*", "ur10e", untouched=True
    ),
    "ur10e_programs": Split("ur10e_payload/empty_*", "ur10e_programs/*", "ur10e"),
    "ur10_forearm": Split("ur10_forearm/free_*", "ur10_forearm/*", "ur10", clamps=True),
    "baxter_pnp": Split("baxter_pnp/free_0[1-5].*", "baxter_pnp/*", "baxter"),
    "lwr_p2p": Split("lwr_p2p/free_0[1-4].*", "lwr_p2p/*"),
    "panda_beam": Split("panda_beam/free_0[1-9].*", "panda_beam/*", "panda"),
    "lwr4_excite": Split("lwr4_excite/free_[12].*", "lwr4_excite/*", "lwr4"),
    "tiago_excite": Split("tiago_excite/free_1.*", "tiago_excite/*", "tiago"),
}
_COMPLIANT, _KNOCKED_FILES = "baxter_pnp", 5


def real_rows(folder: Path) -> Iterator[Row]:
    """Those whose files are present."""
    for name, split in sorted(SPLITS.items()):
        training = sorted(folder.glob(split.training))
        tests = sorted(set(folder.glob(split.test)) - set(training))
        if training and tests:
            yield (row := _row(name, split, training, tests, folder / f"urdf/{split.urdf}.urdf"))
            if name == _COMPLIANT and row.urdf:
                yield _knocked(row, row.urdf)


def read_run(path: Path) -> Run:
    samples, labels = zip(*open_recording(path), strict=True)

    def column(name: str) -> Any:
        values = [getattr(sample, name) for sample in samples]
        return None if values[0] is None else np.array(values)

    columns = map(column, ("time", "position", "velocity", "effort"))
    payloads = [sample.payload for sample in samples]
    return Run(tuple(samples[0].names), *columns, list(labels), payloads, [])


def _row(name: str, split: Split, training: list[Path], tests: list[Path], urdf: Path) -> Row:
    return Row(
        name,
        REAL,
        lambda: [read_run(path) for path in training],
        lambda: {path.name.partition(".")[0]: _test(path, split) for path in tests},
        (lambda: urdf.read_text(encoding="utf-8")) if urdf.exists() else None,
        split.use_labels,
        split.parameters,
    )


def _knocked(row: Row, urdf: Callable[[], str]) -> Row:
    def tests() -> dict[str, Run]:
        runs = enumerate(islice(row.tests().items(), _KNOCKED_FILES))
        return {name: knocked(run, urdf(), seed) for seed, (name, run) in runs}

    return Row(f"{KNOCKED}/{row.name}", KNOCKED, row.training, tests)


def _test(path: Path, split: Split) -> Run:
    run = read_run(path)
    if split.untouched:
        return replace(run, labels=[FREE] * len(run))
    if split.clamps:
        first = next(row for row, label in enumerate(run.labels) if label not in (FREE, None))
        held = float(run.time[first]), float(run.time[-1])
        return replace(run, events=[Event("clamp", *held, np.nan, "", held)])
    return run
