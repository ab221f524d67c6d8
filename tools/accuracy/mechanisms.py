"""The estimator's mechanisms that can be switched off, to show what each is worth.

This is the only file of the tool that knows the estimator's internals.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator.model.free_effort import SHARE_OF_JOLT, FreeEffort, follow_prediction


@dataclass(frozen=True)
class Mechanism:
    purpose: str
    off: Mapping[str, Any]
    """What to put in place of these names within `dense_armor_ros.estimator`."""


def _without_jolt(free: FreeEffort, *arguments: Any) -> None:
    follow_prediction(free, *arguments)
    free.dead_band[:] -= np.outer(SHARE_OF_JOLT, free.jolt)


MECHANISMS = {
    "lag": Mechanism(
        "Aligns a driver's efforts and motion", {"signals.lag.Lag.learn": lambda *_: None}
    ),
    "nuisance": Mechanism(
        "Follows each joint's friction, gain and offset",
        dict.fromkeys(
            ("model.nuisance.Nuisance.wait", "learning.adaptation.take_step"), lambda *_: None
        ),
    ),
    "sparseness": Mechanism(
        "Widens a learned model's scale where its samples were sparse",
        {"model.free_effort.least_deviation": lambda model, noise, novelty: 0.0 * noise},
    ),
    "assumed_friction": Mechanism(
        "Allows for friction that a program's path lets pass for gravity or an offset",
        {"model.free_effort.assumed_friction": lambda noise, friction: 0.0 * friction},
    ),
    "jolt": Mechanism(
        "Widens the dead band after a step in the robot's own acceleration",
        {"model.free_effort.follow_prediction": _without_jolt},
    ),
    "driven_noise": Mechanism(
        "Lets the noise scale grow only with acceleration that the motors drive",
        {
            "model.free_effort.follow_prediction": reference(follow_prediction),
            "model.free_effort._LEAST_GROWTH": (1.0, 1.0, 0.5),
        },
    ),
    "grips": Mechanism(
        "Excuses a weight while it changes hands", {"explain.grips.Grips.efforts": lambda *_: []}
    ),
    "braking": Mechanism(
        "Tells the robot's own abrupt stop from an obstacle",
        {f"explain.causes.{name}": lambda *_: None for name in ("braking_effort", "halting_slack")},
    ),
    "stall": Mechanism(
        "Finds a clamp within static friction, after a near miss",
        {"explain.stall.Stall.score": lambda *_: 0.0},
    ),
    "load_memory": Mechanism(
        "Holds an alarm until there is evidence that the force has gone",
        {"explain.load.LoadMemory.update": lambda *_: None},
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
