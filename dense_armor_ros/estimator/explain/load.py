"""The load that was last seen, which static friction may hide once the joints stand."""

from collections.abc import Iterator
from itertools import compress
from math import hypot
from typing import Any

import numpy as np

from ..errors import InputError
from ..sample import Array
from ..signals.motion import (
    CLEAR_TRAVEL_RAD,
    LOW_PASS_S,
    POSITION,
    SPEED,
    STANDING_RAD_S,
    VELOCITY,
    MotionState,
    distance,
)
from ..signals.residual import Residual
from ..signals.score import ALERT_SCORE, CLEAR_SCORE
from .evidence import carrying
from .stall import Stall

# An arm rings for this long as it stops, and its gears take over what they can.
_SETTLING_S = 0.3
# On a standing arm, a load counts as lasting once it is older than the closing of the brakes.
_LASTING_S = 1.5
# The force has gone once this much of it is missing, in noise units and as a share. Joints that
# slide show that in this time.
_MISSING_Z, _MISSING_SHARE, _MISSING_S = 3.0, 0.35, 0.05
# Or once a standing arm's efforts have fallen by this share of it, faster than a gear takes over.
_RELEASED_SHARE, _TAKEOVER_S = 0.7, 2.0
_FILTER_LAG_S = 2 * LOW_PASS_S
# A joint carries a load with this share of its largest part, in noise units.
_CARRYING_SHARE = 0.3


Carried = dict[str, Any]
"""`driven`, and under `joints` each joint's load, noise scale and position."""


def check_carried(carried: Any) -> None:
    """Raise `InputError` unless it is `Carried`."""
    try:
        rows = np.array(list(carried["joints"].values()), float)
        sound = rows.shape[1:] == (3,) and np.isfinite(rows).all() and (rows[:, 1] > 0.0).all()
        sound = sound and isinstance(carried["driven"], bool)
    except (AttributeError, KeyError, TypeError, ValueError):
        sound = False
    if not sound:
        raise InputError("it does not give each joint's load, noise scale and position")


