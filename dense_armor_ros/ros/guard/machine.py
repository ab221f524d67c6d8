"""When the robot may move, and how fast. There is no ROS here, and time is an argument."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...estimator.labels import COLLISION, CONTACT, NO_DATA, WARMING_UP
from ...estimator.sample import Array
from ..conditions import EFFORT_LIMIT, HARMLESS, LATCHED, PAST_COLLISION, SLOW
from .retreat import GONE, Joints, Path, Retreat
from .standstill import StopCheck

RUNNING, SLOWED, STOPPED = "running", "slowed", "stopped"
OVERRIDDEN, RETREATING = "overridden", "retreating"

# The guard's own causes of a stop, beside the estimator's conditions.
STARTED = "guard_started"
ENDED = "guard_ended"
SILENT = "estimator_silent"
SECOND_ESTIMATOR = "second_estimator"
TOO_FAST = "too_fast"
NOT_ALLOWED = "warm_up_not_allowed"
DID_NOT_STOP = "did_not_stop"
UNCONFIRMED = "stop_unconfirmed"
RETREAT = "retreat"

CLEAR_FOR_S = 1.0
"""Time without a cause before an automatic resume."""
OVERRIDE_LAPSES_S = 0.5
NEW_PRESS_AFTER_S = 1.5
"""Longer, so that each message of `ros2 topic pub`, at its usual 1 Hz, is no new press."""
RAMP_DOWN_S = 0.4
"""From 1 to 0, when only slowing. A step in speed jolts the arm, which can look like a hit."""
SLOWING_DOWN_S = 0.5
"""How long a robot that should be slow may be fast, since it takes time to slow down."""
RUNAWAY = 3.0
"""Times `retreat_speed`. Something else commands an arm that is this fast in a retreat."""

_FORCES = frozenset({CONTACT, COLLISION, EFFORT_LIMIT})
_BESIDE_A_RETREAT = _FORCES | {LATCHED, NOT_ALLOWED}
_NEVER_OVERRIDDEN = frozenset({EFFORT_LIMIT, TOO_FAST, ENDED})
# Backing out of a clamp begins under these, so only their onset ends an override.
_ONSET_ENDS_OVERRIDE = frozenset({COLLISION, PAST_COLLISION, SILENT})
_NEED_AN_OPERATOR = frozenset(
    {COLLISION, PAST_COLLISION, SECOND_ESTIMATOR, DID_NOT_STOP, UNCONFIRMED, RETREAT}
)
# Found at the start, these hold the robot but call no trigger.
_NO_EVENT = frozenset({LATCHED, PAST_COLLISION, NOT_ALLOWED})
_OF_STARTING_UP = frozenset({STARTED, SILENT, NO_DATA, NOT_ALLOWED})


@dataclass(frozen=True)
class Order:
    """What the guard wants of the robot. In `shadow`, all but the scale is what it would want."""

    state: str
    scale: float
    causes: tuple[str, ...]
    """All that the present stop has had, in order of appearance. Empty without a stop."""
    manual: bool
    """Only `resume` ends the present stop."""
    triggers: int
    """How often the stop services have been due."""
    shadow: bool
    deactivate: bool = False
    """Asking twice has not stopped the robot."""


class Guard:
    """Each input takes the time in seconds on a steady clock, and updates `order`."""

    def __init__(self, settings: Mapping[str, Any], now: float) -> None:
        self.settings = dict(settings)
        shadow = settings["shadow"]
        self.order = Order(
            STOPPED, float(shadow), (STARTED,), self._is_manual((STARTED,)), 0, shadow
        )
        self.conditions: frozenset[str] = frozenset()
        self.active = frozenset({SILENT})
        """The causes that hold now."""
        self.scalable = False
        """A controller takes the speed scale. The owner sets this and the next two."""
        self.second_estimator = False
        self.prepared = True
        """Nothing is left in the controllers that would play if the scale rose."""
        self.check: StopCheck | None = None
        """Of the halt that is in force."""
        self.retreat: Retreat | None = None
        self.retreat_ending = ""
        """How the last retreat of this stop ended."""
        self._path = Path()
        self._joints: Joints | None = None
        self._level: Array = np.empty(0)
        self._now = self._clear_since = now
        self._heard_at = self._speed_at = self._joints_at = self._pressed_at = -math.inf
        self._speed = self._too_fast_s = self._unslowed_s = 0.0
        self._had_sample = self._triggered = self._override_counts = False
        self._warm_up_allowed = self._ended = False

    def hear(self, conditions: frozenset[str], now: float) -> None:
        # Its onset is a collision that this guard may not have heard, being down at the time.
        missed = (conditions - self.conditions) & {PAST_COLLISION}
        self.conditions, self._heard_at = conditions, now
        self._had_sample |= NO_DATA not in conditions
        self._warm_up_allowed &= not conditions.isdisjoint({WARMING_UP, NO_DATA})
        self._step(now, frozenset() if COLLISION in conditions else missed)

    def hear_speed(self, speed: float, now: float) -> None:
        self._speed, self._speed_at = speed, now

    def hear_level(self, level: Array) -> None:
        self._level = level

    def hear_joints(self, joints: Joints, now: float) -> None:
        before = self.joints(now)
        if not len(joints.position) == len(joints.names) > 0:
            return
        self._joints, self._joints_at = joints, now
        if before is None or before.names != joints.names:
            self._path.forget()
            self.end_retreat("the arm's path was lost", now)
        self._path.add(joints.position, bool(self.order.causes) and not self.order.shadow)
        if self.check:
            reach = self.settings["still_speed"] * self.settings["stop_timeout_s"]
            self.check.see(joints.position, reach)
        if self.retreat and not self._feels(now):
            self.end_retreat("the force is no longer known", now)
        if self.retreat and (why := self.retreat.ending(joints, bool(self.active & _FORCES), now)):
            self.end_retreat(why, now)

    def hear_override(self, pressed: bool, now: float) -> None:
        # Only a press that begins in a stop counts, so a stuck publisher cannot excuse every stop.
        if now - self._pressed_at > NEW_PRESS_AFTER_S:
            self._override_counts = bool(self.order.causes) and not self.retreat
        self._pressed_at = now if pressed else -math.inf
        self._step(now)

    def resume(self, now: float) -> bool:
        """End the stop, unless a cause is still `active`."""
        self._step(now, resume=True)
        return not self.order.causes

    def allow_warm_up(self, now: float) -> bool:
        """Let the present warm-up run, if there is one. A stop that only waited for it ends."""
        self._step(now)
        if WARMING_UP not in self.conditions or SILENT in self.active:
            return False
        self._warm_up_allowed = True
        causes = set(self.order.causes)
        self._step(now, resume=NOT_ALLOWED in causes and causes <= _OF_STARTING_UP)
        return True

    def start_retreat(self, now: float) -> str:
        """Returns why not, or nothing."""
        self._step(now)
        if self.order.shadow:
            return "the guard is in shadow"
        if self.order.state != STOPPED:
            return f"the robot is {self.order.state}, not {STOPPED}"
        if others := self.active - _BESIDE_A_RETREAT:
            return f"stopped by {', '.join(sorted(others))}"
        if not self.active & _FORCES:
            return "no force is felt"
        if not (joints := self._feels(now)):
            return "the estimator gives no positions, or no residual yet; use ~/override"
        if self.check and self.check.moves:
            return "the arm does not stand yet"
        limits = self.settings["retreat_distance"], self.settings["retreat_speed"]
        if not (trajectory := self._path.way_back(joints, *limits)):
            return "no path to here is known; use ~/override"
        self.retreat, self.retreat_ending = Retreat(trajectory, joints, self._level, now), ""
        self._override_counts = False
        self._step(now, frozenset({RETREAT}))
        return ""

    def end_retreat(self, why: str, now: float) -> None:
        if self.retreat:
            self._drop_retreat(why)
            self._step(now)

    def arrive(self, now: float) -> None:
        """The retreat's trajectory has run to its end."""
        if self.retreat:
            self.end_retreat(GONE if self.retreat.is_free else "the force is still there", now)

    def end(self, now: float) -> None:
        """The guard is going away, and nothing will watch the robot."""
        self._ended = True
        self._step(now)

    def tick(self, now: float) -> None:
        self._step(now)

    def knows_speed(self, now: float) -> bool:
        return now - self._speed_at <= self.settings["estimator_timeout_s"]

    def joints(self, now: float) -> Joints | None:
        """The last that were heard, if they are fresh."""
        fresh = now - self._joints_at <= self.settings["estimator_timeout_s"]
        return self._joints if fresh else None

    def _step(
        self, now: float, passing: frozenset[str] = frozenset(), resume: bool = False
    ) -> None:
        elapsed_s, self._now = now - self._now, now
        struck = self._check_the_stop()
        before, self.active = self.active, self._active_causes(elapsed_s)
        found = self.active | passing | struck
        if found & _NEVER_OVERRIDDEN or (found - before) & _ONSET_ENDS_OVERRIDE:
            self._override_counts = False
        overriding = self._override_counts and now - self._pressed_at < OVERRIDE_LAPSES_S
        if found or before or overriding:
            self._clear_since = now
        if self.retreat and (why := self._against_the_retreat(found - before - {RETREAT})):
            self._drop_retreat(why)

        causes = (*self.order.causes, *sorted(found.difference(self.order.causes)))
        waited = now - self._clear_since >= CLEAR_FOR_S and not self._is_manual(causes)
        if not (found or self.retreat) and (resume or waited):
            causes, self._override_counts, self.retreat_ending = (), False, ""

        if self.retreat:
            state = RETREATING
        elif causes:
            state = OVERRIDDEN if overriding else STOPPED
        else:
            state = SLOWED if self.conditions & SLOW else RUNNING
        shadow = self.settings["shadow"]
        halting = state == STOPPED and not shadow
        self.check = (self.check or StopCheck(now, self._is_moving())) if halting else None
        self.order = Order(
            state,
            self._scale(RUNNING if shadow else state, elapsed_s),
            causes,
            self._is_manual(causes),
            self.order.triggers + (self._trigger_is_due(state, found) or bool(struck)),
            shadow,
            deactivate=bool(self.check and self.check.strikes > 1),
        )

    def _scale(self, state: str, elapsed_s: float) -> float:
        if state in (STOPPED, RETREATING) or not self.prepared:
            return 0.0
        goal = 1.0 if state == RUNNING else self.settings["slow_scale"]
        scale = min(goal, self.order.scale + elapsed_s / self.settings["ramp_s"])
        return max(scale, self.order.scale - elapsed_s / RAMP_DOWN_S) if state == SLOWED else scale

    def _is_moving(self) -> bool | None:
        """An arm that was last seen moving is only taken to go on if there is more to try."""
        moving = not self._speed <= self.settings["still_speed"]
        if self.knows_speed(self._now):
            return moving
        return True if moving and self.settings["stop_controllers"] else None

    def _check_the_stop(self) -> frozenset[str]:
        """The cause with which the stop has just failed, if it has."""
        timeout_s = self.settings["stop_timeout_s"]
        if not (self.check and self.check.strike(self._now, self._is_moving(), timeout_s)):
            return frozenset()
        if self.knows_speed(self._now):
            return frozenset({DID_NOT_STOP})
        if self.check.strikes > 1:
            self._speed = 0.0  # All has been tried.
        return frozenset({UNCONFIRMED})

    def _active_causes(self, elapsed_s: float) -> frozenset[str]:
        limit, known = self.settings["slow_speed_limit"], self.knows_speed(self._now)
        silent = self._now - self._heard_at > self.settings["estimator_timeout_s"]
        self._warm_up_allowed &= not silent
        should_be_slow = self.conditions & SLOW or self.order.state == OVERRIDDEN
        if should_be_slow and known and 0.0 < limit < self._speed:
            self._too_fast_s = min(self._too_fast_s + elapsed_s, SLOWING_DOWN_S)
        else:
            # Not back to zero, or a string of short fast moves would pass.
            self._too_fast_s = max(self._too_fast_s - elapsed_s, 0.0)
        unslowed = WARMING_UP in self.conditions and not (
            self.scalable or limit or self._warm_up_allowed or self.settings["shadow"]
        )
        # A warm model says `warming_up` too, for the few samples in which its filters restart.
        self._unslowed_s = self._unslowed_s + elapsed_s if unslowed else 0.0
        own = {
            SILENT: silent,
            SECOND_ESTIMATOR: self.second_estimator,
            TOO_FAST: self._too_fast_s >= SLOWING_DOWN_S,
            NOT_ALLOWED: unslowed and (self.order.causes or self._unslowed_s > SLOWING_DOWN_S),
            DID_NOT_STOP: known and self.check and self.check.strikes and self.check.moves,
            ENDED: self._ended,
        }
        return (self.conditions - SLOW - HARMLESS).union(name for name in own if own[name])

    def _feels(self, now: float) -> Joints | None:
        """The joints, if a retreat can be judged by them."""
        joints = self.joints(now)
        if joints and len(joints.residual) == len(self._level) == len(joints.names):
            return joints if np.isfinite(joints.residual).all() else None
        return None

    def _against_the_retreat(self, onsets: frozenset[str]) -> str:
        if self.settings["shadow"]:
            return "the guard went into shadow"
        if onsets & _FORCES - {CONTACT} or (self.retreat and self.retreat.is_free and onsets):
            return f"a new force came: {', '.join(sorted(onsets))}"
        if others := (self.active | onsets) - _BESIDE_A_RETREAT:
            return f"stopped by {', '.join(sorted(others))}"
        if not self.joints(self._now):
            return "the arm's path was lost"
        if self._speed > RUNAWAY * self.settings["retreat_speed"] + self.settings["still_speed"]:
            return "the arm moved too fast"
        return ""

    def _drop_retreat(self, why: str) -> None:
        assert self.retreat
        self.retreat_ending = f"{why}, after {self.retreat.distance:.3f}"
        self.retreat = None

    def _is_manual(self, causes: tuple[str, ...]) -> bool:
        # In shadow nobody resumes, and the first stop would hide all later ones.
        if self.settings["shadow"] or not causes:
            return False
        return self.settings["resume"] == "manual" or not _NEED_AN_OPERATOR.isdisjoint(causes)

    def _trigger_is_due(self, state: str, found: frozenset[str]) -> bool:
        """Once each time that the robot is brought to a halt, from the first valid sample on."""
        if state != STOPPED:
            self._triggered = False
            return False
        halting = self.order.state != STOPPED or bool(found - _NO_EVENT)
        due = halting and self._had_sample and not self._triggered
        self._triggered |= due
        return due
