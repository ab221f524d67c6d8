"""A rail, lift or turntable that carries the arm, and whose own effort is not watched.

What its motion adds to the arm's efforts is taken out of them before anything is learned or judged.
"""

from collections.abc import Sequence
from math import exp, nan

import numpy as np

from ...intake.clock import moment
from ...intake.differentiator import LONGEST_HOLD_S, Tracker
from ...intake.values import MAX_MOTION
from ...sample import Array, JointSample
from .arm import Arm
from .description import Description
from .fit import RigidFit
from .tree import match_joints, reduce_to

# The error of what is taken out: so many deviations of the weights, and this share for its timing.
_DEVIATIONS, _MISTIMED = 2.5, 0.1
_FADES_S = 0.06
_MOST_LAYOUTS = 64
_UNDER_WAY = 0.02  # m/s or rad/s


class _Axis:
    def __init__(self, name: str, locked: float) -> None:
        self.name, self.state = name, [locked, 0.0, 0.0]
        """Position, velocity and acceleration."""
        self.silent_s = LONGEST_HOLD_S
        self._time, self._period_s = -np.inf, 0.0
        self._tracker, self._has_velocity = Tracker(locked), False

    def hear(self, time: float, position: float, velocity: float) -> None:
        dt = time - self._time
        if not (dt and abs(position) < MAX_MOTION):
            return
        self._has_velocity |= 0.0 < abs(velocity) < MAX_MOTION
        continues = 0.0 < dt < LONGEST_HOLD_S
        if continues:
            self._period_s += 0.05 * (dt - self._period_s) if self._period_s else dt
            self._tracker.step(position, dt)
        else:
            self._tracker = Tracker(position)
        if not (self._has_velocity and abs(velocity) < MAX_MOTION):
            velocity = self._tracker.velocity
        change = (velocity - self.state[1]) / max(dt, 0.5 * self._period_s) if continues else 0.0
        self.state, self._time, self.silent_s = [position, velocity, change], time, 0.0


class Carriage:
    """The unwatched joints between the root link and the arm. One that is never heard is locked."""

    def __init__(
        self, description: Description, arm: Arm, joints: Sequence[str], carriers: list[str]
    ) -> None:
        own = {index: name for name, index in match_joints(description, joints).items()}
        names = [own.get(index, name) for index, name in enumerate(joints)]
        self._arm, self._whole = arm, Arm(reduce_to(description, [*names, *carriers], "", ()))
        whole = {body.joint.name: (i, body) for i, body in enumerate(self._whole.tree.bodies)}
        self._bodies = np.array([whole[body.joint.name][0] for body in arm.tree.bodies])
        self._columns = (10 * self._bodies[:, None] + np.arange(10)).ravel()
        self._axes = [_Axis(name, whole[name][1].joint.locked) for name in carriers]
        self._locked = np.array([axis.state for axis in self._axes]).T
        self._layouts: dict[tuple[str, ...], list[tuple[_Axis, int]]] = {}
        self.doubt = np.zeros(len(joints))
        """How far off what has lately been taken out may be, in effort units."""

    @property
    def under_way(self) -> bool:
        return any(abs(axis.state[1]) > _UNDER_WAY for axis in self._axes)

    def hear(self, sample: JointSample) -> None:
        """Take any message, which may be malformed or another publisher's."""
        position, velocity = sample.position, sample.velocity
        try:
            time = moment(sample.time, sample.receipt_time)
            for axis, i in self._layout(tuple(sample.names)):
                if time is not None and position is not None:
                    speed = velocity[i] if velocity is not None and len(velocity) > i else nan
                    axis.hear(time, float(position[i]), float(speed))
        except (TypeError, ValueError, IndexError, AttributeError, OverflowError):
            return

    def effort(self, position: Array, velocity: Array, dt: float, fit: RigidFit) -> Array | float:
        """What it now adds to the arm's efforts, by this fit's weights."""
        for axis in self._axes:
            axis.silent_s += dt
            if axis.silent_s > LONGEST_HOLD_S:
                axis.state[1:] = 0.0, 0.0
        state = np.array([axis.state for axis in self._axes]).T
        self.doubt *= exp(-dt / _FADES_S)
        if self._arm.mounted_at != (at := state[0].tolist()):
            self._arm.mount(self._whole.frames(np.r_[0.0 * position, at])[self._bodies], at)
        if (state == self._locked).all():
            return 0.0
        arm = np.array([position, velocity, 0.0 * velocity])
        both = np.stack([np.c_[arm, state], np.c_[arm, self._locked]], axis=1)
        carried, locked = self._whole.regressors(*both)[: len(position)].swapaxes(0, 1)
        terms, bodies = (carried - locked)[:, self._columns], slice(len(self._columns))
        regressor, kg = fit.reference.regressor, fit.reference.held.item(0)
        effort = (terms * fit.weights[:, bodies]).sum(axis=1)
        effort += kg * (terms[:, regressor.tool] * fit.weights[:, regressor.part]).sum(axis=1)
        variance = (terms[:, None] @ fit.covariance[:, bodies, bodies] @ terms[:, :, None]).ravel()
        doubt = _DEVIATIONS * np.sqrt(np.abs(variance)) + _MISTIMED * np.abs(effort)
        # A tilt that lasts is learned like any other effort.
        np.maximum(self.doubt, doubt * state[1:].any(), out=self.doubt)
        return effort

    def _layout(self, names: tuple[str, ...]) -> list[tuple[_Axis, int]]:
        if names not in self._layouts:
            if len(self._layouts) >= _MOST_LAYOUTS:
                self._layouts.clear()
            self._layouts[names] = [
                (axis, min(found, key=lambda i: abs(len(names[i]) - len(axis.name))))
                for axis in self._axes
                if (found := [i for i, name in enumerate(names) if _alike(name, axis.name)])
            ]
        return self._layouts[names]


def carriers_of(description: Description, arm: Arm) -> list[str]:
    """The joints that could move the arm's first bodies."""
    links = {body.joint.child for body in arm.tree.bodies if body.parent < 0}
    found, watched = [], {body.joint.name for body in arm.tree.bodies}
    for joint in reversed(description.joints):
        if joint.child in links:
            links.add(joint.parent)
            found += [joint.name] * (not (joint.fixed or joint.mimic or joint.name in watched))
    return found


def _alike(name: str, other: str) -> bool:
    """Either side may have a prefix."""
    return bool(name) and (name.endswith(other) or other.endswith(name))
