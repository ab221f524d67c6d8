"""The one test of whether a residual is a touch: what the best of its other causes leaves."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..model.bank import PayloadBank
from ..sample import Array
from ..signals.motion import MotionState
from ..signals.residual import LOW
from ..signals.score import ALERT_SCORE, Bands, Score
from .braking import braking_effort
from .false_alarms import SPREAD, FalseAlarms
from .grips import Grips


class Cause(NamedTuple):
    """It may account for any share of one of its efforts."""

    efforts: Array
    """Shape (count, 3, joints), or (count, 1, joints) for efforts that any band may show."""
    spread: float = 0.0
    """The share by which it may be off."""


def unexplained(bands: Bands, score: Score, causes: Iterable[Cause]) -> Score:
    """The causes compete, and never add up. So two of them hide no more than the better one."""
    for cause in causes:
        left = bands.without(*cause)[0].score()
        best = left if left.low < score.low else score
        score = Score(best.z, *map(min, left[1:], score[1:]))
    return score


class Causes:
    """Knows which causes are possible at a sample."""

    def __init__(self, joints: int) -> None:
        self.grips = Grips(joints)
        self.false_alarms = FalseAlarms(joints)

    def possible(
        self, bands: Bands, score: Score, motion: MotionState, bank: PayloadBank, unnamed: bool
    ) -> Iterator[Cause]:
        if weights := self.grips.efforts(motion, bank, unnamed):
            yield Cause(np.array(weights)[:, None])
        if len(remembered := self.false_alarms.near(motion)):
            yield Cause(remembered, SPREAD)
        if score.rise > ALERT_SCORE and not motion.standing:
            step = braking_effort(motion, bank.model.dynamics, bands.scale[LOW])
            if step is not None:
                yield Cause(step[None])
