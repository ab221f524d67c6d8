"""Whether a robot that was told to stop has done so. No ROS, and time is an argument."""

import math

import numpy as np

from ...estimator.sample import Array

SETTLES_S = 0.2
"""Motion and standstill each count once they outweigh the other by this long, so noise does not."""


class StopCheck:
    """Watches one halt. `moving` is what was last heard of the arm, and `None` if nothing was."""

    def __init__(self, now: float, moving: bool | None) -> None:
        self.moves = moving is not False
        self.strikes = 0
        """How often the requests to stop were found to have failed."""
        self.took_s: float | None = None
        """From the stop to the first standstill, if the arm was moving."""
        self._began = self._now = now
        self._moved_at = now if moving else None
        self._struck_at = -math.inf
        # One still sample at the stop is no standstill: a streamed arm moves in jerks.
        self._moving_s, self._stood = SETTLES_S, False
        self._stood_at: Array | None = None
        self._crept = False

    def see(self, position: Array, reach: float) -> None:
        """An arm that is too slow to count as moving still may not get further than `reach`."""
        if self.moves or self._stood_at is None or len(position) != len(self._stood_at):
            self._stood_at = position
        # An angle that wraps has not moved.
        elif reach < np.abs((position - self._stood_at + math.pi) % math.tau - math.pi).max():
            self._stood_at, self._crept = position, True

    def strike(self, now: float, moving: bool | None, timeout_s: float) -> bool:
        """Whether the stop has failed once more: late, or by the arm starting again."""
        elapsed_s, self._now = now - self._now, now
        if moving is None:
            self._began = now
            return False
        self._moving_s += elapsed_s if moving else -elapsed_s
        self._moving_s = min(max(self._moving_s, 0.0), SETTLES_S)
        if moving:
            self._moved_at = now
            self.moves |= self._moving_s == SETTLES_S
        elif self._moving_s == 0.0:
            if not self._stood and self._moved_at is not None:
                self.took_s = self._moved_at - self._began
            self.moves, self._stood = False, True
        failed = moving and self.moves and (self._stood or now - self._began > timeout_s)
        if not (failed or self._crept) or now - self._struck_at < timeout_s / 2:
            return False
        self.strikes, self._struck_at, self._crept = self.strikes + 1, now, False
        return True
