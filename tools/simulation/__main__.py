"""Write a simulated scenario as a CSV recording, and its true events beside it as JSON."""

import argparse
from pathlib import Path

from dense_armor_ros.estimator.errors import InputError

from . import SCENARIOS, SENSING, WARM_UP_S, run_scenario
from .files import write_recording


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
