"""How the label of one event settles."""

from math import inf

from ...learners.base import most_probable
from ..labels import COLLISION

_LIKELY, _KNOWN, _LOST = 0.8, 0.5, 0.2
_STRANGE = 1e-5  # About twice as far as a class reaches.
_EARLIEST_S, _YOUNGEST_S, _RIPE_S = 0.05, 0.15, 1.0
_FADED = 0.5
_LEAD = 1.2
_NEWEST_SHARE = 0.6
_COLLISION_S, _HARDER = 0.05, 2.0
_REBOUND_S = 0.25


class Naming:
    """A class is given once it is likely. When most of the event is over, the likeliest is."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.probabilities: dict[str, float] = {}
        self.ripe = False
        """There is little more to be learned by waiting."""
        self.strange = False
        """It is already far from every class."""
        self._peak = self._impact = 0.0
        self._struck_at = self._strong_age_s = -inf

    def weigh(self, probabilities: dict[str, float], age_s: float, size: float) -> None:
        """Take what the model says of the event so far, and the size of its residual now."""
        self._peak = max(self._peak, size)
        faded, grown = size < _FADED * self._peak, age_s > _YOUNGEST_S
        self._strong_age_s = self._strong_age_s if faded else age_s
        self.ripe |= (faded and grown) or age_s > _RIPE_S
        before = self.probabilities
        now = self.probabilities = {
            name: _NEWEST_SHARE * p + (1.0 - _NEWEST_SHARE) * before.get(name, p)
            for name, p in probabilities.items()
        }
        best, known = most_probable(now), sum(now.values())
        self.strange = age_s > _EARLIEST_S and sum(probabilities.values()) < _STRANGE
        likely = now[best] > _LIKELY and (grown or faded)
        leads = known > _KNOWN and now[best] > _LEAD * now.get(self.name or "", 0.0)
        if known < _LOST:
            self.name = None
        elif likely or (self.ripe and leads):
            self.name = best

    def rebounds(self, age_s: float, size: float) -> bool:
        """Whether a named force has just let go. The arm then springs back, which is no impact."""
        just = age_s - self._strong_age_s < _REBOUND_S
        return self.name is not None and just and size < _FADED * self._peak

    def shows_impact(self, struck: bool, impact: float, clock: float) -> bool:
        """No class hides an alarm's first impact, or a much harder one."""
        if struck and impact >= _HARDER * self._impact:
            self._struck_at, self._impact = clock, impact
        showing = clock - self._struck_at < _COLLISION_S
        if showing:
            self._impact = max(self._impact, impact)
        return showing

    def label(self, unnamed: str) -> str:
        """After an impact it stays `collision` while a name is awaited."""
        return self.name or (COLLISION if self._impact and not self.ripe else unnamed)

    def new_alarm(self) -> None:
        self._impact = 0.0
