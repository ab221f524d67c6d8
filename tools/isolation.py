"""Keeps the ROS processes of a test, benchmark or demo away from the network and real robots."""

import os
import socket
from contextlib import suppress
from functools import cache

DOMAINS = range(20, 100)
# Above the ports that DDS uses for these domains, and below those that Linux hands out.
_FIRST_PORT = 32600
_CYCLONE_ON_LOOPBACK = (
    '<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>'
)


def isolate_ros():
    """Call before any ROS code starts. Child processes inherit it."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(_claim().getsockname()[1] - _FIRST_PORT)
    # Cyclone DDS would still choose the network's interface.
    os.environ["CYCLONEDDS_URI"] = _CYCLONE_ON_LOOPBACK
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
        del os.environ["CYCLONEDDS_URI"]  # That selects loopback too, and twice is an error.
    for reaches_out in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(reaches_out, None)


@cache
def _claim():
    """A loopback port that stands for a domain. It is ours until this process ends."""
    claim = socket.socket()
    for offset in range(len(DOMAINS)):
        with suppress(OSError):
            claim.bind(("127.0.0.1", _FIRST_PORT + DOMAINS[(os.getpid() + offset) % len(DOMAINS)]))
            return claim
    raise RuntimeError(f"all {len(DOMAINS)} DDS domains are in use by other tests")
