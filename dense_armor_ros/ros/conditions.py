"""The words on `~/conditions`: all that bears on whether the robot may move, in one message.

Separate topics arrive in no fixed order, so a listener could pair one sample's label with
another's status.
"""

from functools import lru_cache

from ..estimator import StateEstimator
from ..estimator.labels import (
    ADAPTING,
    COLLISION,
    CONTACT,
    NO_DATA,
    OK,
    UNFAMILIAR,
    UNKNOWN,
    WARMING_UP,
    is_alarm,
)
from ..incidents.first_move import FIRST_MOVE_S, may_be_first_move, was_first_move

DROPPED_SAMPLES = "dropped_samples"
LATCHED = "latched"
EFFORT_LIMIT = "effort_limit"
EXPECTED_CONTACT = "expected_contact"
INSENSITIVE = "insensitive"
PAST_COLLISION = "past_collision"

SLOW = frozenset({WARMING_UP, UNFAMILIAR, ADAPTING, INSENSITIVE})
"""Only motion ends these, so the robot has to go on, slowly."""
HARMLESS = frozenset({EXPECTED_CONTACT, PAST_COLLISION})
"""No reason to slow down. Every word in neither set is a reason to stop."""

MEANINGS = {
    NO_DATA: "No usable input. Also before the first sample, and at shutdown.",
    DROPPED_SAMPLES: "Samples were dropped or lost within the last `input.hold_s`.",
    LATCHED: "The latch of `decision.latch_collision` has not been cleared.",
    EFFORT_LIMIT: "An effort is past `contact.effort_limits`.",
    COLLISION: "A collision now, whatever the latch holds.",
    CONTACT: "Any other alarm. Where a cold model judges a standing arm, only after "
    f"{FIRST_MOVE_S:g} s or as it ends, since it may be the first move.",
    WARMING_UP: "The status; or no label can be given yet, or the arm has only stood.",
    UNFAMILIAR: "The status.",
    ADAPTING: "The status.",
    INSENSITIVE: "The moving arm could not feel a force of `contact.require_n` at the tool.",
    EXPECTED_CONTACT: "Stands in for `contact` while `~/expect_contact` or `classes.harmless` "
    "excuses it.",
    PAST_COLLISION: "There has been a collision since the node started. It alone leaves "
    "`~/clear_to_move` true.",
}


def parse(text: str) -> frozenset[str]:
    return frozenset(filter(None, text.split(",")))


def is_clear(conditions: frozenset[str]) -> bool:
    """What `~/clear_to_move` says under these conditions."""
    return conditions <= {PAST_COLLISION}


def conditions_of(estimator: StateEstimator, lapsed: bool = False) -> frozenset[str]:
    """What the estimator knows of, and whether samples have lately gone unjudged."""
    last = estimator.latest
    verdict = last.verdict
    if last.episode and estimator.awaits_first_move and may_be_first_move(last):
        verdict = UNKNOWN if last.episode.end is None or was_first_move(last) else CONTACT
    status = WARMING_UP if last.status != NO_DATA and estimator.has_only_stood else last.status
    words = _words(status, verdict, last.excused, last.over_limit, estimator.held, lapsed)
    return words | {INSENSITIVE} if estimator.insensitive else words


@lru_cache(maxsize=256)
def _words(
    status: str, verdict: str, excused: bool, over_limit: bool, held: bool, lapsed: bool
) -> frozenset[str]:
    found = set() if status == OK else {status}
    if excused:
        found.add(EXPECTED_CONTACT)
    elif is_alarm(verdict):
        found.add(COLLISION if verdict == COLLISION else CONTACT)
    elif verdict == UNKNOWN and not found:
        found.add(WARMING_UP)
    flags = {EFFORT_LIMIT: over_limit, LATCHED: held, DROPPED_SAMPLES: lapsed}
    return frozenset(found.union(word for word in flags if flags[word]))
