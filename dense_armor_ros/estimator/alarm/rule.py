"""The label-free rule: scores in noise units as probabilities."""

from ...compiled import compiled
from ..labels import COLLISION, CONTACT, FREE

_STEEPNESS = 6
_CERTAIN = 1e6


@compiled
def probability(score: float, threshold: float) -> float:
    """One half at the threshold, 0.1 at 69% of it, and 0.9 at 144%."""
    ratio = score / threshold
    if ratio > _CERTAIN:
        return 1.0
    odds = ratio**_STEEPNESS
    return odds / (1.0 + odds)


@compiled
def rule_probabilities(
    contact_score: float,
    collision_score: float,
    contact_threshold: float,
    collision_threshold: float,
) -> dict[str, float]:
    """Either score can tell of a touch, and the collision score tells which kind it is."""
    pushed = probability(contact_score, contact_threshold)
    struck = probability(collision_score, collision_threshold)
    touch = struck if struck > pushed else pushed
    collision = touch * struck / (struck + pushed * (1.0 - struck)) if struck else 0.0
    contact = touch - collision if touch > collision else 0.0
    return {FREE: 1.0 - touch, CONTACT: contact, COLLISION: collision}
