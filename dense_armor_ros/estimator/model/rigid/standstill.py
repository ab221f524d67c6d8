"""When the weight at the tool may change."""

import math

import numpy as np

from ...sample import Array

# The tool stands once it has stayed this near one point for this long.
_STILL_M, _STILL_S = 0.001, 0.1
# A part's weight arrives as it leaves the table. Nothing of the kind happens on the way down.
_LIFT_M, _DESCENT_M = 0.01, 0.002
_BACKED_AWAY_M, _AGAIN_M = 0.1, 0.03
# An alarm this soon after leaving a standstill has kept the part from being weighed. It is longer
# after a touch, which passes for a weight as it fades, and so ends its alarm before it is over.
_WEIGHING_S, _FADING_S = 0.3, 1.0


class Standstill:
    """`open` from a stop until the tool has left it, but not at a stop that an alarm ran into.

    A touch keeps a part from being weighed, and the wrong weight would then keep the alarm on. So
    what was gripped under an alarm may be weighed later, once the tool has gone sideways or up.
    """

    def __init__(self) -> None:
        self.open = True
        self.anchor = np.full(3, 1e9)
        """Where the tool stands, or last was."""
        self.still_s = 0.0
        self.blocked_at: Array | None = None
        """Where an alarm ran into a stop or out of one, at the least height since."""
        self.unweighed_s = 0.0
        """For how much longer an alarm leaves the weight in doubt."""
        self.backed_away = False
        """The tool has just left that place far enough for its part to be weighed again."""

    def update(self, tool: Array, elapsed_s: float, alarmed: bool, restarted: bool) -> bool:
        """Follow the tool's position. Returns whether a standstill or a carry has just begun."""
        was_open, self.backed_away = self.open, False
        self.unweighed_s = max(self.unweighed_s - elapsed_s, 0.0)
        if not alarmed and (restarted or self.blocked_at is not None):
            # Anything may have been gripped during a gap, or at the stop that was passed over.
            self.anchor, self.open, self.blocked_at = tool, True, None
            return True
        distance = math.dist(tool, self.anchor)
        if self.open:
            self.open = distance < _LIFT_M and bool(tool[2] > self.anchor[2] - _DESCENT_M)
            self.still_s = 0.0
            self.unweighed_s = max(self.unweighed_s, _FADING_S if alarmed else _WEIGHING_S)
        elif distance > _STILL_M:
            self.anchor, self.still_s = tool, 0.0
            if self.blocked_at is not None:
                self._back_away(tool, self.blocked_at)
            elif alarmed and self.unweighed_s:
                self.blocked_at = tool.copy()
        else:
            self.still_s += elapsed_s
            if self.still_s >= _STILL_S:
                self.open, self.blocked_at = not alarmed, tool.copy() if alarmed else None
        return self.open != was_open

    def _back_away(self, tool: Array, blocked_at: Array) -> None:
        blocked_at[2] = min(blocked_at[2], tool[2])
        self.backed_away = math.dist(tool, blocked_at) > _BACKED_AWAY_M
        if self.backed_away:
            blocked_at += (tool - blocked_at) * (_AGAIN_M / _BACKED_AWAY_M)
