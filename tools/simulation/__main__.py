"""Write a simulated scenario as a CSV recording, and its true events beside it as JSON."""

import argparse
import csv
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from dense_armor_ros.estimator.atomic import replacing
from dense_armor_ros.estimator.errors import InputError

from . import JOINTS, SCENARIOS, SENSING, WARM_UP_S, Run, run_scenario


def write_recording(run: Run, path: Path) -> None:
    """Write `path`, and the events to the same name ending in `.events.json`."""
    quantities = ("position", "velocity", "effort")
    header = ["time", *(f"{joint}/{quantity}" for quantity in quantities for joint in JOINTS)]
    texts: dict[str, Sequence[str | None]] = {"label": run.labels, "payload": run.payloads}
    if run.payloads[0] is None:
        del texts["payload"]
    numbers = np.column_stack([run.time, run.position, run.velocity, run.effort]).round(6)
    with replacing(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*header, *texts])
        for row, values in enumerate(numbers.tolist()):
            writer.writerow(values + [column[row] for column in texts.values()])
    with replacing(path.with_suffix(".events.json"), "w", encoding="utf-8") as file:
        json.dump([asdict(event) for event in run.events], file, indent=1)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.simulation",
        description=__doc__,
        epilog="\n".join(f"{name:15} {scenario.__doc__}" for name, scenario in SCENARIOS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scenario", choices=SCENARIOS)
    parser.add_argument("seed", type=int)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.csv")
    parser.add_argument("--rate", type=float, default=100.0, metavar="HZ")
    parser.add_argument("--sensing", choices=SENSING, default="torque")
    parser.add_argument("--warm-up", type=float, default=WARM_UP_S, metavar="SECONDS")
    args = parser.parse_args()
    try:
        run = run_scenario(args.scenario, args.seed, args.rate, args.sensing, args.warm_up)
        write_recording(run, args.output)
    except (InputError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
