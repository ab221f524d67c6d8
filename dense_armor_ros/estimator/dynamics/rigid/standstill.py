"""When the weight at the tool may change."""

import math

import numpy as np

from ...sample import Array

# The tool stands once it has stayed this near one point for this long.
_STILL_M, _STILL_S = 0.001, 0.1
# A part's weight arrives as it leaves the table. Nothing of the kind happens on the way down.
_LIFT_M, _DESCENT_M = 0.01, 0.002
_BACKED_AWAY_M = 0.1
# A touch that fades passes for a weight, and so ends its alarm before it is over.
_FADING_S = 1.0


class Standstill:
    """`open` from a stop until the tool has left it, but not at a stop that an alarm ran into.

    A touch keeps a part from being weighed, and the wrong weight would then keep the alarm on. So
    what was gripped under an alarm may be weighed later, while the tool is not on its way down.
    """

    def __init__(self) -> None:
        self.open = True
        self.anchor = np.full(3, 1e9)
        """Where the tool stands, or last was."""
        self.still_s = 0.0
        self.blocked_at: Array | None = None
        """The lowest place of an alarm that ran into a stop, or out of one."""
        self.fading_s = 0.0
        """For how much longer an alarm may be due to a touch at the last standstill."""

    def update(self, tool: Array, elapsed_s: float, alarmed: bool, restarted: bool) -> bool:
        """Follow the tool's position. Returns whether a standstill or a carry has just begun."""
        was_open = self.open
        self.fading_s = _FADING_S if alarmed and was_open else max(self.fading_s - elapsed_s, 0.0)
        if not alarmed and (restarted or self.blocked_at is not None):
            # Anything may have been gripped during a gap, or at the stop that was passed over.
            self.anchor, self.open, self.blocked_at = tool, True, None
            return True
        if self.open:
            if alarmed:
                self.anchor = np.array([*tool[:2], max(tool[2], self.anchor[2])])
            self.open = math.dist(tool, self.anchor) < _LIFT_M and not _below(tool, self.anchor)
            self.still_s = 0.0
        elif self.blocked_at is not None:
            if _below(tool, self.blocked_at):
                self.blocked_at = tool
            elif math.dist(tool, self.blocked_at) > _BACKED_AWAY_M:
                self.anchor, self.open, self.blocked_at = tool, True, None
        elif alarmed and self.fading_s:
            self.blocked_at = tool
        elif math.dist(tool, self.anchor) > _STILL_M:
            self.anchor, self.still_s = tool, 0.0
        else:
            self.still_s += elapsed_s
            if self.still_s >= _STILL_S:
                self.open, self.blocked_at = not alarmed, tool if alarmed else None
        return self.open != was_open


def _below(point: Array, other: Array) -> bool:
    return bool(point[2] <= other[2] - _DESCENT_M)
