"""Puts an `Estimate` together."""

from typing import Any

from ..compiled import compiled
from .sample import Array, Estimate
from .signals.residual import LOW


@compiled
def residual_and_alarm_level(
    bands: Array, dead_bands: Array, scales: Array, threshold: float
) -> tuple[Array, Array]:
    """Fresh arrays for those two fields, at this contact threshold."""
    return bands[LOW].copy(), dead_bands[LOW] + scales[LOW] * threshold


@compiled
def estimate_of(fields: dict[str, Any]) -> Estimate:
    """The estimate takes `fields` over."""
    return Estimate(**fields)
