"""The signals that free-motion effort and its noise depend on, filtered from the readings."""

from functools import cached_property

import numpy as np

from ...learners.state import Stateful
from ..sample import Array

# Rows of the signal table, which has one column per joint. The model's terms are products of the
# rows up to ONE, and the noise scale is a sum of the rows from STILL to LOAD.
POSITION, DIRECTION, EFFORT, VELOCITY, SLIDING, ACCELERATION = range(6)
STILL, SPEED, ONE, SETTLED, REVERSAL, SURGE, JOLT, ARM_SURGE, ARM_JOLT, LOAD, FAST = range(6, 17)
ROWS = 17
NOISE_ROWS = slice(STILL, FAST)

CLEAR_TRAVEL_RAD = 0.05
"""Further than a stiff joint gives way to a push."""

# Of each of the two low-pass stages that the residual and the fitted signals share.
_SMOOTHING_S = 0.016
_SHORTEST_STEP_S = 0.0045
_SLIDING_SPEED = 0.01
_PER_SLIDING_SPEED = np.array(1.0 / _SLIDING_SPEED)
_STILL_SPEED = 0.03
_PRESLIDING_RAD = 0.0005
_AVERAGES_S = np.array([[0.2], [0.15], [0.1], [0.1]])
_STANDSTILL_RAD = 0.02
_LEANING_KNOWN_RAD = 0.005


class Signals(Stateful):
    """`now` is the table as it is at this sample, and `smooth` the same after the low-pass."""

    def __init__(self, joints: int) -> None:
        self._stages = np.zeros((3, ROWS, joints))
        self._stages[:, ONE] = 1.0
        self.age_s = 0.0
        self.still_s = 0.0
        self.sample_s = 0.01
        self.direction_doubt = np.ones(joints)
        self._anchor = np.full(joints, 1e9)
        self._gathered = np.zeros(joints)
        self._gathered_s = 0.0
        self._averaged = np.zeros((4, joints))
        self._mean = np.full((joints, 1), 1.0 / joints)
        self._tune(self.sample_s)

    @cached_property
    def now(self) -> Array:
        return self._stages[0]

    @cached_property
    def smooth(self) -> Array:
        return self._stages[2]

    @property
    def moving(self) -> bool:
        """Whether the arm is travelling, rather than standing or giving way a little."""
        return self.still_s < 0.4 and self.age_s > self.still_s

    def restart(self, effort: Array, position: Array | None, velocity: Array | None) -> None:
        """Begin again from this reading, as after a gap."""
        now = self.now
        now[EFFORT] = effort
        now[ACCELERATION] = now[REVERSAL:] = 0.0
        if position is None or velocity is None:
            position = velocity = np.zeros_like(effort)
        # A joint that has not moved in the gap still leans the same way against its friction.
        moved = np.abs(position - now[POSITION]) > 2 * _PRESLIDING_RAD
        now[POSITION], now[VELOCITY], now[SPEED] = position, velocity, np.abs(velocity)
        now[SLIDING] = np.tanh(velocity / _SLIDING_SPEED)
        now[DIRECTION] = np.where(moved, now[SLIDING], now[DIRECTION])
        now[STILL] = now[SETTLED] = np.exp(now[SPEED] / -_STILL_SPEED)
        self.direction_doubt[moved] = 1.0
        self._stages[1:] = now
        self.age_s = self.still_s = self._gathered[:] = self._gathered_s = 0.0
        self._anchor = position.copy()

    def advance(
        self, effort: Array, position: Array | None, velocity: Array | None, dt: float
    ) -> bool:
        """Take in the next reading. Returns whether the tables have moved on.

        Motion changes too slowly to be worth following at 1 kHz, so they move at most every few
        milliseconds, with the mean effort since.
        """
        if self._gathered_s or dt < _SHORTEST_STEP_S:
            self._gathered += effort * dt
            self._gathered_s += dt
            if self._gathered_s < _SHORTEST_STEP_S:
                return False
            effort, dt = self._gathered / self._gathered_s, self._gathered_s
            self._gathered[:] = self._gathered_s = 0.0
        if abs(dt - self._tuned_s) > 0.01 * dt:
            self._tune(dt)
        self.sample_s += 0.05 * (dt - self.sample_s)
        self.age_s += dt
        self.still_s += dt
        self.now[EFFORT] = effort
        if position is not None and velocity is not None:
            self._advance_motion(position, velocity, dt)
        stages = self._flat
        stages[1:] = self._low_pass.dot(stages)
        return True

    def track_travel(self, elapsed_s: float) -> None:
        """The part that need not run on every sample."""
        position = self.now[POSITION]
        if max(map(abs, (position - self._anchor).tolist())) > _STANDSTILL_RAD:
            self._anchor = position.copy()
            self.still_s = 0.0
        self.direction_doubt *= np.exp(self.smooth[SPEED] * (-elapsed_s / _LEANING_KNOWN_RAD))

    def _tune(self, dt: float) -> None:
        self._tuned_s = dt
        self._low_pass = np.array(low_pass(dt))
        self._gains = dt / (_AVERAGES_S + dt)
        self._decays = np.array([[-1.0 / _STILL_SPEED], [-dt / _PRESLIDING_RAD]])

    @cached_property
    def _flat(self) -> Array:
        return self._stages.reshape(3, -1)

    @cached_property
    def _views(self) -> tuple[list[Array], ...]:
        """The rows and blocks that every sample works on."""
        now, averaged = self.now, self._averaged
        blocks = [now[SETTLED:ARM_SURGE], now[SURGE:ARM_SURGE], *self._stages[1:, ACCELERATION]]
        return list(now), list(averaged), blocks

    def _advance_motion(self, position: Array, velocity: Array, dt: float) -> None:
        now, averaged, (averages, shaken, half, smooth) = self._views
        # NumPy takes an array of no dimensions faster than a float.
        per_second = np.array(1.0 / dt)
        sliding = np.tanh(velocity * _PER_SLIDING_SPEED)
        np.multiply(velocity - now[VELOCITY], per_second, now[ACCELERATION])
        np.multiply(sliding - now[SLIDING], per_second, averaged[1])
        now[POSITION][...], now[VELOCITY][...], now[SLIDING][...] = position, velocity, sliding
        decays = np.exp(self._decays.dot(np.abs(velocity, now[SPEED])[None]))
        now[STILL][...] = averaged[0][...] = decays[0]
        # Dahl's friction state: it turns with the distance travelled, and holds at a standstill.
        heading = np.sign(velocity)
        np.add(heading, (now[DIRECTION] - heading) * decays[1], now[DIRECTION])
        averaged[2][...] = half
        np.subtract(half, smooth, averaged[3])
        averages += (np.abs(self._averaged) - averages) * self._gains
        self.now[ARM_SURGE:LOAD] = shaken.dot(self._mean)


def low_pass(dt: float) -> list[list[float]]:
    """The two stages' next values, as weights on the input and on their present values."""
    # Unlike the exact exponential, this still averages when samples are slower than the filter.
    keep = _SMOOTHING_S / (_SMOOTHING_S + dt)
    gain = 1.0 - keep
    return [[gain, keep, 0.0], [gain * gain, gain * keep, keep]]
