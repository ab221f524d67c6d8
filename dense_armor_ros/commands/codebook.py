"""Learn a neural-gas codebook of the motion, and show its clusters and how well it compresses.

Each sample stands for its nearest prototype. Prototypes joined by edges form a cluster.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from ..estimator import InputError
from ..estimator.classifiers import build_codebook
from ..estimator.parameters import resolve_parameters
from ..offline.codebook import QUANTITIES, learn_codebook
from ..offline.codebook_plot import FORMATS, write_plot
from ..offline.preflight import check_usable
from ..offline.tables import Table, printable
from ..offline.wording import counted
from ..recordings import open_recording
from . import options

# The floors keep a live codebook learning; a finite data set is better served without them.
_FINITE_DATA = {"codebook.rate_floor": 0.0, "codebook.reach_floor": 0.0}
_UNITS = {"position": "rad or m", "velocity": "rad/s or m/s", "effort": "effort units"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_source_options(parser)
    parser.add_argument("--prototypes", metavar="N", help="short for --set codebook.n_prototypes=N")
    parser.add_argument(
        "--signals",
        choices=QUANTITIES,
        help="positions and velocities (the default, where there are any), or efforts",
    )
    parser.add_argument("--plot", metavar="OUT.png", help="draw it over the data; also .svg, .pdf")
    parser.add_argument("-o", "--output", metavar="OUT.npz", help="save it as NumPy arrays")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options.add_parameter_options(parser)


def run(args: argparse.Namespace) -> int:
    size = {} if args.prototypes is None else {"codebook.n_prototypes": args.prototypes}
    parameters = resolve_parameters(_FINITE_DATA, options.parameter_overrides(args), size)
    if args.plot is not None and Path(args.plot).suffix.lower() not in FORMATS:
        raise InputError(f"{args.plot}: a plot's name must end in one of {', '.join(FORMATS)}")
    options.check_outputs([args.plot, args.output], [*args.recordings, *args.params])
    recordings = [
        open_recording(path, args.topic, own_labels=False, columns=args.columns)
        for path in args.recordings
    ]
    check_usable(recordings, {**parameters, "features.type": "raw"})
    codebook = learn_codebook(recordings, build_codebook(parameters), parameters, args.signals)
    if args.plot:
        write_plot(codebook, args.plot)
    if args.output:
        codebook.save(args.output)
    options.warn(warning for recording in recordings for warning in recording.warnings)
    if args.json:
        print(json.dumps(codebook.summary(), indent=2))
        return 0
    print(_as_text(codebook.summary()), end="\n\n")
    for path in filter(None, (args.plot, args.output)):
        print(f"Wrote {printable(path)}.")
    if not args.plot:
        print("Add --plot OUT.png to see the prototypes and edges over the data.")
    return 0


def _as_text(summary: dict[str, Any]) -> str:
    samples, explained = summary["samples"], summary["explained_variance"]
    errors = summary["reconstruction_error"]
    facts = {
        "samples": f"{samples:,}",
        "joints": printable(", ".join(summary["joints"])),
        "codebook": f"{counted(summary['prototypes'], 'prototype')}, "
        f"{counted(summary['edges'], 'edge')}, {counted(len(summary['clusters']), 'cluster')}",
        "compression ratio": f"{summary['compression_ratio']:.1f} against 64-bit floats "
        f"({counted(summary['bytes_per_sample'], 'byte')} a sample, plus the prototypes)",
        "reconstruction error": "RMS "
        + ", ".join(f"{name} {error:.3g} {_UNITS[name]}" for name, error in errors.items()),
        "explained variance": "-" if explained is None else f"{explained:.1%}",
    }
    rows = [
        (
            str(number),
            str(len(one["prototypes"])),
            f"{one['samples']:,}",
            f"{one['samples'] / samples:.1%}",
        )
        for number, one in enumerate(summary["clusters"])
    ]
    lines = "\n".join(f"{name:<22}{fact}" for name, fact in facts.items())
    return f"{lines}\n\n{Table(('cluster', 'prototypes', 'samples', 'share'), rows)}"
