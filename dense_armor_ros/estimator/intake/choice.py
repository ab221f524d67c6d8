"""Which joints to watch when nobody has said: those of the arm that have a measured effort."""

import re
from dataclasses import dataclass, field
from math import isnan

from ..errors import InputError
from .values import Columns, check_names, check_range, check_some_effort

MAX_JOINTS = 256

_SURVEY_S = 2.0
_WHOLE_ARM = 6
_CLEAR_TRAVEL = 0.1
_GRIPPER = re.compile("finger|grip|knuckle|mimic|jaw|claw|thumb|robotiq", re.IGNORECASE)


def is_gripper(name: str) -> bool:
    """Whether a joint's name says that it is no part of the arm."""
    return bool(_GRIPPER.search(name))


def check_joint_count(count: int) -> None:
    """Raise `InputError` beyond the limit."""
    if count > MAX_JOINTS:
        raise InputError(
            f"{count} joints exceed the limit of {MAX_JOINTS}; "
            "name the ones to watch in the joints parameter"
        )


@dataclass(slots=True)
class _Joint:
    gripper: bool
    first_effort: float
    first_position: float | None = None
    measured: int = 0
    varies: bool = False


@dataclass(slots=True)
class _Publisher:
    """The messages that name one set of joints."""

    joints: dict[str, _Joint] = field(default_factory=dict)
    messages: int = 0
    elapsed_s: float = 0.0
    time: float | None = None
    travelled: bool = False
    silent_s: dict[frozenset[str], float] = field(default_factory=dict)

    def observe(self, names: tuple[str, ...], columns: Columns, time: float | None) -> float:
        """Returns the seconds since its last message, within bounds."""
        effort, position, _ = columns
        self.messages += 1
        step_s = 0.0
        if time is not None and self.time is not None:
            step_s = min(max(time - self.time, 0.0), _SURVEY_S / 4)
        self.elapsed_s += step_s
        self.time = time
        for i, name in enumerate(names):
            if isnan(effort[i]):
                continue
            joint = self.joints.get(name)
            if joint is None:
                joint = _Joint(is_gripper(name), effort[i])
                self.joints[name] = joint
                self.joints = {known: self.joints[known] for known in names if known in self.joints}
            joint.measured += 1
            joint.varies |= effort[i] != joint.first_effort
            if position and not joint.gripper:
                if joint.first_position is None or isnan(joint.first_position):
                    joint.first_position = position[i]
                self.travelled |= abs(position[i] - joint.first_position) > _CLEAR_TRAVEL
        return step_s

    @property
    def arm_joints(self) -> int:
        return sum(not joint.gripper for joint in self.joints.values())

    def worth_watching(self, final: bool) -> list[str]:
        """A constant effort alone proves nothing: a quantised sensor at rest gives one too."""

        def keep(joint: _Joint) -> bool:
            if not final:
                return joint.varies or not joint.gripper or joint.first_effort != 0.0
            unmeasured = not joint.varies and (joint.gripper or self.travelled)
            return 2 * joint.measured > self.messages and not unmeasured

        return [name for name, joint in self.joints.items() if keep(joint)] or list(self.joints)


class Survey:
    """Watches the first seconds of a stream, and has a best choice of joints at all times."""

    def __init__(self) -> None:
        self.joints: tuple[str, ...] = ()
        self.settled = False
        self._publishers: dict[frozenset[str], _Publisher] = {}

    @property
    def found_arm(self) -> bool:
        """Whether anything but a gripper has given efforts."""
        return any(publisher.arm_joints for publisher in self._publishers.values())

    def observe(self, names: tuple[str, ...], columns: Columns, time: float | None) -> None:
        """Revise the choice. Raises `Unusable` for a message that says nothing about it."""
        check_joint_count(len(names))
        check_names(names)
        check_range(names, columns)
        check_some_effort(columns[0])
        key = frozenset(names)
        if key not in self._publishers and len(self._publishers) >= MAX_JOINTS:
            return
        speaker = self._publishers.setdefault(key, _Publisher())
        step_s = speaker.observe(names, columns, time)
        speaker.silent_s.clear()
        for other_key, other in list(self._publishers.items()):
            # One that fell silent would hold up every sample. Publishers' clocks may differ, so
            # each silence is timed by one speaker's steps.
            if other is not speaker and speaker.arm_joints:
                other.silent_s[key] = other.silent_s.get(key, 0.0) + step_s
                if other.silent_s[key] > _SURVEY_S / 2:
                    del self._publishers[other_key]

        publishers = list(self._publishers.values())
        final = all(p.elapsed_s >= _SURVEY_S and p.arm_joints for p in _arm(publishers))
        chosen = [name for p in _arm(publishers) for name in p.worth_watching(final)]
        if set(chosen) != set(self.joints):
            check_joint_count(len(set(chosen)))
            self.joints = tuple(dict.fromkeys(chosen))
        self.settled = final


def _arm(publishers: list[_Publisher]) -> list[_Publisher]:
    """The largest publisher if it is a whole arm, else all that may be parts of one."""
    largest = max(publishers, key=lambda p: (p.arm_joints, len(p.joints)))
    if largest.arm_joints == 0 or largest.arm_joints >= _WHOLE_ARM:
        return [largest]
    return [p for p in publishers if p.arm_joints]
