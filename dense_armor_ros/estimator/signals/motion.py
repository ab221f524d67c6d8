"""The signals that free-motion effort and its noise depend on, filtered from the readings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...learners.state import Stateful
from ..sample import Array

# Rows of a signal table, which has one column per joint. Regressors are made of the rows up to
# ONE, and the noise scale of the rows from STILL on.
POSITION, DAHL_STATE, EFFORT, VELOCITY, SLIDING, ACCELERATION, STILL, SPEED, ONE = range(9)
SETTLED, REVERSAL, ABS_ACCELERATION, ABS_JERK, ARM_ACCELERATION, ARM_JERK = range(9, 15)
MOTION_ROWS = 15

CLEAR_TRAVEL_RAD = 0.05
"""Further than a stiff joint gives way to a push."""
SETTLING_S = 0.06
"""After a start or a gap, until the acceleration is known and the low-pass has filled."""

# Timing.
_LOW_PASS_S = 0.016  # Of each of the two stages that the residual and the fitted signals share.
_SHORTEST_STEP_S = 0.0045
_TICK_S = 0.095, 0.045  # Between the slower checks: usually, and while an alarm is near or on.
_AVERAGES_S = np.array([[0.2], [0.15], [0.1], [0.1]])  # Of the rows SETTLED to ABS_JERK.
_JERK_ATTACK = np.array(0.6)  # The share of a sudden jerk that its average shows at once.

# Friction.
_SLIDING_RAD_S = 0.01
_PER_SLIDING_SPEED = np.array(1.0 / _SLIDING_RAD_S)
_STILL_RAD_S = 0.03
_PRESLIDING_RAD = 0.0005

# Standstill.
_STANDSTILL_RAD = 0.02
_STANDSTILL_S = 0.4


@dataclass(slots=True)
class MotionState:
    """The motion at one sample. Its arrays are read-only, and valid until the next sample."""

    raw: Array
    """The signal table, shape (MOTION_ROWS, joints)."""
    filtered: Array
    """The same after the low-pass that the residual passes too."""
    dt: float
    step_s: float
    """Since the last fresh tables."""
    restarted: bool
    """The filters began again at this sample."""
    fresh: bool
    """The tables moved on at this sample. Above 200 Hz not every sample does that."""
    tick_s: float
    """The time since the slower checks last ran if they are due now, else 0."""
    age_s: float
    """Since the last restart."""
    still_s: float
    """Since the arm last travelled."""
    period_s: float
    """The usual time between fresh tables."""
    moving: bool
    """The arm is travelling, rather than standing or giving way a little."""


class MotionFilter(Stateful):
    """Turns positions, velocities and efforts into a `MotionState`."""

    def __init__(self, joints: int) -> None:
        self.stages = np.zeros((3, MOTION_ROWS, joints))
        self.stages[:, ONE] = 1.0
        self.age_s = 0.0
        self.still_s = 0.0
        self.since_tick_s = 0.0
        self.period_s = 0.01
        self.steady_acceleration = np.zeros(joints)
        """After one more stage of low-pass, in which the jitter of a velocity cancels."""
        self.anchor = np.full(joints, 1e9)
        self.gathered = np.zeros(joints)
        self.gathered_s = 0.0
        self.tuned_s = self.period_s
        self._averaged = np.zeros((4, joints))
        self._mean = np.full((joints, 1), 1.0 / max(joints, 1))

    def update(
        self,
        effort: Array,
        position: Array | None,
        velocity: Array | None,
        dt: float,
        restart: bool,
        alert: bool,
    ) -> MotionState:
        """Take in a reading in radians. While `alert`, the slower checks come due more often."""
        if restart:
            self._restart(effort, position, velocity)
        fresh = restart or self._advance(effort, position, velocity, dt)
        self.since_tick_s += dt
        tick_s = 0.0
        if restart or (fresh and self.since_tick_s >= _TICK_S[alert]):
            tick_s, self.since_tick_s = self.since_tick_s, 0.0
            self._track_travel()
        age_s, still_s = self.age_s, self.still_s
        moving = still_s < _STANDSTILL_S and age_s > still_s
        return MotionState(
            *self._outputs,
            dt,
            self.tuned_s,
            restart,
            fresh,
            tick_s,
            age_s,
            still_s,
            self.period_s,
            moving,
        )

    def _restart(self, effort: Array, position: Array | None, velocity: Array | None) -> None:
        now = self.stages[0]
        now[EFFORT] = effort
        now[ACCELERATION] = now[REVERSAL:] = 0.0
        if position is None or velocity is None:
            position = velocity = np.zeros_like(effort)
        # A joint that has not moved in the gap still leans the same way against its friction.
        moved = np.abs(position - now[POSITION]) > 2 * _PRESLIDING_RAD
        now[POSITION], now[VELOCITY], now[SPEED] = position, velocity, np.abs(velocity)
        now[SLIDING] = np.tanh(velocity / _SLIDING_RAD_S)
        now[DAHL_STATE] = np.where(moved, now[SLIDING], now[DAHL_STATE])
        now[STILL] = now[SETTLED] = np.exp(now[SPEED] / -_STILL_RAD_S)
        self.steady_acceleration[:] = 0.0
        self.stages[1:] = now
        self.age_s = self.still_s = self.gathered[:] = self.gathered_s = 0.0
        self.anchor = position.copy()

    def _advance(
        self, effort: Array, position: Array | None, velocity: Array | None, dt: float
    ) -> bool:
        """Motion changes too slowly to be worth following at 1 kHz, so the tables move on at most
        every few milliseconds, with the mean effort since. Returns whether they did."""
        if self.gathered_s or dt < _SHORTEST_STEP_S:
            self.gathered += effort * dt
            self.gathered_s += dt
            if self.gathered_s < _SHORTEST_STEP_S:
                return False
            effort, dt = self.gathered / self.gathered_s, self.gathered_s
            self.gathered[:] = self.gathered_s = 0.0
        if abs(dt - self.tuned_s) > 0.01 * dt:
            self.tuned_s = dt
            vars(self).pop("_coefficients", None)
        self.period_s += 0.05 * (dt - self.period_s)
        self.age_s += dt
        self.still_s += dt
        self.stages[0, EFFORT] = effort
        if position is not None and velocity is not None:
            self._advance_motion(position, velocity, dt)
        stages = self._flat
        stages[1:] = self._coefficients[0].dot(stages)
        return True

    def _track_travel(self) -> None:
        position = self.stages[0, POSITION]
        if max(map(abs, (position - self.anchor).tolist())) > _STANDSTILL_RAD:
            self.anchor = position.copy()
            self.still_s = 0.0

    def _advance_motion(self, position: Array, velocity: Array, dt: float) -> None:
        now, averaged, (averages, own, arm, half, smooth) = self._views
        _, gains, rates = self._coefficients
        # NumPy takes an array of no dimensions faster than a float.
        per_second = np.array(1.0 / dt)
        sliding = np.tanh(velocity * _PER_SLIDING_SPEED)
        np.multiply(velocity - now[VELOCITY], per_second, now[ACCELERATION])
        np.multiply(sliding - now[SLIDING], per_second, averaged[1])
        now[POSITION][...], now[VELOCITY][...], now[SLIDING][...] = position, velocity, sliding
        decays = np.exp(rates.dot(np.abs(velocity, now[SPEED])[None]))
        now[STILL][...] = averaged[0][...] = decays[0]
        # Dahl's friction state: it turns with the distance travelled, and holds at a standstill.
        heading = np.sign(velocity)
        np.add(heading, (now[DAHL_STATE] - heading) * decays[1], now[DAHL_STATE])
        steady = self.steady_acceleration
        steady += (smooth - steady) * (dt / (_LOW_PASS_S + dt))
        averaged[2][...] = steady
        np.subtract(half, smooth, averaged[3])
        averages += (np.abs(self._averaged) - averages) * gains
        np.maximum(now[ABS_ACCELERATION], np.abs(steady), out=now[ABS_ACCELERATION])
        np.maximum(now[ABS_JERK], _JERK_ATTACK * np.abs(averaged[3]), out=now[ABS_JERK])
        arm[...] = own.dot(self._mean)

    @cached_property
    def _coefficients(self) -> tuple[Array, Array, Array]:
        """The low-pass, the gains of the averages, and the two decays per unit of speed."""
        dt = self.tuned_s
        rates = np.array([[-1.0 / _STILL_RAD_S], [-dt / _PRESLIDING_RAD]])
        return np.array(low_pass(dt)), dt / (_AVERAGES_S + dt), rates

    @cached_property
    def _flat(self) -> Array:
        return self.stages.reshape(3, -1)

    @cached_property
    def _outputs(self) -> tuple[Array, Array]:
        views = self.stages[0], self.stages[2]
        for view in views:
            view.flags.writeable = False
        return views

    @cached_property
    def _views(self) -> tuple[list[Array], ...]:
        """The rows and blocks that every sample works on."""
        now = self.stages[0]
        blocks = [now[SETTLED:ARM_ACCELERATION], now[ABS_ACCELERATION:ARM_ACCELERATION]]
        blocks += [now[ARM_ACCELERATION:], *self.stages[1:, ACCELERATION]]
        return list(now), list(self._averaged), blocks


def low_pass(dt: float) -> list[list[float]]:
    """The two stages' next values, as weights on the input and on their present values."""
    # Unlike the exact exponential, this still averages when samples are slower than the filter.
    keep = _LOW_PASS_S / (_LOW_PASS_S + dt)
    gain = 1.0 - keep
    return [[gain, keep, 0.0], [gain * gain, gain * keep, keep]]
