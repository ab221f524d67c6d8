"""A contact that the program has announced, as when it seats a part."""

import math

from ..labels import COLLISION
from ..parameters import Parameters
from ..sample import Estimate

FADE_S = 0.4
"""The filters lag the force, so an alarm may take this long to fade after the announcement."""
REBOUND = 0.6
"""Meanwhile the arm springs back, which may reach this share of the contact's own peak."""


class Expectation:
    """Excuses an alarm only while every sample of it has been within what was announced."""

    def __init__(self) -> None:
        self.overdue = False
        """The announcement has stood for longer than `contact.expected_max_s`."""
        self._announced = False
        self._announced_s = 0.0
        self._last_time = -math.inf
        """Of the last announced sample, as is the score."""
        self._last_score = 0.0
        self._peak = 0.0
        """The highest score that the last announcement excused."""
        self._refused = False

    def excuses(self, estimate: Estimate, announced: bool, parameters: Parameters) -> bool:
        """Take each answer in turn, with whether its sample was announced."""
        episode = estimate.episode
        if not (announced or self._announced or episode):
            self._refused = False
            return False
        since_s, score = estimate.time - self._last_time, estimate.contact_score
        goes_on, self._announced = announced and self._announced, announced
        self._announced_s = self._announced_s + max(since_s, 0.0) if goes_on else 0.0
        self.overdue = self._announced_s > parameters["contact.expected_max_s"]
        if announced:
            self._last_time, self._last_score = estimate.time, score
            self._peak = self._peak if goes_on else 0.0
        if episode is None or episode.end is not None:
            self._refused = False
            return False

        threshold = parameters["contact.threshold"]
        if announced:
            allowed = score <= parameters["contact.expected_factor"] * threshold
        else:
            most = max(self._last_score * (1 - since_s / FADE_S), REBOUND * self._peak, threshold)
            allowed = self._peak > 0.0 and 0.0 <= since_s < FADE_S and score <= most
        # Without a residual there is no telling how hard the contact is.
        gentle = estimate.residual is not None and estimate.verdict != COLLISION
        self._refused |= not (allowed and gentle) or estimate.over_limit or self.overdue
        if announced and not self._refused:
            self._peak = max(self._peak, score)
        return not self._refused
