"""The checks on efforts that need their history. They run ten times a second, on a window."""

from collections.abc import Sequence

from .differentiator import unwrapped
from .frozen import FrozenEfforts
from .notices import Notices
from .reading import Unusable
from .unsigned import UnsignedEfforts

_WINDOW_S, _WINDOW_SAMPLES = 0.095, 3


class EffortHistory:
    """What it has learned of the sensors outlasts a gap."""

    def __init__(self, joints: tuple[str, ...], scales: list[float], notices: Notices) -> None:
        self._scales = scales
        self._frozen = FrozenEfforts(joints)
        self._signs = UnsignedEfforts(joints, notices)
        self.problem = ""
        """Which efforts wrap around, or ""."""
        self._rows: list[list[float]] = []
        self._span_s = 0.0
        self._start: list[float] = []

    def check(self, effort: list[float], position: list[float], dt: float, limit_s: float) -> None:
        """Refuse frozen or wrapping efforts."""
        self._rows.append(effort)
        self._span_s += dt
        if self._span_s >= _WINDOW_S and len(self._rows) >= _WINDOW_SAMPLES:
            columns: list[Sequence[float]] = list(zip(*self._rows, strict=True))
            ends = zip(self._start, position, self._scales, strict=False)
            travels = [unwrapped(end - start) / scale for start, end, scale in ends]
            travels = travels or [0.0] * len(effort)
            self._frozen.observe(columns, travels, self._span_s, limit_s)
            self.problem = self._signs.observe(columns, travels)
            self._rows, self._span_s, self._start = [], 0.0, position
        if self.problem:
            raise Unusable("unsigned", self.problem)
        self._frozen.check(effort)
