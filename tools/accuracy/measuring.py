"""One row through one detector."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from dense_armor_ros.estimator import Estimate, StateEstimator
from dense_armor_ros.estimator.labels import CONTACT, FREE, OK
from dense_armor_ros.offline.replay import replay
from dense_armor_ros.offline.scoring import Scorer
from dense_armor_ros.offline.training import train
from tools.simulation.run import Run

from .cache import cached, file_with, source_of
from .mechanisms import switched_off
from .observer import Observer
from .outcome import Outcome, force_errors, outcome_of
from .room import least_share
from .rows import REAL, Row
from .selection import Selection, row_named

PLAIN, URDF, OBSERVER = COLUMNS = ("plain", "urdf", "observer")


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know."""

    selection: Selection
    row: str
    column: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    without: Sequence[str] = ()


def measure(job: Job) -> Outcome:
    row = row_named(job.row, job.selection.seed, job.selection.quick, job.selection.data)
    start = time.process_time()
    if job.column == OBSERVER:
        parts = list(_observed(row))
    else:
        with switched_off(job.without):
            parts = list(_estimated(row, job))
    return sum(parts, Outcome(cpu_s=time.process_time() - start))


def trained(
    row: Row, urdf: bool = False, parameters: Mapping[str, Any] | None = None
) -> StateEstimator:
    """The estimator as it is before the row's first test."""
    described = {"urdf.path": str(file_with(row.urdf(), ".urdf"))} if urdf else {}
    chosen = {**row.parameters, **described, **(parameters or {})}
    return train(row.training(), chosen, row.use_labels)


def _estimated(row: Row, job: Job) -> Iterator[Outcome]:
    urdf = job.column == URDF
    estimator = trained(row, urdf, job.parameters)
    snapshot = estimator.snapshot()
    if urdf and not estimator.parameters["urdf.path"]:
        yield Outcome(notes=["`train` refuses the URDF, so the model is the plain one"])
    for name, run in row.tests().items():
        yield _replayed(estimator, name, run)
        if row.group == REAL and not job.selection.quick:
            fresh = partial(StateEstimator.from_snapshot, snapshot)
            yield Outcome(least_shares=[least_share(fresh, run, clamp) for clamp in run.events])


def _replayed(estimator: StateEstimator, name: str, run: Run) -> Outcome:
    drifts, newtons = [], []

    def note(estimate: Estimate) -> None:
        if estimate.drift and not estimate.ignored:
            drifts.append(f"{name} at {estimate.time:.2f} s: drift alarm, {estimate.drift}")
        if estimate.contact:
            newtons.append((estimate.time, estimate.contact.newtons))

    outcome = outcome_of(name, run, replay(estimator, run, name, on_estimate=note).scorer)
    errors = force_errors(run, newtons)
    return outcome + Outcome(drift_alarms=len(drifts), faults=drifts, force_errors=errors)


def _observed(row: Row) -> Iterator[Outcome]:
    urdf, training, tests = row.urdf(), row.training(), row.tests()
    if not row.use_labels:
        training = [replace(run, labels=[None] * len(run)) for run in training]

    def observe() -> list[Any]:
        return list(map(Observer(urdf, training).alarms, tests.values()))

    source = source_of("tools/accuracy/observer.py", "tools/simulation/curves.py")
    contents = [part for run in (*training, *tests.values()) for part in _contents(run)]
    answers = cached(observe, source, urdf, str(len(training)), *contents)
    for (name, run), alarms in zip(tests.items(), answers, strict=True):
        scorer, labels = Scorer(), np.where(alarms, CONTACT, FREE).tolist()
        scorer.add_many(run.time.tolist(), run.labels, labels, [OK] * len(run))
        yield outcome_of(name, run, scorer)


def _contents(run: Run) -> list[str | bytes]:
    tables = run.time, run.position, run.velocity, run.effort
    words = repr((run.joints, run.labels, run.payloads))
    return [words, *(table.tobytes() for table in tables if table is not None)]
