"""When the robot may move, and how fast. There is no ROS here, and time is an argument."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...estimator.labels import COLLISION, NO_DATA
from ..conditions import EFFORT_LIMIT, HARMLESS, LATCHED, PAST_COLLISION, SLOW

RUNNING, SLOWED, OVERRIDDEN, STOPPED = "running", "slowed", "overridden", "stopped"

# The guard's own causes of a stop, beside the estimator's conditions.
STARTED = "guard_started"
ENDED = "guard_ended"
SILENT = "estimator_silent"
TOO_FAST = "too_fast"

CLEAR_FOR_S = 1.0
"""Time without a cause before an automatic resume."""
OVERRIDE_LAPSES_S = 0.5
NEW_PRESS_AFTER_S = 1.5
"""Longer, so that each message of `ros2 topic pub`, at its usual 1 Hz, is no new press."""
RAMP_DOWN_S = 0.4
"""From 1 to 0, when only slowing. A step in speed jolts the arm, which can look like a hit."""
SLOWING_DOWN_S = 0.5
"""How long the speed may be above `slow_speed_limit`, since a robot takes time to slow down."""

_NEVER_OVERRIDDEN = frozenset({EFFORT_LIMIT, TOO_FAST, ENDED})
# Backing out of a clamp begins under these, so only their onset ends an override.
_ONSET_ENDS_OVERRIDE = frozenset({COLLISION, PAST_COLLISION, SILENT})
_NEED_AN_OPERATOR = frozenset({COLLISION, PAST_COLLISION})
# These tell of the past. Found at the start, they hold the robot but call no trigger.
_INHERITED = frozenset({LATCHED, PAST_COLLISION})


@dataclass(frozen=True)
class Order:
    """What the guard wants of the robot."""

    state: str
    scale: float
    causes: tuple[str, ...]
    """All that the present stop has had, in order of appearance. Empty without a stop."""
    manual: bool
    """Only `resume` ends the present stop."""
    triggers: int
    """How often the `Trigger` services have been due."""


class Guard:
    """Each input takes the time in seconds on a steady clock, and updates `order`."""

    def __init__(self, settings: Mapping[str, Any], now: float) -> None:
        self.settings = dict(settings)
        self.order = Order(STOPPED, 0.0, (STARTED,), self._is_manual((STARTED,)), 0)
        self.conditions: frozenset[str] = frozenset()
        self.active = frozenset({SILENT})
        """The causes that hold now."""
        self._now = self._clear_since = now
        self._heard_at = self._speed_at = self._pressed_at = -math.inf
        self._speed = self._too_fast_s = 0.0
        self._had_sample = self._triggered = self._override_counts = self._ended = False

    def hear(self, conditions: frozenset[str], now: float) -> None:
        # Its onset is a collision that this guard may not have heard, being down at the time.
        missed = (conditions - self.conditions) & {PAST_COLLISION}
        self.conditions, self._heard_at = conditions, now
        self._had_sample |= NO_DATA not in conditions
        self._step(now, frozenset() if COLLISION in conditions else missed)

    def hear_speed(self, speed: float, now: float) -> None:
        self._speed, self._speed_at = speed, now

    def hear_override(self, pressed: bool, now: float) -> None:
        # Only a press that begins in a stop counts, so a stuck publisher cannot excuse every stop.
        if now - self._pressed_at > NEW_PRESS_AFTER_S:
            self._override_counts = bool(self.order.causes)
        self._pressed_at = now if pressed else -math.inf
        self._step(now)

    def resume(self, now: float) -> bool:
        """End the stop, unless a cause is still `active`."""
        self._step(now, resume=True)
        return not self.order.causes

    def end(self, now: float) -> None:
        """The guard is going away, and nothing will watch the robot."""
        self._ended = True
        self._step(now)

    def tick(self, now: float) -> None:
        self._step(now)

    def knows_speed(self, now: float) -> bool:
        return now - self._speed_at <= self.settings["estimator_timeout_s"]

    def _step(
        self, now: float, passing: frozenset[str] = frozenset(), resume: bool = False
    ) -> None:
        elapsed_s, self._now = now - self._now, now
        before, self.active = self.active, self._active_causes(elapsed_s)
        found = self.active | passing
        if found & _NEVER_OVERRIDDEN or (found - before) & _ONSET_ENDS_OVERRIDE:
            self._override_counts = False
        overriding = self._override_counts and now - self._pressed_at < OVERRIDE_LAPSES_S
        if found or before or overriding:
            self._clear_since = now

        causes = (*self.order.causes, *sorted(found.difference(self.order.causes)))
        waited = now - self._clear_since >= CLEAR_FOR_S and not self._is_manual(causes)
        if not found and (resume or waited):
            causes, self._override_counts = (), False

        if causes:
            state = OVERRIDDEN if overriding else STOPPED
        else:
            state = SLOWED if self.conditions & SLOW else RUNNING
        goal = {STOPPED: 0.0, RUNNING: 1.0}.get(state, self.settings["slow_scale"])
        scale = min(goal, self.order.scale + elapsed_s / self.settings["ramp_s"])
        if state == SLOWED:
            scale = max(scale, self.order.scale - elapsed_s / RAMP_DOWN_S)
        triggers = self.order.triggers + self._trigger_is_due(state, found)
        self.order = Order(state, scale, causes, self._is_manual(causes), triggers)

    def _active_causes(self, elapsed_s: float) -> frozenset[str]:
        limit = self.settings["slow_speed_limit"]
        should_be_slow = self.conditions & SLOW or self.order.state == OVERRIDDEN
        if should_be_slow and self.knows_speed(self._now) and 0.0 < limit < self._speed:
            self._too_fast_s = min(self._too_fast_s + elapsed_s, SLOWING_DOWN_S)
        else:
            # Not back to zero, or a string of short fast moves would pass.
            self._too_fast_s = max(self._too_fast_s - elapsed_s, 0.0)
        own = {
            SILENT: self._now - self._heard_at > self.settings["estimator_timeout_s"],
            TOO_FAST: self._too_fast_s >= SLOWING_DOWN_S,
            ENDED: self._ended,
        }
        return (self.conditions - SLOW - HARMLESS).union(name for name in own if own[name])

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
        halting = self.order.state != STOPPED or bool(found - _INHERITED)
        due = halting and self._had_sample and not self._triggered
        self._triggered |= due
        return due
