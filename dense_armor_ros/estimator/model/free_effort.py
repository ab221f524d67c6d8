"""The effort that a free arm would have now, and how far off that may be."""

from math import exp, sqrt

import numpy as np

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import EFFORT, SPEED, STANDING_RAD_S, MotionState, low_pass
from ..signals.residual import FULL, HIGH, LOW, Residual
from ..signals.score import CLEAR_SCORE
from .dynamics import Prediction
from .noise import NoiseModel, assumed_friction
from .novelty import NoveltyDetector
from .nuisance import DEVIATIONS, Nuisance, kalman_step
from .payload import PayloadModel
from .uncertainty import least_deviation, predictive_variance

# Rows of the prediction's parts, which pass the same low-pass as the residual. The three from DRY
# on are what the nuisance parameters multiply, so they leave out the friction of a stuck joint.
LOAD, INERTIAL, DRY, VISCOUS, TOTAL, STUCK, STUCK_DRY, STUCK_BAND = range(8)
PARTS = 8

# Static friction.
_BREAKAWAY = 1.15  # Times the most friction that was seen.
_SWING = 1.5  # Times the band: how far friction jumps as a joint sticks or breaks away.

# Effort and velocity are never sampled at quite the same moment. In each band, this share of the
# latest change in the inertial effort may be that alone.
_SHARE_OF_JERK = 0.4, 0.7, 0.3
_JERK_NOISE_Z = 8.0
_JERK_FADES_S = 0.02
SHARE_OF_JOLT = 0.3, 1.5, 1.5
_JOLT_FADES_S = 0.06
_JOLT_NOISE_Z = 8.0
# A learned model lacks some of the inertia that couples its joints, so each gets this share of the
# largest jolt, in noise units.
_COUPLING = 0.5

# Noise.
# For an arm that has only stood, whose noise is its sensors'; and for one that starts and stops.
_HIGH_NOISE_IN_FULL_BAND = 1.4, 2.0
# Of the arm's effort. However quiet the sensors, an impact is large beside the arm's own weight.
# Without this floor the first milliseconds of a push would pass for one.
_SMALLEST_JOLT = 0.004
# A change of the inertial effort that is this many noise units may be the velocity's own noise.
_STEADY_Z = 1.4
# Of each band's growth, whatever drives it. The high band cannot wait for an effort that is late.
_LEAST_GROWTH = 0.0, 0.0, 0.5

# The predictive variance: this share of the squared noise is in the noise already, and these
# shares of the rest reach each band. A model's error is slow, so little reaches the high one.
_IN_THE_NOISE = 0.5
_SHARE_OF_VARIANCE = 1.0, 1.0, 0.06
# Beside the noise, the usual error has this share of the friction band. An honest doubt does no
# harm while it is below this share of the friction, which any standstill hides.
_USUAL_OF_BAND, _HARMLESS_OF_FRICTION = 0.3, 0.15


