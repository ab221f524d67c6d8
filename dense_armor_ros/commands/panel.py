"""Serve the operator's page: see the state, resume, mark incidents, teach and tune.

For an arm in a namespace, add: --ros-args -r __ns:=/left
"""

import argparse
import asyncio
import os

from ..estimator import InputError
from ..ros.session import ros_session

HOST, PORT = "127.0.0.1", 8642
_NICENESS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [--host H] [--port P] [--ros-args ...]"
    parser.add_argument(
        "--host",
        default=HOST,
        metavar="H",
        help="the address to listen on; on any but loopback, acting needs a token, which is "
        "printed (default: %(default)s)",
    )
    parser.add_argument(
        "--port", type=int, default=PORT, metavar="P", help="0 takes any (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {args.port}")
    # To a socket, no address means every address.
    if not args.host.strip():
        raise InputError(f"--host is empty; give an address, such as {HOST}")
    with ros_session(args.ros_args) as session:
        from ..panel.server import Panel
        from ..ros.remote import Remote

        os.nice(_NICENESS)  # On a busy computer, the estimator and the guard come first.
        asyncio.run(Panel(Remote(), args.host.strip()).run(session, args.port))
    return 0
