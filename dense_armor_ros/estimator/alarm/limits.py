"""Ceilings on the effort itself, which need no model."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..intake.values import MAX_EFFORT
from ..sample import JointSample, Values


def check_limits(limits: Sequence[float], joints: Sequence[str]) -> None:
    """Raise `InputError` unless it is clear which joint each limit is for."""
    if joints and len(limits) not in (0, 1, len(joints)):
        raise InputError(
            f"contact.effort_limits has {len(limits)} values for the {len(joints)} joints "
            f"{', '.join(joints)}; give one for each, or one for all"
        )


class EffortLimits:
    """`contact.effort_limits` for these joints. `problem` says why they do not fit, or is ""."""

    def __init__(self, parameters: Mapping[str, Any], joints: tuple[str, ...]) -> None:
        limits = parameters["contact.effort_limits"]
        self.problem = ""
        try:
            check_limits(limits, joints)
        except InputError as error:
            self.problem, limits = str(error), ()
        each = limits * len(joints) if len(limits) == 1 else limits
        by_name = dict(zip(parameters["joints"] or joints, each, strict=False))
        self._joints = joints
        self._limits = [(i, by_name[name]) for i, name in enumerate(joints) if by_name.get(name)]

    def exceeded_by(self, effort: Values) -> tuple[str, ...]:
        """The joints whose effort, given in their order, is past its limit and not garbage."""
        if not (self._limits and len(effort)):
            return ()
        past = [
            self._joints[i] for i, limit in self._limits if limit < abs(effort[i]) <= MAX_EFFORT
        ]
        return tuple(past)

    def efforts_in(self, sample: JointSample) -> list[float]:
        """The efforts of a sample that the intake refused, as far as they can be read."""
        try:
            by_name = dict(zip(sample.names, sample.effort, strict=True))
            return [float(by_name.get(joint, 0.0)) for joint in self._joints]
        except (TypeError, ValueError, OverflowError):
            return []
