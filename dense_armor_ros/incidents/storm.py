"""Keeps a storm of alarms from filling the log and the disk."""

from .incident import EXPECTED, Incident

BURST = 20
"""Alarms of a kind that are reported one by one, however fast they come."""
PER_PERIOD = 6
"""More than this in a period use up the burst, and then keep a storm going."""
PERIOD_S = 60.0
EXPECTED_PERIOD_S = 3600.0
"""Expected contacts come with every cycle, and stop nothing."""
HARDER = 1.5
"""In a storm, an alarm is still reported when it is this much harder than any that was."""


class Storm:
    """A token bucket for one kind of alarm, so that false contacts cannot hide a collision."""

    def __init__(self, kind: str, now: float) -> None:
        self._kind = kind
        self._period_s = EXPECTED_PERIOD_S if kind == EXPECTED else PERIOD_S
        self._tokens, self._filled_at = float(BURST), now
        self._since: float | None = None
        """When the period began, during a storm."""
        self._left_out = 0
        self._hardest_left_out = self._hardest_reported = 0.0

    @property
    def raging(self) -> bool:
        return self._since is not None

    def admits(self, incident: Incident, now: float) -> bool:
        """Whether to report this alarm by itself. If not, it counts in the next summary."""
        earned = (now - self._filled_at) * PER_PERIOD / self._period_s
        self._tokens, self._filled_at = min(self._tokens + earned, BURST), now
        if self._since is None and self._tokens >= 1.0:
            self._tokens -= 1.0
            self._hardest_reported = incident.hardness
            return True
        self._since = now if self._since is None else self._since
        if incident.hardness > HARDER * self._hardest_reported:
            self._hardest_reported = incident.hardness
            return True
        self._left_out += 1
        self._hardest_left_out = max(self._hardest_left_out, incident.hardness)
        return False

    def summary(self, now: float, final: bool = False) -> str:
        """A line on the alarms that were left out, when one is due. Otherwise ""."""
        if self._since is None or not (final or now - self._since >= self._period_s):
            return ""
        count, hardest, seconds = self._left_out, self._hardest_left_out, now - self._since
        self._since = now if count > PER_PERIOD else None
        self._left_out, self._hardest_left_out = 0, 0.0
        if not count:
            return ""
        what = "expected contacts" if self._kind == EXPECTED else f"{self._kind} alarms"
        return (
            f"{count} more {what} in {seconds:.0f} s, too many to log or record one by one; "
            f"the hardest was {hardest:.1f}x the threshold"
        )
