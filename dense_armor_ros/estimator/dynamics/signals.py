"""The signals that free-motion effort and its noise depend on, filtered from the readings."""

from math import exp

import numpy as np

from ...learners.state import Stateful
from ..sample import Array

# Rows of the signal table, which has one column per joint. The model's terms are products of the
# rows up to ONE, and the noise scale is a sum of the rows from ONE to LOAD.
POSITION, VELOCITY, ACCELERATION, SLIDING, DIRECTION, EFFORT = range(6)
STILL, SPEED, ONE, SETTLED, SURGE, REVERSAL, ARM_SURGE, LOAD, FAST = range(6, 15)
ROWS = 15
NOISE_ROWS = slice(STILL, FAST)

SMOOTHING_S = 0.02
"""Time constant of the two low-pass stages that the residual and the fitted signals share."""

CLEAR_TRAVEL_RAD = 0.05
"""Further than a stiff joint gives way to a push."""

_SLIDING_SPEED = 0.01
_STILL_SPEED = 0.03
_PRESLIDING_RAD = 0.0005
_AVERAGES_S = np.array([[0.2], [0.1], [0.15]])
_STANDSTILL_RAD = 0.02


class Signals(Stateful):
    """`now` is the table as it is at this sample, and `smooth` the same after the low-pass."""

    def __init__(self, joints: int) -> None:
        self.now = np.zeros((ROWS, joints))
        self.now[ONE] = 1.0
        self.smooth = self.now.copy()
        self.age_s = 0.0
        self.still_s = 0.0
        self.sample_s = 0.01
        self.direction_doubt = np.ones(joints)
        self._half_smooth = self.now.copy()
        self._anchor = np.full(joints, 1e9)
        self._averaged = np.zeros((3, joints))

    @property
    def moving(self) -> bool:
        """Whether the arm is travelling, rather than standing or giving way a little."""
        return self.still_s < 0.4 and self.age_s > self.still_s

    def restart(self, effort: Array, position: Array | None, velocity: Array | None) -> None:
        """Begin again from this reading, as after a gap."""
        now = self.now
        now[EFFORT] = effort
        now[ACCELERATION] = now[SURGE:] = 0.0
        if position is None or velocity is None:
            position = velocity = np.zeros_like(effort)
        # A joint that has not moved in the gap still leans the same way against its friction.
        moved = np.abs(position - now[POSITION]) > 2 * _PRESLIDING_RAD
        now[POSITION], now[VELOCITY], now[SPEED] = position, velocity, np.abs(velocity)
        now[SLIDING] = np.tanh(velocity / _SLIDING_SPEED)
        now[DIRECTION] = np.where(moved, now[SLIDING], now[DIRECTION])
        now[STILL] = now[SETTLED] = np.exp(now[SPEED] / -_STILL_SPEED)
        self.direction_doubt[moved] = 1.0
        self._half_smooth[:] = self.smooth[:] = now
        self.age_s = self.still_s = 0.0
        self._anchor = position.copy()

    def advance(
        self, effort: Array, position: Array | None, velocity: Array | None, dt: float
    ) -> None:
        """Take in the next reading."""
        now = self.now
        now[EFFORT] = effort
        self.sample_s += 0.05 * (dt - self.sample_s)
        self.age_s += dt
        self.still_s += dt
        if position is not None and velocity is not None:
            self._advance_motion(position, velocity, dt)
        gain = 1.0 - exp(-dt / SMOOTHING_S)
        self._half_smooth += gain * (now - self._half_smooth)
        self.smooth += gain * (self._half_smooth - self.smooth)

    def track_travel(self, elapsed_s: float) -> None:
        """The part that need not run on every sample."""
        position = self.now[POSITION]
        if np.abs(position - self._anchor).max() > _STANDSTILL_RAD:
            self._anchor = position.copy()
            self.still_s = 0.0
        self.sample_s = 0.01
        self.direction_doubt *= np.exp(self.smooth[SPEED] * (-elapsed_s / 0.005))

    def _advance_motion(self, position: Array, velocity: Array, dt: float) -> None:
        now, averaged = self.now, self._averaged
        now[POSITION] = position
        now[ACCELERATION] = (velocity - now[VELOCITY]) / dt
        now[VELOCITY] = velocity
        speed = np.abs(velocity, out=now[SPEED])
        sliding = np.tanh(velocity / _SLIDING_SPEED)
        averaged[0] = np.exp(speed / -_STILL_SPEED, out=now[STILL])
        averaged[1] = self._half_smooth[ACCELERATION]
        averaged[2] = (sliding - now[SLIDING]) / dt
        now[SLIDING] = sliding
        # Dahl's friction state: it turns with the distance travelled, and holds at a standstill.
        heading = np.sign(velocity)
        now[DIRECTION] = heading + (now[DIRECTION] - heading) * np.exp(
            speed * (-dt / _PRESLIDING_RAD)
        )
        averages = now[SETTLED:ARM_SURGE]
        averages += (np.abs(averaged) - averages) * (dt / (_AVERAGES_S + dt))
        now[ARM_SURGE] = sum(now[SURGE].tolist()) / len(speed)
