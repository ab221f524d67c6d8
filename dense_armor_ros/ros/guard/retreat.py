"""The way back out of a contact, and when to stop on it. No ROS, and time is an argument.

Distances are those of the joint that moves furthest, in the driver's unit.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from ...estimator.sample import Array

GONE = "the force has gone"

_SPACING = 0.002
"""Between the points of a path. It is well above an encoder's noise."""
_POINTS = 2000
_TURNS_BACK = -0.5
"""The cosine of a turn before which the path is no way back: it would lead forwards again."""
_EASE_S = 0.3
_STEP_S = 0.05
_CLEARANCE_S = 0.3
"""Goes on this long without a force, since friction hides the last of it."""
_STUCK_S = 3.0


@dataclass(frozen=True)
class Joints:
    """The estimator's `~/residual`. What it does not know is empty."""

    names: tuple[str, ...]
    position: Array
    residual: Array


@dataclass(frozen=True)
class Trajectory:
    names: tuple[str, ...]
    times: Array
    positions: Array
    velocities: Array | None = None
    """Without them, the controller goes straight from point to point."""


class Path:
    """Where the arm has come from."""

    def __init__(self) -> None:
        self._points: deque[Array] = deque(maxlen=_POINTS)

    def forget(self) -> None:
        self._points.clear()

    def add(self, position: Array, stopped: bool) -> None:
        """During a stop, a move back along the path shortens it: a rebound, or a retreat."""
        points, norm = self._points, np.linalg.norm
        if points and _distance(position, points[-1]) > math.pi:  # An angle has wrapped.
            points.clear()
        while stopped and points and self._is_behind(position):
            points.pop()
        if points and _distance(position, points[-1]) < _SPACING:
            return
        if len(points) > 1:
            last, step = points[-1] - points[-2], position - points[-1]
            if last @ step < _TURNS_BACK * norm(last) * norm(step):
                points = self._points = deque([points[-1]], maxlen=_POINTS)
        points.append(position)

    def way_back(self, joints: Joints, distance: float, speed: float) -> Trajectory | None:
        """From where the arm is, with a gentle start and end. `None` if there is no path."""
        here = joints.position
        behind = [one for one in reversed(self._points) if _distance(one, here) >= _SPACING]
        if not behind:
            return None
        points = np.array([here, *behind])
        along = np.r_[0.0, np.abs(np.diff(points, axis=0)).max(axis=1).cumsum()]
        length = min(distance, along[-1])
        steps = np.ones(math.ceil(length / (speed * _STEP_S)))
        shares = np.convolve(steps, np.ones(round(_EASE_S / _STEP_S))).cumsum()
        reached = length * shares / shares[-1]
        positions = np.column_stack([np.interp(reached, along, one) for one in points.T])
        velocities = np.gradient(positions, _STEP_S, axis=0)
        velocities[-1] = 0.0  # A controller rejects any other end.
        times = _STEP_S * np.arange(1.0, len(reached) + 1, dtype=np.float64)
        return Trajectory(joints.names, times, positions, velocities)

    def _is_behind(self, position: Array) -> bool:
        if len(self._points) < 2:
            return False
        last, before = self._points[-1], self._points[-2]
        return bool((position - last) @ (last - before) < 0.0)


class Retreat:
    """Each joint's residual may only shrink, to within its alarm level at the standstill.

    That level includes the friction that hides part of a force until the joint moves.
    """

    def __init__(self, trajectory: Trajectory, joints: Joints, level: Array, now: float) -> None:
        self.trajectory = trajectory
        self._level, self._start = level, joints.position
        self._above, self._below = np.maximum(joints.residual, 0), np.minimum(joints.residual, 0)
        self._latest = self._mark = joints.position
        self._moved_at = now
        self._free_since: float | None = None

    @property
    def distance(self) -> float:
        """How far the arm has come."""
        return _distance(self._latest, self._start)

    @property
    def is_free(self) -> bool:
        return self._free_since is not None

    def ending(self, joints: Joints, alarmed: bool, now: float) -> str:
        """Why the retreat ends here, or nothing."""
        residual, self._latest = joints.residual, joints.position
        beyond = np.maximum(residual - self._above, self._below - residual) - self._level
        if alarmed and self.is_free:
            return "a new force came"
        if beyond.max() > 0.0:
            return f"the force on {joints.names[beyond.argmax()]} grew"
        self._above = np.clip(residual, 0.0, self._above)
        self._below = np.clip(residual, self._below, 0.0)
        if self._free_since is None and not alarmed and (np.abs(residual) < self._level).all():
            self._free_since = now
        if self._free_since is not None and now - self._free_since >= _CLEARANCE_S:
            return GONE
        if _distance(joints.position, self._mark) >= _SPACING:
            self._mark, self._moved_at = joints.position, now
        if now - self._moved_at > _STUCK_S:
            return "the arm did not move; its program may be paused"
        return ""


def _distance(one: Array, other: Array) -> float:
    return float(np.abs(one - other).max())
