"""How the label of one event settles."""

from math import inf

from ...learners.base import most_probable
from ..labels import COLLISION

_LIKELY, _KNOWN, _LOST = 0.8, 0.5, 0.2
_YOUNGEST_S, _RIPE_S = 0.15, 1.0
_FADED = 0.5
_LEAD = 0.1
_NEWEST_SHARE = 0.6
_COLLISION_S, _HARDER = 0.05, 2.0


class Naming:
    """A class is given once it is likely. When most of the event is over, the likeliest is."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.probabilities: dict[str, float] = {}
        self.ripe = False
        """There is little more to be learned by waiting."""
        self._peak = self._impact = 0.0
        self._struck_at = -inf

    def weigh(self, probabilities: dict[str, float], age_s: float, size: float) -> None:
        """Take what the model says of the event so far, and the size of its residual now."""
        self._peak = max(self._peak, size)
        faded, grown = size < _FADED * self._peak, age_s > _YOUNGEST_S
        self.ripe |= (faded and grown) or age_s > _RIPE_S
        before = self.probabilities
        now = self.probabilities = {
            name: _NEWEST_SHARE * p + (1.0 - _NEWEST_SHARE) * before.get(name, p)
            for name, p in probabilities.items()
        }
        best, known = most_probable(now), sum(now.values())
        likely = now[best] > _LIKELY and (grown or faded)
        leads = known > _KNOWN and now[best] > now.get(self.name or "", -1.0) + _LEAD
        if known < _LOST:
            self.name = None
        elif likely or (self.ripe and leads):
            self.name = best

    def shows_collision(self, verdict: str, impact: float, clock: float) -> bool:
        """No class hides an alarm's first impact, or a much harder one. `collision` then stays
        while a name is awaited."""
        if verdict == COLLISION and impact >= _HARDER * self._impact:
            self._struck_at, self._impact = clock, impact
        if clock - self._struck_at < _COLLISION_S:
            self._impact = max(self._impact, impact)
            return True
        awaited = self._impact > 0.0 and not self.ripe
        return self.name is None and (awaited or verdict == COLLISION)

    def new_alarm(self) -> None:
        self._impact = 0.0
