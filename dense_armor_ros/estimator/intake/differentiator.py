"""Velocity from positions that may be held, coarse, noisy or badly stamped."""

from collections import deque
from math import copysign, exp, pi, tau

from .values import MAX_MOTION

LONGEST_HOLD_S = 0.25
"""A position that stays the same for longer is at rest, not waiting for a slow sensor."""

# The filter's time constant while its innovations have one sign, and while they are only noise.
_FOLLOWING_S, _SMOOTHING_S = 0.001, 0.03
_NOISE_MEMORY_S = 0.1
_LONGEST_FILTER_STEP_S = 0.02
_STOPPING_S = 0.006
_INTERVAL_MEMORY, _ODD_INTERVAL, _MOST_ODD = 50, 1.6, 6  # updates, ratio, updates in a row
_WILD_STEP = 2.5  # ratio to the mean step between messages
_OVERRUN, _OVERDUE = 1.25, 1.7  # usual intervals
_LATENESS_MEMORY_S = 0.5
# In steady motion, a rate that is off by one of these shares may only be mistimed. Slightly off,
# it waits for the next update, which undoes one late stamp. Far off, a few are passed over.
_SLIGHTLY_OFF, _FAR_OFF, _MOST_FAR_OFF = 0.05, 0.25, 3
_ABOVE_NOISE = 4.0
_BACKLOG = 48  # samples


def unwrapped(travel: float, expected: float = 0.0) -> float:
    """An endless joint reported within one turn leaps by that turn, in radians or degrees."""
    surprise = travel - expected
    if abs(surprise) < pi:
        return travel
    for turn in (tau, 360.0):
        if abs(abs(surprise) - turn) < 0.03 * turn:
            return travel - copysign(turn, surprise)
    return travel


class _Interval:
    """The mean time between a position's updates. Odd ones only count once they are the rule."""

    def __init__(self) -> None:
        self.usual_s = 0.0
        self.count = self._odd = 0

    def note(self, interval_s: float) -> None:
        odd = not self.usual_s / _ODD_INTERVAL < interval_s < self.usual_s * _ODD_INTERVAL
        self._odd = self._odd + 1 if odd else 0
        if odd and self._odd < min(self.count, _MOST_ODD):
            return
        self.count = 1 if odd else min(self.count + 1, _INTERVAL_MEMORY)
        self.usual_s += (interval_s - self.usual_s) / self.count