class FreeEffort:
    """Holds the prediction, and each band's dead band and noise scale, for the latest table."""

    def __init__(self, joints: int) -> None:
        self.nuisance = Nuisance(joints)
        self.effort = np.zeros(joints)
        self.friction = np.zeros(joints)
        """Dry, for sliding forwards."""
        self.assumed_friction = np.zeros(joints)
        self.parts = np.zeros((3, PARTS, joints))
        """As they are, after one stage of the low-pass, and after both."""
        self.limits = np.zeros((3, 3, joints))
        """For each band: the `centre`, the `dead_band` and the `scale`."""
        self.limits[2] = 1.0
        self.jerk = np.zeros(joints)
        self.jolt = np.zeros(joints)
        """The sudden effort with which the motors have just changed the arm's speed."""
        self.coupling = 0.0
        self.usual_band = np.zeros(joints)
        """The low band's dead band without the doubt about the nuisance parameters."""
        self.noise = np.ones((3, joints))
        self.uncertainty = np.zeros((3, joints))
        self.unsureness = 0.0
        """The predictive deviation over the noise, on the joint where that is largest."""
        self.dullness = 1.0
        """The alarm level over the usual one for this motion, as a geometric mean."""

    @property
    def centre(self) -> Array:
        """The dry friction that was predicted for stuck joints, where none can be known."""
        return self.limits[0]

    @property
    def dead_band(self) -> Array:
        return self.limits[1]

    @property
    def scale(self) -> Array:
        """Of the noise and the uncertainty together."""
        return self.limits[2]

    @property
    def filtered(self) -> Array:
        return self.parts[2]

    @property
    def regressors(self) -> Array:
        """What the nuisance parameters multiply, filtered."""
        return self.parts[2, DRY:STUCK]

    @property
    def stuck_band(self) -> Array:
        """What static friction may hold."""
        return self.parts[2, STUCK_BAND]

    def weigh_nuisance(self, residual: Residual, elapsed_s: float, usable: bool) -> None:
        """Take a tick. A `usable` one narrows the doubt about friction and gains."""
        self.nuisance.wait(elapsed_s)
        self.nuisance.step.fill(0.0)
        if usable:
            low, scale = residual.low_band, residual.scale
            kalman_step(self.nuisance, self.regressors, low, self.usual_band, scale)

    def update(
        self, motion: MotionState, model: PayloadModel, novelty: NoveltyDetector | None
    ) -> None:
        """Predict. The uncertainty is worked out anew whenever the `novelty` is given."""
        dynamics, data = model.dynamics, model.data
        prediction = dynamics.predict(motion.raw)
        if motion.tick_s:
            self.assumed_friction = assumed_friction(data.noise, prediction.friction)
            self.coupling = 0.0 if dynamics.extrapolates else _COUPLING
        follow_prediction(self, prediction, motion, data.noise)
        if novelty is not None:
            load, sliding = self.filtered[LOAD], 1.0 - self.filtered[STUCK]
            variance = predictive_variance(model, motion.filtered, load, novelty.excess)
            least = least_deviation(model, self.noise[LOW], novelty.novelty) * sliding
            widen_scale(self, variance, least, data.arm_size, data.roughness, dynamics.extrapolates)


