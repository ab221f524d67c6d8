"""Measure false stops, touches, delays and clamps on simulated and real arms, on all cores.

The columns are the estimator without a URDF (plain), with one (urdf), and a momentum observer.
"""

import argparse
import multiprocessing
import os
import shlex
import sys
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from dense_armor_ros.estimator import InputError, StateEstimator
from dense_armor_ros.estimator.parameters.files import parse_assignment
from dense_armor_ros.offline.tables import Table

from .cache import FOLDER_VARIABLE
from .document import markdown, write_part
from .measuring import COLUMNS, OBSERVER, PLAIN, Job, measure
from .mechanisms import MECHANISMS
from .outcome import Outcome
from .rows import REAL, SIMULATED, Row
from .selection import DATA, Selection
from .tables import Results, changes, faults, force_remarks, pushes_table, remarks, table_of, totals

Parts = list[str | Table]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m tools.accuracy",
        description=__doc__,
        epilog=f"Simulated runs are kept in build/accuracy, or in ${FOLDER_VARIABLE}.",
    )
    add, several = parser.add_argument, {"nargs": "+", "action": "extend", "default": []}
    add("--quick", action="store_true", help="short runs and, without --only, few rows")
    add("--seed", type=int, default=0, help="any but 0 gives fresh arms, builds and runs")
    add(
        "--only", **several, metavar="ROW", help="names, patterns like 'ur5/*', or groups like real"
    )
    add("--columns", **several, choices=COLUMNS)
    add("--set", **several, metavar="NAME=VALUE", help="the estimator's parameters")
    add("--without", **several, choices=MECHANISMS, help="switch mechanisms off")
    add("--each-mechanism", action="store_true", help="the totals with each one off in turn")
    add("--data", type=Path, metavar="FOLDER", help="the real recordings (../shared/data)")
    add("--jobs", type=int, metavar="N", help="processes (one for each core)")
    add("-v", "--verbose", action="store_true", help="list each false stop and missed touch")
    add("--write", action="store_true", help="also put the table into docs/results.md")
    return parser


def main() -> int:
    parser = build_parser()
    args = parser.parse_args()
    if args.seed < 0 or (args.jobs is not None and args.jobs < 1):
        parser.error("--seed must be 0 or more, and --jobs 1 or more")
    if args.data and not args.data.is_dir():
        parser.error(f"--data: {args.data} is not a folder")
    selection = Selection(args.seed, args.quick, args.only, args.data or DATA)
    try:
        rows, parameters = selection.rows(), dict(map(parse_assignment, args.set))
        StateEstimator(parameters)
    except (InputError, LookupError) as error:
        parser.error(str(error))
    columns = [column for column in COLUMNS if column in (args.columns or COLUMNS)]
    if args.each_mechanism:
        columns = [column for column in columns if column != OBSERVER]
    # By column, so that two workers seldom simulate the same run.
    jobs = [
        Job(selection, row.name, column, parameters, args.without)
        for column in columns
        for row in rows
        if row.urdf or column == PLAIN
    ]
    if not jobs:
        parser.error("these rows have none of these columns")

    # The workers are spawned, and so load NumPy with this.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("spawn")) as pool:
        runner = Runner(pool, rows, args.verbose)
        tabulate = mechanism_tables if args.each_mechanism else accuracy_tables
        parts = [f"Figures are for {' / '.join(columns)}.", *tabulate(runner, jobs, columns)]
    print(*parts, sep="\n\n")
    if runner.failed:
        sys.exit(f"The tables lack what failed: {'; '.join(runner.failed)}")
    if args.write:
        options = shlex.join(_what_is_measured(args))
        command = f'`make accuracy ARGS="{options} --write"`'.replace('" --', '"--')
        paragraphs = [markdown(part) if isinstance(part, Table) else part for part in parts]
        paragraphs[0] = f"Written by {command}. {paragraphs[0]}"
        write_part("mechanisms" if args.each_mechanism else "accuracy", paragraphs)
    return 0


class Runner:
    """A job that fails costs only its own figures."""

    def __init__(self, pool: ProcessPoolExecutor, rows: Sequence[Row], verbose: bool) -> None:
        self.rows, self.failed = rows, list[str]()
        self._pool, self._verbose = pool, verbose

    def run(self, jobs: Sequence[Job]) -> Results:
        results: dict[str, dict[str, Outcome]] = {row.name: {} for row in self.rows}
        futures = [(job, self._pool.submit(measure, job)) for job in jobs]
        try:
            for job, future in tqdm(futures, leave=False, disable=None):
                if error := future.exception():
                    traceback.print_exception(error)
                    self.failed.append(f"{job.row}, {job.column}")
                else:
                    results[job.row][job.column] = future.result()
        except KeyboardInterrupt:
            self._pool.shutdown(cancel_futures=True)
            raise
        if self._verbose:
            print(*faults(results), "", sep="\n", flush=True)
        return results


def accuracy_tables(runner: Runner, jobs: Sequence[Job], columns: Sequence[str]) -> Parts:
    results = runner.run(jobs)
    summed = totals(runner.rows, results)
    simulated = summed.get(f"ALL {SIMULATED}", {})
    notes = [*remarks(results), *force_remarks(simulated)]
    if not jobs[0].selection.only and all(row.group != REAL for row in runner.rows):
        notes.append("No real recordings were found; --data names their folder.")
    return [
        table_of("Row", {**results, **summed}, columns),
        *([pushes_table(simulated, columns)] if simulated else []),
        "\n".join(f"- {note}" for note in notes),
    ]


def mechanism_tables(runner: Runner, jobs: Sequence[Job], columns: Sequence[str]) -> Parts:
    lines: dict[str, dict[str, Results]] = {}
    for off in ([], *([name] for name in MECHANISMS)):
        results = runner.run([replace(job, without=[*job.without, *off]) for job in jobs])
        for group, line in totals(runner.rows, results).items():
            lines.setdefault(group, {})[f"without {off[0]}" if off else "as it is"] = line
    legend = [f"- `{name}`: {mechanism.purpose}." for name, mechanism in MECHANISMS.items()]
    tables = [table_of(group, changes(line), columns) for group, line in lines.items()]
    return [*(table for table in tables if len(table.rows) > 1), "\n".join(legend)]


def _what_is_measured(args: argparse.Namespace) -> Iterator[str]:
    """The options that decide the figures. The others belong to one machine."""
    for name in ("each_mechanism", "quick", "seed", "only", "columns", "set", "without"):
        if value := getattr(args, name):
            yield f"--{name.replace('_', '-')}"
            if value is not True:
                yield from value if isinstance(value, list) else [str(value)]


if __name__ == "__main__":
    sys.exit(main())
