"""The `dense-armor-ros` command."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from .commands import SUMMARIES, USE_ROS
from .compiled import slowness_notice

PROGRAM = "dense-armor-ros"
BAD_INPUT = 2
# What a shell reports for a process ended by SIGINT and by SIGPIPE.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one sub-command and return its exit status."""
    # Threads only slow down matrices this small. BLAS reads these when NumPy is first imported.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        print(f"{PROGRAM}: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout again at exit, which would fail the same way.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status


def _run(argv: list[str]) -> int:
    from .estimator.errors import InputError

    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Tell free motion from contact and collision, from joint states alone. "
        "Not a safety-rated function.",
        epilog=f"Start with '{PROGRAM} demo'. '{PROGRAM} COMMAND --help' explains a command.",
    )
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    parsers = {name: choices.add_parser(name, help=summary) for name, summary in SUMMARIES.items()}
    name = parser.parse_args(argv[:1]).command
    own = argv.index("--ros-args") if name in USE_ROS and "--ros-args" in argv else len(argv)
    try:
        command = import_module(f"{__package__}.commands.{name}")
        parsers[name].description = command.__doc__
        parsers[name].formatter_class = argparse.RawDescriptionHelpFormatter
        command.add_arguments(parsers[name])
        args = parsers[name].parse_args(argv[1:own], argparse.Namespace(ros_args=argv[own:]))
        # The other ROS commands run beside the node, and compute little.
        if (name == "node" or name not in USE_ROS) and (notice := slowness_notice()):
            print(f"warning: {notice}", file=sys.stderr)
        if name in USE_ROS:
            return command.run(args)
        with _unwinding_on_sigterm():
            return command.run(args)
    except InputError as error:
        print(f"{PROGRAM} {name}: error: {error}", file=sys.stderr)
        return BAD_INPUT


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """`kill` and `timeout` then remove a half-written file, as Ctrl-C does."""
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