class LoadMemory:
    """A stuck joint's load lies anywhere within its friction of the residual. So the remembered
    load changes only as far as those bounds force it to, like the play in a gear."""

    def __init__(self, joints: int) -> None:
        self.load = np.zeros(joints)
        """In effort units. It is kept up while one is seen, and counts once `remembers`."""
        self.unit = np.ones(joints)
        """The narrowest noise scale in which it was seen. A jolt widens that, and not the load."""
        self.score = 0.0
        """Of what is seen or what may be hidden, whichever is more."""
        self.remembers = False
        self.driven = False
        """Whether the arm met the load by moving against it."""
        self.backing = False
        """Whether it last moved the way that the load pushes it."""
        self.vanishing = False
        """Whether it last fell so fast that it had gone by the time that the filter showed it."""
        self.position = np.zeros(joints)
        """Where it was last seen."""
        self.held = np.zeros(joints)
        """The residual with which the standing arm holds the load."""
        self.seen_s = self.settled_s = self.gone_s = 0.0

    def update(
        self, residual: Residual, stall: Stall, friction: Array, usual: Array, motion: MotionState
    ) -> None:
        """Take a sample that can be judged, with each joint's dry friction and usual noise."""
        if not motion.fresh:
            self.score = max(self.score, residual.whole_score)
            return
        if motion.restarted:
            self.pass_over(motion)
        visible, dt = residual.low_score > ALERT_SCORE, motion.step_s
        if self.vanishing and not visible:
            self.forget()
        self.vanishing = False
        self.seen_s, self.score = self.seen_s + dt if visible else 0.0, residual.whole_score
        if not (visible or self.remembers or stall.latest > ALERT_SCORE):
            return
        possible = _within_band(self.load * self.remembers, residual)
        self.unit = np.minimum(self.unit if self.remembers else np.inf, residual.scale)
        slides = self._slides(possible if visible else self.load, motion)
        self.settled_s = 0.0 if slides or not self.remembers else self.settled_s + dt
        settles = _SETTLING_S <= self.settled_s < _SETTLING_S + dt
        if visible and (slides or settles or not self.remembers):
            possible = self._see(residual, friction, slides, motion)
        if stall.latest > max(self.remembers * _size(self.load / self.unit), ALERT_SCORE):
            possible = self._stalled(stall, usual, motion)
        if not self.remembers:
            return
        self.score = max(self.score, _size(possible / self.unit))
        # An arm that backs out and stops short has a smaller load than was last seen.
        if self.backing and not (slides or visible):
            self.load[:] = possible
        gone = self._has_gone(possible, residual.low_band, usual, motion)
        # While another cause acts, the residual says nothing of the load.
        self.gone_s = self.gone_s + dt if gone and residual.whole_score <= ALERT_SCORE else 0.0
        if self.gone_s > (_MISSING_S if slides else _SETTLING_S):
            self.forget()

    def pass_over(self, motion: MotionState) -> None:
        """Take a sample that tells nothing of the load. Only backing away ends it then."""
        self.seen_s = self.settled_s = self.gone_s = 0.0
        self.vanishing = False
        if not self.remembers or distance(motion.raw[POSITION], self.position) > CLEAR_TRAVEL_RAD:
            self.forget()

    def keep(self) -> None:
        """Remember a load that is seen, however new, since the model is about to change."""
        self.remembers |= self.seen_s > 0.0

    def forget(self) -> None:
        self.score = self.gone_s = self.seen_s = 0.0
        self.remembers = self.driven = self.backing = self.vanishing = False

    @property
    def known(self) -> bool:
        """Whether a load is seen or remembered."""
        return self.remembers or self.seen_s > 0.0

    def carried(self, joints: tuple[str, ...]) -> Carried | None:
        """The load as plain data, for `take_over` in another model or process."""
        if not self.known:
            return None
        rows = np.column_stack([self.load, self.unit, self.position]).tolist()
        return {"driven": self.driven, "joints": dict(zip(joints, rows, strict=True))}

    def take_over(self, carried: Carried, joints: tuple[str, ...]) -> None:
        """Of a checked load, only the joints that both have count."""
        rows = [carried["joints"].get(joint, (0.0, 1.0, 0.0)) for joint in joints]
        self.forget()
        self.load, self.unit, self.position = np.array(rows, float).T.copy()
        self.settled_s = 0.0
        self.driven, self.remembers = carried["driven"], bool(self.load.any())
        self.score = self.remembers * max(_size(self.load / self.unit), CLEAR_SCORE)

    def _see(self, residual: Residual, friction: Array, slides: bool, motion: MotionState) -> Array:
        """Take the load from a residual that shows it."""
        load, left = self.load * self.remembers, 1.0
        # A near miss that is still remembered says nothing of how a later load arrived.
        faint = _size(load / self.unit) < CLEAR_SCORE
        if slides and self.remembers:
            # One force loads all joints, so those that slide tell what the stuck ones have lost.
            weighted = load / (self.unit**2 + residual.dead_band**2)
            left = weighted.dot(residual.low_band) / (weighted.dot(load) + 1e-300)
            # Another cause, such as the robot's braking at this very alarm, may mask the load.
            if left < 1.0 and residual.low_score < residual.whole_score:
                return _within_band(load, residual)
            load *= min(max(left, 0.0), 1.0)
        self.vanishing = bool(left < _FILTER_LAG_S / (_FILTER_LAG_S + motion.step_s))
        self.load[:], self.position[:] = _within_band(load, residual), motion.raw[POSITION]
        if slides:
            self.backing = bool(self.load @ (np.sign(friction) * motion.filtered[VELOCITY]) < 0.0)
        if not self.remembers or (slides and faint):
            self.driven = slides and not self.backing
        self.remembers |= slides or self.seen_s > _LASTING_S
        return self.load

    def _stalled(self, stall: Stall, usual: Array, motion: MotionState) -> Array:
        """Take the load from a stall, whose excess is only the least that it can be."""
        smaller = self.load * stall.load * self.remembers < stall.load**2
        self.load[:] = np.where(smaller, stall.load, self.load * self.remembers)
        self.position[:] = motion.raw[POSITION]
        self.unit = usual * (_size(self.load / usual) / stall.latest)
        self.driven = self.remembers = True
        return self.load

    def _has_gone(self, possible: Array, low: Array, usual: Array, motion: MotionState) -> bool:
        """A clamp's force changes only with the pose, so one that falls at rest is being let go."""
        if self.settled_s < _SETTLING_S + motion.step_s:
            self.held[:] = low
        elif self._released(low, usual, motion.step_s):
            return True
        least = max(_MISSING_Z, _MISSING_SHARE * _size(self.load / self.unit))
        missing = _size(np.maximum(np.sign(self.load) * (self.load - possible), 0.0) / self.unit)
        return missing > least or self.score < ALERT_SCORE or self._has_left(motion)

    def _slides(self, load: Array, motion: MotionState) -> bool:
        """Whether any joint that carries this load does."""
        return max(self._of_carriers(motion.filtered[SPEED].tolist(), load)) > STANDING_RAD_S

    def _has_left(self, motion: MotionState) -> bool:
        """Whether a joint that carries the load has travelled, or most of the arm."""
        travelled = (np.abs(motion.raw[POSITION] - self.position) > CLEAR_TRAVEL_RAD).tolist()
        return 2 * sum(travelled) >= len(travelled) or any(self._of_carriers(travelled, self.load))

    def _of_carriers(self, values: list[float], load: Array) -> Iterator[float]:
        return compress(values, carrying(load / self.unit, _CARRYING_SHARE))

    def _released(self, residual: Array, usual: Array, dt: float) -> bool:
        """A stall's load may be only a few noise units, by which any standing effort wanders."""
        size = _size(self.load / usual)
        fall = float(self.load / usual**2 @ (self.held - residual))
        if fall > 0.0:
            self.held += (residual - self.held) * (dt / _TAKEOVER_S)
        return fall > _RELEASED_SHARE * size * max(size, CLEAR_SCORE)


def _within_band(load: Array, residual: Residual) -> Array:
    low, band = residual.low_band, residual.dead_band
    return np.minimum(np.maximum(load, low - band), low + band)


def _size(z: Array) -> float:
    return hypot(*z.tolist())
