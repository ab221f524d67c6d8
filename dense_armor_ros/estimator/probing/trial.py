"""A short stretch of a recording, replayed through the detector with one push after another."""

import copy
from dataclasses import replace
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from ..intake.reading import Reading
from ..pipeline import Pipeline
from ..sample import Array, JointSample
from .pushes import MOST_N, Moments

RISE_S, PUSH_S = 0.1, 0.3
"""A push reaches its force in the first time, and must have alarmed by the second."""

_WITHIN = 1.06
_FAINTEST_N = 0.1


class Step(NamedTuple):
    sample: JointSample
    reading: Reading
    payload: str | None


def fork(pipeline: Pipeline) -> Pipeline:
    """A copy to judge with. It shares what only learning changes, and so must not learn."""
    arm = pipeline.arm
    assert arm is not None
    models = [one for model in arm.bank.models.values() for one in (model, *model.former)]
    shared = [pipeline.parameters, pipeline.teaching, pipeline.limits, arm.learning]
    shared += [arm.novelty.gas, arm.novelty.buffer, *models, *(one.dynamics for one in models)]
    return copy.deepcopy(pipeline, {id(one): one for one in shared})


class Trial:
    def __init__(self, start: Pipeline, steps: list[Step], moments: Moments) -> None:
        """`start` is a `fork` from before the first step."""
        self._start, self._steps, self._moments = start, steps, moments
        self._ages_s = np.cumsum([step.reading.dt for step in steps])
        self._shape = np.sin(np.pi / 2 * np.minimum(self._ages_s / RISE_S, 1.0))[:, None] ** 2

    def delay_s(self, target: int, force: Array) -> float:
        """From the start of this push to its alarm, or infinity."""
        pipeline, moments = fork(self._start), self._moments
        added = moments.added(self._shape * (moments.per_newton[:, target] @ force))
        for (sample, reading, payload), extra, age_s in zip(
            self._steps, added, self._ages_s.tolist(), strict=True
        ):
            if pipeline.urdf.carriage:
                pipeline.urdf.carriage.hear(sample)
            if pipeline.would_alarm(replace(reading, effort=reading.effort + extra), payload):
                return age_s
        return inf

    def least_force(
        self, target: int, direction: Array, guess: float, missed: float = 0.0
    ) -> tuple[float, float]:
        """The least force that was seen to alarm, and its delay. `missed` is known not to."""
        felt, delay_s, newtons, stride = inf, inf, min(guess, MOST_N), _WITHIN
        while felt > max(_WITHIN * missed * 1.001, _FAINTEST_N) and missed < MOST_N:
            if (took_s := self.delay_s(target, newtons * direction)) < inf:
                felt, delay_s = newtons, took_s
            else:
                missed = newtons
            if missed and felt < inf:
                newtons = sqrt(missed * felt)
            else:
                newtons = min(missed * stride, MOST_N) if missed else felt / stride
            stride *= stride
        return felt, delay_s