class Tracker:
    """One joint's alpha-beta filter on the rate between real updates of its position.

    Its gain adapts, so that a clean encoder gives nearly the plain difference, without lag.
    """

    def __init__(self, position: float) -> None:
        self.velocity = 0.0
        self.acceleration = 0.0
        self.error = 0.0
        """How far `velocity` may be off: the largest innovation of late."""
        self._position = self._before = position
        self._rate = self._slope = self._ramp_s = 0.0
        self._interval = _Interval()
        self._samples = self._far_off = 0
        self._period_s = self._held_s = self._last_s = self._late_s = 0.0
        self._noise = self._bias = 0.0
        self._started = self._waited = False

    def step(self, position: float, dt: float) -> None:
        """Bring `velocity` up to this sample."""
        self._held_s += dt
        self._samples += 1
        self._period_s += (dt - self._period_s) / _INTERVAL_MEMORY if self._started else dt
        # A return to the value before is an encoder that flickers between two counts.
        if position != self._position and position != self._before:
            self._update(position, dt)
        elif self._held_s > _OVERDUE * self._interval.usual_s:
            self._rate = self.velocity = self.velocity * exp(-dt / _STOPPING_S)
            self.error *= exp(-dt / _NOISE_MEMORY_S)
            self.acceleration = self._slope = 0.0
        self._started = True
        ramp_s = min(dt, self._ramp_s)
        self._ramp_s -= ramp_s
        self.velocity = max(min(self.velocity + self._slope * ramp_s, MAX_MOTION), -MAX_MOTION)

    def _update(self, position: float, dt: float) -> None:
        stamped_s, travel = min(self._held_s, LONGEST_HOLD_S), position - self._position
        if abs(travel) > 0.5 * tau:
            travel = unwrapped(travel, self._rate * stamped_s)
        usual_s = self._interval.usual_s or stamped_s
        wild = not self._period_s / _WILD_STEP < dt < self._period_s * _WILD_STEP
        step_s, innovation = self._best_step(travel, stamped_s, usual_s, wild)
        self.error = max(abs(innovation), self.error * exp(-step_s / _NOISE_MEMORY_S))
        off = abs(innovation) / abs(self._rate) if self._is_sudden(innovation, usual_s) else 0.0
        if _SLIGHTLY_OFF < off < _FAR_OFF and self._samples == 1:
            self._slope, self._ramp_s, self._waited = self.acceleration, dt, True
            return

        if self._started:
            self._far_off = self._far_off + 1 if off >= _FAR_OFF else 0
            self._filter(innovation, step_s, passed_over=0 < self._far_off <= _MOST_FAR_OFF)
        else:
            self._rate = travel / step_s
        if travel * self._rate > 0.0 and stamped_s < LONGEST_HOLD_S and not self._waited:
            self._interval.note(stamped_s)
        # The detector differentiates again, by the stamps, and must find this acceleration.
        self._late_s = self._late_s * exp(-step_s / _LATENESS_MEMORY_S) + stamped_s - step_s
        self._late_s = max(self._late_s, -self._period_s)
        aim = self._rate + self.acceleration * (self._late_s + 0.5 * (step_s - usual_s))
        miss = aim - self.velocity - self.acceleration * dt
        self.error = max(self.error, 0.5 * abs(miss)) if self._started else 0.0
        if self._samples > 1 and not self._waited:
            # Spread until the next update, the change is an acceleration and not a jolt.
            span_s = max(min(usual_s, 1.5 * step_s), dt)
            self._slope, self._ramp_s = (aim - self.velocity) / span_s, _OVERRUN * span_s
        else:
            span_s = max(self._period_s, dt) if wild else dt
            self._slope, self._ramp_s = self.acceleration + miss / span_s, dt
        self._before, self._position, self._last_s = self._position, position, step_s
        self._held_s, self._samples, self._waited = 0.0, 0, False

    def _best_step(
        self, travel: float, stamped_s: float, usual_s: float, wild: bool
    ) -> tuple[float, float]:
        """Stamps jitter more than sensors do, so the usual interval may fit the travel better."""
        stamped, usual = self._innovation(travel, stamped_s), self._innovation(travel, usual_s)
        bound = min(abs(stamped), _SLIGHTLY_OFF * abs(self._rate))
        if wild:
            bound = min(abs(stamped) / 3.0, 0.5 * abs(self._rate) + _ABOVE_NOISE * self._noise)
        return (usual_s, usual) if abs(usual) < bound else (stamped_s, stamped)

    def _innovation(self, travel: float, step_s: float) -> float:
        return travel / step_s - self._rate - self.acceleration * 0.5 * (step_s + self._last_s)

    def _is_sudden(self, innovation: float, step_s: float) -> bool:
        """Whether a joint in steady motion shows more than its noise and acceleration explain."""
        explained = _ABOVE_NOISE * self._noise + abs(self.acceleration) * step_s
        steady = self._interval.count > _MOST_FAR_OFF and explained < _FAR_OFF * abs(self._rate)
        return steady and abs(innovation) > explained

    def _filter(self, innovation: float, step_s: float, passed_over: bool) -> None:
        between_s = 0.5 * (step_s + (self._last_s or step_s))
        self._rate += self.acceleration * between_s
        if passed_over:
            return
        # A slow sensor's noise takes as many updates to show, and to average out.
        step_s = min(step_s, _LONGEST_FILTER_STEP_S)
        share = 1.0 - exp(-step_s / _NOISE_MEMORY_S)
        self._noise += share * (abs(innovation) - self._noise)
        self._bias += share * (innovation - self._bias)
        one_sided = abs(self._bias) / self._noise if self._noise else 1.0
        gain = 1.0 - exp(-step_s / (_SMOOTHING_S + one_sided * (_FOLLOWING_S - _SMOOTHING_S)))
        self._rate += gain * innovation
        self.acceleration += 0.5 * gain * gain / (2.0 - gain) * innovation / between_s


class Differentiator:
    """A `Tracker` for each joint, which costs nothing until it is asked for."""

    def __init__(self, position: list[float]) -> None:
        self.steps = 0
        self._trackers = [Tracker(value) for value in position]
        self._taken = [0] * len(position)
        self._backlog: deque[tuple[list[float], float]] = deque(maxlen=_BACKLOG)

    def add(self, position: list[float], dt: float) -> None:
        """Note the next position."""
        self._backlog.append((position, dt))
        self.steps += 1

    def tracker(self, joint: int) -> Tracker:
        """This joint's tracker, brought up to the latest position."""
        backlog, behind = self._backlog, self.steps - self._taken[joint]
        self._taken[joint] = self.steps
        if behind > _BACKLOG:
            self._trackers[joint], behind = Tracker(backlog[0][0][joint]), _BACKLOG - 1
        tracker = self._trackers[joint]
        for row in range(-behind, 0):
            position, dt = backlog[row]
            tracker.step(position[joint], dt)
        return tracker
