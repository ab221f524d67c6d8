"""Write a run of the pick-and-place cell as a CSV recording, or its arm as a URDF.

Beside OUT.csv go OUT.events.json and OUT.truth.csv (time, fx, fy, fz, link, payload_kg, phase).
"""

import argparse
from dataclasses import fields
from pathlib import Path

from dense_armor_ros.estimator.atomic import replacing
from dense_armor_ros.estimator.errors import InputError

from ..files import write_columns, write_recording
from . import MOMENTS, Cell, CellRun, Touch, simulate, urdf_text

SETTINGS = [setting for setting in fields(Cell) if setting.metadata]


def parse_touch(text: str) -> Touch:
    try:
        kind, force_n, at, *link = text.split(":", 3)
        return Touch(kind, float(force_n), at if at[:1].isalpha() else float(at), *link)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from error


def write_truth(run: CellRun, path: Path) -> None:
    force = dict(zip(("fx", "fy", "fz"), run.force.round(1).T, strict=True))
    rest = {"link": run.links, "payload_kg": run.mass_kg.round(3), "phase": run.phases}
    write_columns({"time": run.time, **force, **rest}, path)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tools.simulation.cell", description=__doc__)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="OUT.csv")
    for setting in SETTINGS:
        kind = type(setting.default)
        add(
            f"--{setting.name.replace('_', '-')}",
            default=setting.default,
            help=f"{setting.metadata['help']} (default: %(default)s)",
            **({"action": argparse.BooleanOptionalAction} if kind is bool else {"type": kind}),
        )
    add(
        "--touch",
        type=parse_touch,
        action="append",
        default=[],
        metavar="KIND:NEWTONS:AT[:LINK]",
        help=f"such as push:20:motion; AT is in seconds, or {', '.join(MOMENTS)}; repeatable",
    )
    add("--urdf", type=Path, metavar="OUT.urdf", help="write the arm's description")
    add("--urdf-without-gripper", action="store_true")
    add("--urdf-mass-factor", type=float, default=1.0, help="makes its masses wrong")
    return parser


def main() -> None:
    parser = build_parser()
    args = parser.parse_args()
    if not args.output and not args.urdf:
        parser.error("give --output, --urdf or both")
    try:
        if args.urdf:
            with replacing(args.urdf, "w", encoding="utf-8") as file:
                file.write(urdf_text(not args.urdf_without_gripper, args.urdf_mass_factor))
        if args.output:
            chosen = {setting.name: getattr(args, setting.name) for setting in SETTINGS}
            run = simulate(Cell(**chosen, touches=args.touch))
            write_recording(run, args.output)
            write_truth(run, args.output.with_suffix(".truth.csv"))
    except (InputError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
