"""One set of probabilities from the rule's and a classifier's."""

from math import exp, log

from ...compiled import compiled
from ..labels import COLLISION, CONTACT, FREE

# Half of the training steps are touches, which a robot's day is not.
_PRIOR_LOG_ODDS = -1.3
# Naive Bayes and vote shares claim certainty that they do not have.
_SUREST = 1e-3
_SUREST_RULE = 1e-4
_SUREST_HINT = 0.1


@compiled
def pooled_touch(taught: float, by_rule: float, weight: float) -> float:
    """The weighted mean of two probabilities of a touch, in log odds."""
    opinion = _log_odds(taught, _SUREST) + _PRIOR_LOG_ODDS
    pooled = weight * opinion + (1.0 - weight) * _log_odds(by_rule, _SUREST_RULE)
    return 1.0 / (1.0 + exp(-pooled))


def _log_odds(p: float, surest: float) -> float:
    if not surest < p < 1.0 - surest:
        p = surest if p <= surest else 1.0 - surest
    return log(p / (1.0 - p))


def only_collision(taught: dict[str, float]) -> bool:
    return len(taught) == 1 and COLLISION in taught


@compiled
def share_out(touch: float, taught: dict[str, float], rule: dict[str, float]) -> dict[str, float]:
    """Split the probability of a touch. The rule speaks for the kinds that were not taught."""
    struck: float = rule[COLLISION]
    by_rule: float = rule[CONTACT] + struck
    sudden = struck / by_rule if by_rule else 0.0
    if only_collision(taught):
        return {FREE: 1.0 - touch, CONTACT: touch * (1.0 - sudden), COLLISION: touch * sudden}
    collision = 0.0
    if COLLISION not in taught:
        touch = max(touch, struck)
        collision = touch * sudden
    else:
        # The rule only tips the balance, which keeps a push's first moment from passing for an
        # impact. A classifier that is sure still wins.
        taught[COLLISION] *= exp(_log_odds(sudden, _SUREST_HINT))
    result = {FREE: 1.0 - touch, CONTACT: 0.0, COLLISION: collision}
    total: float = sum(taught.values())
    for label, share in taught.items():
        result[label] = (touch - collision) * (share / total if total else 1.0 / len(taught))
    return result
