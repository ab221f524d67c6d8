"""Holds `collision` until somebody clears it."""

from dataclasses import dataclass

from ..labels import COLLISION


@dataclass(slots=True, eq=False)
class Latch:
    """It belongs to the running process, so it outlives a reset and is never saved."""

    released: bool
    """Whether it has been cleared once since the start, or is not in use."""
    latched: bool = False

    def apply(self, verdict: str, enabled: bool) -> str:
        """The label to publish."""
        if enabled and verdict == COLLISION:
            self.latched = True
        return COLLISION if self.latched else verdict

    def clear(self) -> None:
        self.latched, self.released = False, True
