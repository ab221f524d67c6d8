"""The label-free rule: scores in noise units as probabilities."""

from .labels import COLLISION, CONTACT, FREE

_STEEPNESS = 6


def probability(score: float, threshold: float) -> float:
    """One half at the threshold, 0.1 at 69% of it, and 0.9 at 144%."""
    odds = min(score / threshold, 1e6) ** _STEEPNESS
    return odds / (1.0 + odds)


def rule_probabilities(
    contact_score: float,
    collision_score: float,
    contact_threshold: float,
    collision_threshold: float,
) -> dict[str, float]:
    """Either score can tell of a touch, and the collision score tells which kind it is."""
    sudden = probability(collision_score, collision_threshold)
    touch = max(probability(contact_score, contact_threshold), sudden)
    return {FREE: 1.0 - touch, CONTACT: touch * (1.0 - sudden), COLLISION: touch * sudden}
