"""The estimator's mechanisms that can be switched off, to show what each is worth.

This is the only file of the tool that knows the estimator's internals.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch


@dataclass(frozen=True)
class Mechanism:
    purpose: str
    off: Mapping[str, Any]
    """What to put in place of these names within `dense_armor_ros.estimator`."""


MECHANISMS = {
    "effort_lead": Mechanism(
        "Waits to see whether a step in the effort is the robot's own",
        {"dynamics.lead.EffortLead.begin": lambda *_: None},
    ),
    "push_at_rest": Mechanism(
        "Finds a push on a standing arm from the change of its efforts",
        {"dynamics.at_rest.PushAtRest.added_to": lambda self, score, *_: score},
    ),
    "braking": Mechanism(
        "Tells the robot's own abrupt stop from an obstacle",
        {"dynamics.braking.Braking.may_begin": lambda *_: False},
    ),
}


@contextmanager
def switched_off(names: Iterable[str]) -> Iterator[None]:
    """In this process, for training and replay alike."""
    with ExitStack() as stack:
        for name in names:
            for target, replacement in MECHANISMS[name].off.items():
                stack.enter_context(patch(f"dense_armor_ros.estimator.{target}", replacement))
        yield
