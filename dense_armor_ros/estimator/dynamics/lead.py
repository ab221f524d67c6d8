"""Tells a step in the robot's own acceleration from a light hit."""

import numpy as np

from ..sample import Array
from ..signals.residual import FULL
from ..signals.score import Bands

HARDEST_SCORE = 17.0
"""A residual that is harder than this does not wait."""
VERDICT_S = 0.009
"""A motor's effort may step this long before the velocity shows why."""
FADED_S = 0.04

_FOLLOWED_SHARE = 0.5


class EffortLead:
    """The robot goes on to accelerate the way that its effort has stepped. A hit moves it the
    other way, and its rebound only makes up for that."""

    def __init__(self, joints: int) -> None:
        self.since_s = FADED_S
        self.step = np.zeros(joints)
        """The residual as it began."""
        self.inertial = np.zeros((2, joints))
        """The inertial effort just before that, and then."""

    @property
    def active(self) -> bool:
        """Whether the residual is the robot's own step, or while `pending` may be."""
        return self.since_s < FADED_S

    @property
    def pending(self) -> bool:
        return self.since_s < VERDICT_S

    def begin(self, bands: Bands, before: Array, inertial: Array, dt: float) -> None:
        """Start to wait, unless this sample is so long that it already gives the verdict."""
        values, dead_band = bands.values[FULL], bands.dead_band[FULL]
        self.step[:] = values - np.clip(values, -dead_band, dead_band)
        self.inertial[:] = before, inertial
        if dt < 2.0 * VERDICT_S or self._followed(inertial, bands.scale[FULL], 0.0):
            self.since_s = 0.0

    def taken_from(self, bands: Bands) -> Bands:
        return bands.without(self.step[None, None])[0]

    def update(self, dt: float, inertial: Array, scale: Array, score: float) -> None:
        """Take each sample while `active`."""
        waited, self.since_s = self.pending, self.since_s + dt
        due = waited and not self.pending
        if score > HARDEST_SCORE or (due and not self._followed(inertial, scale, _FOLLOWED_SHARE)):
            self.since_s = FADED_S

    def _followed(self, inertial: Array, scale: Array, share: float) -> bool:
        """Whether the arm's acceleration accounts for more than this share of the step."""
        before, then = self.inertial
        step, change = self.step / scale, (0.5 * (then + inertial) - before) / scale
        return bool(step @ change > share * (step @ step))
