"""Write a run of one of the fleet's arms as a CSV recording.

Beside OUT.csv go OUT.events.json and OUT.urdf, whose masses are up to 15% wrong.
"""

import argparse
from pathlib import Path

from dense_armor_ros.estimator.atomic import replacing
from dense_armor_ros.estimator.errors import InputError

from ..files import write_recording
from . import ARMS, MOTIONS, Build, Trial, simulate, urdf_text


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.simulation.fleet", description=__doc__)
    add = parser.add_argument
    add("arm", choices=ARMS)
    add("motion", choices=MOTIONS)
    add("-o", "--output", type=Path, required=True, metavar="OUT.csv")
    add("--unit", type=int, default=0, help="seeds what belongs to one robot")
    add("--seed", type=int, default=1, help="seeds what belongs to one run")
    add("--minutes", type=float, default=5.0)
    add("--touch-every-s", type=float, default=0.0, help="0, the default, for no touches")
    args = parser.parse_args()
    if not args.minutes >= 0.01 or not min(args.unit, args.seed, args.touch_every_s) >= 0:
        parser.error("--minutes must be at least 0.01, and no number may be negative")
    build = Build(ARMS[args.arm], args.unit)
    run = simulate(Trial(build, args.motion, args.seed, args.minutes, args.touch_every_s))
    try:
        write_recording(run, args.output)
        with replacing(args.output.with_suffix(".urdf"), "w", encoding="utf-8") as file:
            file.write(urdf_text(build))
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