@compiled
def follow_prediction(
    free: FreeEffort, prediction: Prediction, motion: MotionState, noise: NoiseModel
) -> None:
    """Set all of `free` that follows from a prediction, under the present uncertainty."""
    (now, half, filtered), nuisance = free.parts, free.nuisance
    # Less friction in brisk sliding says little of what a stuck joint holds.
    free.friction[:] = prediction.friction * (1.0 + np.maximum(nuisance.shares[0], 0.0))
    # A stuck joint holds any effort within its static friction. The band seen at rest is around
    # the predicted friction, which may be a whole one off.
    size = np.maximum(np.abs(free.friction) * noise.stiction, free.assumed_friction)
    band = np.maximum(_BREAKAWAY * size, noise.rest_band - (2.0 - _BREAKAWAY) * size)
    stuck = np.exp(-((motion.raw[SPEED] / STANDING_RAD_S) ** 2))
    held = stuck * prediction.dry
    now[:DRY] = prediction.load, prediction.inertial
    now[DRY:STUCK] = prediction.dry - held, prediction.viscous, prediction.effort - held
    now[STUCK:] = stuck, held, stuck * band
    free.effort[:] = prediction.effort + nuisance.correction(now[DRY:STUCK])
    *sizes, ceiling = noise.predict(motion.raw, prediction.load)
    unusual = np.maximum(np.subtract(sizes, (noise.typical, noise.typical_high)), 0.0)
    low, high = sizes + unusual * (noise.margin - 1.0)
    if motion.restarted:
        free.parts[1:], free.jerk[:], free.jolt[:] = now, 0.0, 0.0
    low_pass(free.parts, motion.step_s)

    free.centre[LOW], free.centre[FULL] = filtered[STUCK_DRY], now[STUCK_DRY]
    free.dead_band[LOW] = filtered[STUCK_BAND] / np.maximum(filtered[STUCK], 1.0 / _SWING)
    free.dead_band[FULL] = np.maximum(free.dead_band[LOW], _SWING * now[STUCK_BAND])
    free.dead_band[HIGH] = _SWING * half[STUCK_BAND]
    change = now[INERTIAL] - filtered[INERTIAL]
    jerk = np.abs(change) - _JERK_NOISE_Z * noise.typical
    free.jerk[:] = np.maximum(jerk, free.jerk * exp(-motion.step_s / _JERK_FADES_S))
    driven = 2.0 * np.sign(change) * (motion.raw[EFFORT] - motion.filtered[EFFORT])
    jolt = np.minimum(np.abs(change), driven) - _JOLT_NOISE_Z * noise.typical
    # A joint that has not been fitted yet has no noise to measure by.
    unit = np.where(noise.typical > 0.0, noise.typical, np.inf)
    jolt = np.maximum(jolt, free.coupling * (jolt / unit).max() * noise.typical)
    free.jolt[:] = np.maximum(jolt, free.jolt * exp(-motion.step_s / _JOLT_FADES_S))
    free.dead_band[:] += np.outer(_SHARE_OF_JERK, free.jerk) + np.outer(SHARE_OF_JOLT, free.jolt)
    free.usual_band[:] = free.dead_band[LOW]
    for row, stage in ((LOW, filtered), (FULL, now)):
        doubt = DEVIATIONS * np.sqrt(nuisance.variance(stage[DRY:STUCK])) - noise.typical
        free.dead_band[row] = np.hypot(free.dead_band[row], np.maximum(doubt, 0.0))

    low = np.maximum(low, noise.least_share * noise.typical) * noise.tail
    low = np.minimum(low, np.maximum(ceiling, noise.typical * noise.tail))
    full = np.hypot(low, _HIGH_NOISE_IN_FULL_BAND[bool(noise.slid.any())] * high)
    # The noise grows with acceleration, and a knock that accelerates the arm would hide in that.
    # So it grows only as far as the motors drive the change.
    z, driven = np.array([np.abs(change), driven]) / unit
    share = 1.0 if motion.restarted else (driven @ z + _STEADY_Z**2) / (z @ z + _STEADY_Z**2)
    growth = np.array([low, full, high]) - free.noise
    free.noise += np.minimum(growth, growth * np.clip(share, _LEAST_GROWTH, 1.0)[:, None])
    free.scale[:] = np.hypot(free.noise, free.uncertainty)


@compiled
def widen_scale(
    free: FreeEffort, variance: Array, least: Array, arm_size: Array, roughness: Array, honest: bool
) -> None:
    """Set the uncertainty, the unsureness and the dullness from a predictive variance. The
    uncertainty also allows for the `least` deviation, which is usual for this motion."""
    noise = free.noise[LOW]
    unusual, sparse = np.maximum([variance, least**2] - _IN_THE_NOISE * noise**2, 0.0)
    variances = np.outer(_SHARE_OF_VARIANCE, np.maximum(unusual, sparse))
    variances[HIGH] += (_SMALLEST_JOLT * arm_size) ** 2
    free.uncertainty[:] = np.sqrt(variances)
    free.scale[:] = np.hypot(free.noise, free.uncertainty)
    harmless = honest * _HARMLESS_OF_FRICTION * np.abs(free.friction)
    usual = noise + np.maximum(_USUAL_OF_BAND * free.filtered[STUCK_BAND], harmless)
    free.unsureness = sqrt((variance / usual**2).max())
    level = free.dead_band[LOW] + CLEAR_SCORE * np.sqrt(noise**2 + unusual)
    harmless = np.minimum(harmless, free.uncertainty[LOW])
    usual = free.usual_band + CLEAR_SCORE * np.hypot(noise / roughness, harmless)
    free.dullness = float(np.prod(level / usual) ** (1 / len(level)))
