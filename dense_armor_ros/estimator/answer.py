"""Puts an `Estimate` together."""

from typing import Any

from ..compiled import compiled
from .sample import Estimate
from .signals.residual import Residual


@compiled
def describe_residual(fields: dict[str, Any], residual: Residual, threshold: float) -> None:
    """Set the fields that come from the residual, at this contact threshold."""
    fields["residual"] = residual.low_band.copy()
    fields["alarm_level"] = residual.dead_band + residual.scale * threshold
    fields["contact_score"] = residual.contact_score
    fields["collision_score"] = residual.collision_score


@compiled
def estimate_of(fields: dict[str, Any]) -> Estimate:
    """The estimate takes `fields` over."""
    return Estimate(**fields)
