"""Puts an `Estimate` together."""

from typing import Any

from ..compiled import compiled
from .sample import Array, Estimate
from .signals.residual import LOW


@compiled
def residual_and_alarm_level(bands: Array, limits: Array, threshold: float) -> tuple[Array, Array]:
    """Fresh arrays for those two fields, at this contact threshold."""
    return bands[LOW].copy(), limits[1, LOW] + limits[2, LOW] * threshold


@compiled
def estimate_of(fields: dict[str, Any]) -> Estimate:
    """The estimate takes `fields` over."""
    return Estimate(**fields)
