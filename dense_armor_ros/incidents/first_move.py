"""To a model that has only seen its arm stand, a gentle start looks like a push until the joints
break away. Such an alarm neither stops the robot, which could then never learn, nor is an incident.

Waiting is harmless, since the arm stands: one that moves is no longer judged so.
"""

from ..estimator import Estimate
from ..estimator.labels import COLLISION, WARMING_UP

FIRST_MOVE_S = 1.0


def may_be_first_move(estimate: Estimate) -> bool:
    """For an alarm that began on such an arm."""
    episode = estimate.episode
    if episode is None or episode.label == COLLISION or estimate.excused or estimate.over_limit:
        return False
    return estimate.time - episode.start <= FIRST_MOVE_S


def was_first_move(estimate: Estimate) -> bool:
    """Whether that alarm has ended because the motors moved the arm."""
    return may_be_first_move(estimate) and estimate.status == WARMING_UP
