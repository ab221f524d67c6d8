"""What a row of the table is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tools.simulation.run import Run

GROUPS = "simulated", "unlabelled", "late", "sister", "knocked", "real"
SIMULATED, UNLABELLED, LATE, SISTER, KNOCKED, REAL = GROUPS


@dataclass(frozen=True)
class Row:
    """The recordings are made or read only when they are asked for."""

    name: str
    group: str
    """The total that it counts towards."""
    training: Callable[[], list[Run]]
    tests: Callable[[], dict[str, Run]]
    """By name. They go through one estimator in this order, as with `evaluate`."""
    urdf: Callable[[], str] | None = None
    use_labels: bool = True
    parameters: Mapping[str, Any] = field(default_factory=dict)
