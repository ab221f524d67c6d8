"""The signals that free-motion effort and its noise depend on, filtered from the readings."""

from dataclasses import dataclass

import numpy as np

from ...compiled import compiled
from ..sample import Array

# Rows of a signal table, which has one column per joint. Regressors are made of the rows up to
# ONE, and the noise scale of the rows from STILL on.
POSITION, DAHL_STATE, EFFORT, VELOCITY, SLIDING, ACCELERATION, STILL, SPEED, ONE = range(9)
SETTLED, REVERSAL, ABS_ACCELERATION, ABS_JERK, ARM_ACCELERATION, ARM_JERK = range(9, 15)
MOTION_ROWS = 15

CLEAR_TRAVEL_RAD = 0.05
"""Further than a stiff joint gives way to a push."""
STANDING_RAD_S = 0.02
"""A joint that is slower is held by static friction. The arm stands while all joints are."""
SETTLING_S = 0.06
"""After a start or a gap, until the acceleration is known and the low-pass has filled."""

# Timing.
LOW_PASS_S = 0.016  # Of each of the two stages that the residual and the fitted signals share.
_SHORTEST_STEP_S = 0.0045
_ASSUMED_PERIOD_S = 0.01
# Between the slower checks. Even steps would always meet a streamed command in the same phase.
_TICKS_S = 0.075, 0.095, 0.125
_AVERAGES_S = 0.2, 0.15, 0.1, 0.1  # Of the rows SETTLED to ABS_JERK.
_JERK_ATTACK = 0.6  # The share of a sudden jerk that its average shows at once.

# Friction.
_SLIDING_RAD_S = STANDING_RAD_S / 2
_STILL_RAD_S = 0.03
_PRESLIDING_RAD = 0.0005

# An arm travels while it covers this distance in this time.
_TRAVEL_RAD, _TRAVEL_S = 0.02, 0.4


@dataclass(slots=True, eq=False)
class MotionState:
    """The motion at one sample. Its arrays are the filter's, and valid until the next sample."""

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
    """The arm is travelling, rather than giving way a little."""
    standing: bool

    @property
    def under_way(self) -> bool:
        """Whether a joint has the pace of `moving` now, which that is slow to tell."""
        return top_speed(self.filtered) > _TRAVEL_RAD / _TRAVEL_S


def sliding_sign(velocity: Array) -> Array:
    """The sign of Coulomb friction. It fades out below the speed at which a joint stands."""
    return np.tanh(velocity / _SLIDING_RAD_S)


class MotionFilter:
    """Turns positions, velocities and efforts into a `MotionState`."""

    def __init__(self, joints: int) -> None:
        table = np.zeros((MOTION_ROWS, joints))
        table[ONE] = 1.0
        self.stages = [table, table.copy(), table.copy()]
        """The signal table as it is, after one stage of the low-pass, and after both."""
        self.age_s = 0.0
        self.still_s = 0.0
        self.since_tick_s = 0.0
        self.ticks = 0
        self.period_s = _ASSUMED_PERIOD_S
        self.steady_acceleration = np.zeros(joints)
        """After one more stage of low-pass, in which the jitter of a velocity cancels."""
        self.anchor = np.full(joints, 1e9)
        self.gathered = np.zeros(joints)
        self.gathered_s = 0.0
        self.step_s = _ASSUMED_PERIOD_S

    def update(
        self,
        effort: Array,
        position: Array | None,
        velocity: Array | None,
        dt: float,
        restart: bool,
    ) -> MotionState:
        """Take in a reading in radians."""
        if restart:
            self._restart(effort, position, velocity)
        fresh = restart or self._advance(effort, position, velocity, dt)
        self.since_tick_s += dt
        tick_s = 0.0
        if restart or (fresh and self.since_tick_s >= _TICKS_S[self.ticks]):
            tick_s, self.since_tick_s = self.since_tick_s, 0.0
            self.ticks = (self.ticks + 1) % len(_TICKS_S)
            self._track_travel()
        age_s, still_s = self.age_s, self.still_s
        moving = still_s < _TRAVEL_S and age_s > still_s
        return MotionState(
            self.stages[0],
            self.stages[2],
            dt,
            self.step_s,
            restart,
            fresh,
            tick_s,
            age_s,
            still_s,
            self.period_s,
            moving,
            top_speed(self.stages[2]) < STANDING_RAD_S,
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
        now[SLIDING] = sliding_sign(velocity)
        now[DAHL_STATE] = np.where(moved, now[SLIDING], now[DAHL_STATE])
        now[STILL] = now[SETTLED] = np.exp(now[SPEED] / -_STILL_RAD_S)
        self.steady_acceleration[:] = 0.0
        self.stages[1][:] = self.stages[2][:] = now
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
        self.step_s = dt
        self.period_s += 0.05 * (dt - self.period_s)
        self.age_s += dt
        self.still_s += dt
        advance_tables(self.stages, self.steady_acceleration, effort, position, velocity, dt)
        return True

    def _track_travel(self) -> None:
        if distance(self.stages[0][POSITION], self.anchor) > _TRAVEL_RAD:
            self.anchor = self.stages[0][POSITION].copy()
            self.still_s = 0.0


@compiled
def top_speed(table: Array) -> float:
    """Of the fastest joint."""
    return float(table[SPEED].max())


def distance(position: Array, other: Array) -> float:
    """Between two poses, on the joint that is furthest off."""
    return max(map(abs, (position - other).tolist()))


def low_pass(stages: Array | list[Array], dt: float) -> None:
    """Move the second and the third of `stages` on, towards the input in the first."""
    # Unlike the exact exponential, this still averages when samples are slower than the filter.
    gain = dt / (LOW_PASS_S + dt)
    stages[1] += gain * (stages[0] - stages[1])
    stages[2] += gain * (stages[1] - stages[2])


@compiled
def advance_tables(
    stages: list[Array],
    steady: Array,
    effort: Array,
    position: Array | None,
    velocity: Array | None,
    dt: float,
) -> None:
    """Move the signal table, its two low-pass stages and the steady acceleration on."""
    now, half, smooth = stages
    now[EFFORT] = effort
    if position is not None and velocity is not None:
        speed, sliding = np.abs(velocity), sliding_sign(velocity)
        reversal = (sliding - now[SLIDING]) / dt
        now[ACCELERATION] = (velocity - now[VELOCITY]) / dt
        now[POSITION], now[VELOCITY], now[SPEED], now[SLIDING] = position, velocity, speed, sliding
        now[STILL] = np.exp(-speed / _STILL_RAD_S)
        # Dahl's friction state: it turns with the distance travelled, and holds at a standstill.
        heading, kept = np.sign(velocity), np.exp(-speed * dt / _PRESLIDING_RAD)
        now[DAHL_STATE] = heading + (now[DAHL_STATE] - heading) * kept
        steady += (smooth[ACCELERATION] - steady) * dt / (LOW_PASS_S + dt)
        sizes = np.abs([now[STILL], reversal, steady, half[ACCELERATION] - smooth[ACCELERATION]])
        averages = now[SETTLED:ARM_ACCELERATION]
        averages += (sizes - averages) * dt / (np.array(_AVERAGES_S)[:, None] + dt)
        now[ABS_ACCELERATION] = np.maximum(now[ABS_ACCELERATION], sizes[2])
        now[ABS_JERK] = np.maximum(now[ABS_JERK], _JERK_ATTACK * sizes[3])
        now[ARM_ACCELERATION:] = now[ABS_ACCELERATION:ARM_ACCELERATION].mean(axis=1, keepdims=True)
    low_pass(stages, dt)
