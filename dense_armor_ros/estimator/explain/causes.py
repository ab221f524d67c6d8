"""The one test of whether a residual is a touch: what the best of its other causes leaves."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..model.bank import PayloadBank
from ..model.free_effort import FreeEffort
from ..sample import Array
from ..signals.motion import MotionState
from ..signals.residual import LOW
from ..signals.score import ALERT_SCORE, Bands, Score
from .braking import braking_effort, halting_slack
from .false_alarms import SPREAD, FalseAlarms
from .grips import Grips


class Cause(NamedTuple):
    """It may account for any share of one of its efforts."""

    efforts: Array
    """Shape (count, 3, joints), or (count, 1, joints) for efforts that any band may show."""
    spread: float = 0.0
    """The share by which it may be off."""
    slack: Array | float = 0.0
    """And any effort up to this besides, for each band and joint."""


def unexplained(bands: Bands, score: Score, causes: Iterable[Cause]) -> tuple[Array, Score]:
    """What is left of the low band, and the scores. The causes compete and never add up, so two of
    them hide no more than the better one."""
    low_band = bands.values[LOW]
    for efforts, spread, slack in causes:
        left = Bands(bands.values, bands.dead_band + slack, bands.scale)
        left = left.without(efforts, spread)[0] if len(efforts) else left
        scores, z = left.score(), score.z
        if len(efforts) and scores.low <= score.low:
            low_band = left.values[LOW]
        score = Score(scores.z if scores.low < score.low else z, *map(min, scores[1:], score[1:]))
    return low_band, score


class Causes:
    """Knows which causes are possible at a sample."""

    def __init__(self, joints: int) -> None:
        self.grips = Grips(joints)
        self.false_alarms = FalseAlarms(joints)

    def steady(self, motion: MotionState) -> list[Array]:
        """The lasting efforts that a grip or a known false alarm may now explain."""
        remembered = self.false_alarms.near(motion)
        efforts = list((1.0 + SPREAD) * remembered[:, LOW]) if len(remembered) else []
        return [*efforts, self.grips.handover] if self.grips.handover_s else efforts

    def possible(
        self, score: Score, motion: MotionState, free: FreeEffort, bank: PayloadBank, unnamed: bool
    ) -> Iterator[Cause]:
        if weights := self.grips.efforts(motion, bank, unnamed):
            yield Cause(np.array(weights)[:, None])
        if len(remembered := self.false_alarms.near(motion)):
            yield Cause(remembered, SPREAD)
        if score.alert and (slack := halting_slack(motion, free)) is not None:
            yield Cause(np.zeros(0), slack=slack)
        if score.rise > ALERT_SCORE and not motion.standing:
            step = braking_effort(motion, bank.model.dynamics, free.scale[LOW])
            if step is not None:
                yield Cause(step[None])
