"""A contact that the program has announced, as when it seats a part."""

from ..labels import COLLISION
from ..parameters import Parameters
from ..sample import Estimate


class Expectation:
    """Excuses an alarm only while every sample of it has been within what was announced."""

    def __init__(self) -> None:
        self.overdue = False
        """The announcement has stood for longer than `contact.expected_max_s`."""
        self._announced_s = 0.0
        self._time: float | None = None
        self._refused = False

    def excuses(self, estimate: Estimate, announced: bool, parameters: Parameters) -> bool:
        """Take each answer in turn, with whether its sample was announced."""
        if announced and self._time is not None:
            self._announced_s += max(estimate.time - self._time, 0.0)
        else:
            self._announced_s = 0.0
        self._time = estimate.time if announced else None
        self.overdue = self._announced_s > parameters["contact.expected_max_s"]

        if estimate.episode is None or estimate.episode.end is not None:
            self._refused = False
            return False
        most = parameters["contact.expected_factor"] * parameters["contact.threshold"]
        # Without a residual there is no telling how hard the contact is.
        gentle = estimate.residual is not None and estimate.contact_score <= most
        gentle = gentle and estimate.verdict != COLLISION and not estimate.over_limit
        self._refused |= not (announced and gentle) or self.overdue
        return not self._refused
