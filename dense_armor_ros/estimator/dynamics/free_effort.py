"""The effort that a free arm would have now, and how far off that may be."""

from math import exp, sqrt

import numpy as np

from ..sample import Array
from ..signals.motion import SPEED, MotionState, low_pass
from ..signals.residual import FULL, HIGH, LOW
from .noise import NoiseModel
from .payload import PayloadModel
from .slow_drift import SlowDrift
from .uncertainty import predictive_variance

# Rows of the prediction's parts, which pass the same low-pass as the residual.
LOAD, DRY, VISCOUS, INERTIAL, STUCK, STUCK_DRY, STUCK_BAND = range(7)
PARTS = 7

# Static friction.
_STUCK_RAD_S = 0.02
_BREAKAWAY = 1.15  # Times the sliding friction.
_SWING = 1.5  # Times the band: how far friction jumps as a joint sticks or breaks away.

# Effort and velocity are never sampled at quite the same moment. In each band, this share of the
# latest change in the inertial effort may be that alone.
_SHARE_OF_JERK = np.array([[0.4], [0.7], [0.3]])
_JERK_NOISE_Z = 8.0
_JERK_FADES_S = 0.02

# Noise.
_LEAST_OF_TYPICAL = 0.7
_HIGH_NOISE_IN_FULL_BAND = 2.0
# Of the arm's effort. However quiet the sensors, an impact is large beside the arm's own weight.
# Without this floor the first milliseconds of a push would pass for one.
_SMALLEST_JOLT = 0.004

# The predictive variance: this share of the squared noise is in the noise already, and these
# shares of the rest reach each band. A model's error is slow, so little reaches the high one.
_IN_THE_NOISE = 0.5
_SHARE_OF_VARIANCE = np.array([[0.64], [0.64], [0.06]])


class FreeEffort:
    """Holds the prediction, and each band's dead band and noise scale, for the latest table."""

    def __init__(self, joints: int) -> None:
        self.slow_drift = SlowDrift(joints)
        self.effort = np.zeros(joints)
        self.friction = np.zeros(joints)
        """Dry, for sliding forwards."""
        self.assumed_friction = np.zeros(joints)
        self.parts = np.zeros((3, PARTS, joints))
        """As they are, after one stage of the low-pass, and after both."""
        self.centre = np.zeros((3, joints))
        """The dry friction that was predicted for stuck joints, where none can be known."""
        self.jerk = np.zeros(joints)
        self.dead_band = np.zeros((3, joints))
        self.high_noise = np.ones(joints)
        self.uncertainty = np.zeros((3, joints))
        self.scale = np.ones((3, joints))
        self.unsureness = 0.0
        """The predictive deviation over the noise, on the joint where that is largest."""

    @property
    def filtered(self) -> Array:
        return self.parts[2]

    @property
    def frictions(self) -> Array:
        """The dry and the viscous friction of the model, filtered."""
        return self.parts[2, DRY:INERTIAL]

    def update(self, motion: MotionState, model: PayloadModel, excess: float | None) -> None:
        """Predict. The uncertainty is worked out anew whenever the codebook's `excess` is given."""
        prediction, noise = model.dynamics.predict(motion.raw), model.data.noise
        speed, now = motion.raw[SPEED], self.parts[0]
        stuck = np.exp(speed * speed * (-1.0 / _STUCK_RAD_S**2))
        self.friction = prediction.friction * (1.0 + self.slow_drift.friction.item(0))
        band = self._friction_band(noise, motion)
        now[:] = *prediction[1:5], stuck, stuck * prediction.dry, stuck * band
        self.effort = prediction.effort + self.slow_drift.correction(now[DRY:INERTIAL])
        low_noise, high_noise = noise.predict(motion.raw, prediction.load)
        low_noise = np.maximum(low_noise, _LEAST_OF_TYPICAL * noise.typical) * noise.tail
        if motion.restarted:
            self.parts[1:], self.high_noise, self.jerk[:] = now, high_noise, 0.0
        else:
            flat = self.parts.reshape(3, -1)
            flat[1:] = np.dot(low_pass(motion.step_s), flat)
        self._set_dead_band(noise.typical, motion.step_s)
        if excess is not None:
            self._assess(motion, model, low_noise, excess)
        # An impact jolts the joints and so raises the noise, which only half counts at once.
        full_noise = np.hypot(low_noise, _HIGH_NOISE_IN_FULL_BAND * high_noise)
        noises = low_noise, full_noise, 0.5 * (self.high_noise + high_noise)
        np.hypot(noises, self.uncertainty, out=self.scale)
        self.high_noise = high_noise

    def _friction_band(self, noise: NoiseModel, motion: MotionState) -> Array:
        """A stuck joint holds any effort within its static friction."""
        if motion.tick_s:
            self.assumed_friction = noise.assumed_friction(self.friction)
        size = np.maximum(np.abs(self.friction), self.assumed_friction)
        # The band seen at rest is around the predicted friction, which may be a whole one off.
        return np.maximum(_BREAKAWAY * size, noise.rest_band - (2.0 - _BREAKAWAY) * size)

    def _set_dead_band(self, typical_noise: Array, step_s: float) -> None:
        (now, half, filtered), dead_band = self.parts, self.dead_band
        self.centre[LOW], self.centre[FULL] = filtered[STUCK_DRY], now[STUCK_DRY]
        dead_band[LOW] = filtered[STUCK_BAND] / np.maximum(filtered[STUCK], 1.0 / _SWING)
        np.maximum(dead_band[LOW], _SWING * now[STUCK_BAND], out=dead_band[FULL])
        dead_band[HIGH] = _SWING * half[STUCK_BAND]
        jerk = np.abs(now[INERTIAL] - filtered[INERTIAL]) - _JERK_NOISE_Z * typical_noise
        self.jerk = np.maximum(jerk, self.jerk * exp(-step_s / _JERK_FADES_S))
        dead_band += _SHARE_OF_JERK * self.jerk

    def _assess(
        self, motion: MotionState, model: PayloadModel, noise: Array, excess: float
    ) -> None:
        variance = predictive_variance(model, motion.filtered, self.filtered[LOAD], excess)
        usual = noise + 0.3 * self.filtered[STUCK_BAND]
        if model.dynamics.extrapolates:
            # Its doubt is honest, and does no harm while far below what any standstill hides.
            usual = np.maximum(usual, noise + 0.15 * np.abs(self.friction))
        self.unsureness = sqrt((variance / (usual * usual)).max())
        variances = np.maximum(variance - _IN_THE_NOISE * noise * noise, 0.0) * _SHARE_OF_VARIANCE
        variances[HIGH] += (_SMALLEST_JOLT * model.data.arm_size) ** 2
        self.uncertainty = np.sqrt(variances)
