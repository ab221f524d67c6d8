"""When the weight at the tool may change."""

import math

import numpy as np

from ...sample import Array

# The tool stands once it has stayed this near one point for this long.
_STILL_M, _STILL_S = 0.001, 0.1
# A part's weight arrives as it leaves the table. Nothing of the kind happens on the way down.
_LIFT_M, _DESCENT_M = 0.01, 0.002
_BACKED_AWAY_M = 0.1


class Standstill:
    """`open` from a stop until the tool has left it, but not at a stop that an alarm ran into."""

    def __init__(self) -> None:
        self.open = True
        self.anchor = np.full(3, 1e9)
        """Where the tool stands, or last was."""
        self.still_s = 0.0
        self.blocked_at: Array | None = None
        """Where an alarm came to a stop, until it ends or the tool has backed away."""
        self.released = False
        """The alarm that is on has been driven away from, so it is a wrong weight and no clamp."""

    def update(self, tool: Array, elapsed_s: float, alarmed: bool, restarted: bool) -> bool:
        """Follow the tool's position. Returns whether a standstill or a carry has just begun."""
        point, was_open = tool.copy(), self.open
        if self.blocked_at is not None:
            away = math.dist(point, self.blocked_at) > _BACKED_AWAY_M
            if not alarmed or (away and point[2] > self.blocked_at[2] - _DESCENT_M):
                self.blocked_at, self.released = None, alarmed
        self.released = self.released and alarmed
        alarmed = alarmed and not self.released
        distance = math.dist(point, self.anchor)
        if restarted and not alarmed:
            # Anything may have been gripped during a gap.
            self.anchor, self.open = point, True
            return True
        if self.open:
            self.open = distance < _LIFT_M and point[2] > self.anchor[2] - _DESCENT_M
            self.still_s, self.released = 0.0, False
        elif distance > _STILL_M:
            self.anchor, self.still_s = point, 0.0
        else:
            self.still_s += elapsed_s
            if self.still_s >= _STILL_S and self.blocked_at is None:
                self.open, self.blocked_at = not alarmed, point if alarmed else None
        return self.open != was_open
