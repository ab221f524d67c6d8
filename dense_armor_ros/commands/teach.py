"""Label the live stream from the keyboard, while seeing what the node says.

A label holds from its key until the next key, so press space before the robot's state changes.
An impact is over too soon for that: label it afterwards, with a capital letter.
"""

import argparse
import os
import select
import shutil
import sys
import termios
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..estimator import InputError
from ..estimator.labels import COLLISION, CONTACT, FREE, check_label
from ..estimator.parameters.files import NODE_NAME
from ..offline.tables import printable
from ..ros.session import ros_session

KEYS = {"f": FREE, "c": CONTACT, "x": COLLISION}
QUIT = ("q", "Q", "\x04", "")
_REFRESH_S = 0.02


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--node", default=NODE_NAME, help="the node's name (default: %(default)s)")
    parser.add_argument(
        "--key",
        action="append",
        default=[],
        metavar="KEY=LABEL",
        help="a further label and its letter or digit, such as g=grasp; repeatable",
    )


def run(args: argparse.Namespace) -> int:
    labels = _labels_by_key(args.key)
    with ros_session(args.ros_args) as session, _single_keys():
        from ..ros.labeller import KeyboardLabeller

        labeller = KeyboardLabeller(args.node, labels)
        session.executor.add_node(labeller)
        choices = "   ".join(f"{key} {printable(label)}" for key, label in labels.items())
        print(f"Teach from now on:   {choices}   space stop")
        print("Label the last alarm with a capital letter. q quits.")
        shown, key = "", None
        while not session.stopping and key not in QUIT:
            until = time.monotonic() + _REFRESH_S
            while time.monotonic() < until:
                session.spin(until - time.monotonic())
            if key := _pressed():
                labeller.press(key)
            labeller.repeat()
            if (line := labeller.line()) != shown:
                _show(shown := line)
        labeller.press(" ")
        session.spin(0.1)
        print()
    return 0


def _labels_by_key(assignments: Sequence[str]) -> dict[str, str]:
    labels = dict(KEYS)
    for assignment in assignments:
        key, _, label = (part.strip() for part in assignment.partition("="))
        if not (len(key) == 1 and key.isascii() and key.isalnum() and label) or key in QUIT:
            raise InputError(f"--key {assignment!r}: give one letter or digit but q, as in g=grasp")
        check_label(label)
        labels[key.lower()] = label
    return labels


@contextmanager
def _single_keys() -> Iterator[None]:
    """Let a terminal pass on each key at once, without echoing it."""
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)


def _pressed() -> str | None:
    """The next key, "" at the end of input, or `None`."""
    if not select.select([sys.stdin], [], [], 0.0)[0]:
        return None
    key = os.read(sys.stdin.fileno(), 1)
    if key != b"\x1b":
        return key.decode("latin-1")
    # An arrow key is an escape sequence that ends in a capital, which must not label anything.
    while select.select([sys.stdin], [], [], 0.05)[0] and os.read(sys.stdin.fileno(), 16):
        pass
    return None


def _show(line: str) -> None:
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{printable(line)[:width]}\x1b[K", end="", flush=True)
    else:
        print(printable(line), flush=True)
