"""The free motion seen with one payload: its samples, their range, and their noise."""

from math import sqrt

import numpy as np

from ...learners.quantile import quantile
from ..sample import Array
from ..signals.motion import (
    ARM_ACCELERATION,
    CLEAR_TRAVEL_RAD,
    EFFORT,
    POSITION,
    SPEED,
    STANDING_RAD_S,
    STILL,
)
from .buffer import HIGH_BAND, CleanSample, ReplayBuffer, Singles
from .noise import LEAST_SHARES, NoiseModel, stuck_share, weighted_quantile
from .warm_up import NEW_PAYLOAD_S, NOISE_ONLY_S, WarmUp

CAPACITY = 1500
YOUNG_S = 30.0
"""With less motion than this, a payload has its own gravity and no more."""

_FEWEST_SAMPLES = 8
_CUT_OFF = 10.0  # Times the squared score of the quietest quarter.
_BRISK_QUANTILE = 0.92
_PRIOR_LASTS_S = 180.0
_VARIANCE_PER_SQUARED_MEAN = np.pi / 2
# Of a joint's effort: no sensor is quieter, and a noiseless simulator must not divide by zero.
_RESOLUTION = 1e-4
# Of a joint's largest effort, and the share of its motion in which it is that near to zero.
_DEAD_ZONE_NOISE, _AS_GOOD_AS_ZERO, _OFTEN = 0.25, 0.002, 0.2
# Of the arm's effort: after a touch, a torque sensor settles off by this, however quiet it is.
_HYSTERESIS = 0.001
# The fitted samples stay below this score for this share of the time. Six joints' independent
# Gaussian noise would stay below 5.1.
_TAIL_SCORE, _TAIL_QUANTILE = 5.4, 0.99
_TAIL_SHARES = 0.39, 0.55, 0.67, 0.79, 0.9, 1.0  # Of its square, for one to six joints.
# Without labels, the tail is cut off together with the touches, by this share of its square.
_TRUNCATED = 0.25
_LIGHTEST_TAIL, _HEAVIEST_TAIL = 0.6, 1.6
# Where few joints slide at a time, the norm's tail is light, but each joint's own is not.
_LIGHT_TAIL_POWER = 0.6


class TrainingSet:
    """What any `DynamicsModel` is fitted to, and how much each sample of it counts.

    With `external`, the effort is external torque, of which only a bias and the noise are learned.
    """

    def __init__(self, joints: int, external: bool, capacity: int = CAPACITY) -> None:
        self.external = external
        self.buffer = ReplayBuffer(joints, capacity)
        self.noise = NoiseModel(joints)
        self.warm_up = WarmUp(NOISE_ONLY_S if external else None)
        self.effort_size = np.zeros(joints)
        """Each joint's root mean square effort."""
        self.arm_size = np.zeros(joints)
        """The effort of the arm's strong joints in each joint's own unit. Joints may differ in
        unit, so the rate of exchange is the ratio of their noise."""
        self.lowest = np.full(joints, 1e9)
        self.highest = np.full(joints, -1e9)
        self.fastest = np.zeros(joints)
        self.period_s = 0.01
        self.has_prior = False
        """Whether the payload that this one started from still counts."""
        self.replaces = False
        """Whether it began at a drift alarm, and not at a payload's name."""
        self.bounded = False
        """Whether the model is relied on, so that its noise scale may no longer grow freely."""
        self.spread = np.zeros(joints)
        """Each joint's mean residual."""
        self.usual_noise = np.zeros(joints)
        """That of the model which this one started from, while that still counts. Else 0."""
        self._smooth = np.ones(joints)

    @property
    def usable(self) -> bool:
        """Whether there are enough samples to fit to."""
        return bool(np.count_nonzero(self.buffer.sample_weights) >= _FEWEST_SAMPLES)

    @property
    def young(self) -> bool:
        """Whether it has so far learned no more than the gravity of a new payload."""
        return self.has_prior and self.warm_up.motion_s < YOUNG_S

    @property
    def new_replacement(self) -> bool:
        """Whether it began at a drift alarm, and the model before it still counts."""
        return self.replaces and self.has_prior

    @property
    def lightness(self) -> Array:
        """From 0 for a joint that carries the arm's weight, to 1 for one that carries none."""
        return 1.0 - self.effort_size / self.arm_size

    @property
    def roughness(self) -> Array:
        """How many times the usual noise each joint has, because this model is still new."""
        if not self.has_prior:
            return self._smooth
        noise = self.noise.typical * self.noise.tail
        return np.divide(
            noise, self.usual_noise, out=self._smooth.copy(), where=self.usual_noise > 0
        )

    def movers(self) -> np.ndarray:
        """Which joints have been seen to travel."""
        return self.highest - self.lowest > CLEAR_TRAVEL_RAD

    def fork(self, capacity: int) -> "TrainingSet":
        """An empty set for another payload, with this one's noise and range."""
        child = TrainingSet(len(self.effort_size), self.external, capacity)
        child.warm_up, child.period_s, child.has_prior = WarmUp(NEW_PAYLOAD_S), self.period_s, True
        child.noise = self.noise.fork()
        child.usual_noise[:] = self.noise.typical * self.noise.tail / self.roughness
        for name in ("effort_size", "arm_size", "spread", "lowest", "highest", "fastest"):
            getattr(child, name)[:] = getattr(self, name)
        return child

    def add(self, sample: CleanSample) -> None:
        self.buffer.add(sample)
        np.minimum(self.lowest, sample.table[POSITION], out=self.lowest)
        np.maximum(self.highest, sample.table[POSITION], out=self.highest)
        np.maximum(self.fastest, sample.table[SPEED], out=self.fastest)

    def prepare(self, joint: int, first: bool) -> None:
        """Measure a joint's efforts before it is fitted, perhaps for the `first` time."""
        if self.has_prior and self.warm_up.motion_s > _PRIOR_LASTS_S:
            self.has_prior = False
        if self.warm_up.motion_s > YOUNG_S:
            self.noise.prior[:] = 0.0
        if self.has_prior:
            return
        effort = self.buffer.tables[EFFORT, joint].astype(float)
        size = self.effort_size[joint] = max(sqrt(effort @ effort / len(effort)), 1e-12)
        if first:
            self.noise.start(joint, effort.std() + 1e-3 * size)
        if not self.movers().any():
            # In a single pose the median is the effort of a free arm, whenever the touches came.
            weights = self.buffer.sample_weights
            gaps = np.abs(effort - weighted_quantile(effort, weights, 0.5))
            scale = 1.2 * weighted_quantile(gaps, weights, 0.5) + 0.02 * gaps.mean()
            self.buffer.squared_z[joint] = (gaps / (scale + _RESOLUTION * size)) ** 2

    def robust_weights(self) -> Array:
        """Each sample's weight, discounted as far as its residual suggests a contact."""
        buffer, squared = self.buffer, _squared_scores(self.buffer.squared_z)
        cut_off = np.full(len(squared), min(max(_CUT_OFF * _quiet(squared), 12.0), 50.0))
        # An error that comes with most brisk accelerations is the model's, and must be learned.
        acceleration = buffer.tables[ARM_ACCELERATION, 0]
        brisk = acceleration > quantile(acceleration, _BRISK_QUANTILE)
        if np.count_nonzero(brisk) >= _FEWEST_SAMPLES:
            cut_off[brisk] = max(cut_off[0], _CUT_OFF * _quiet(squared[brisk]))
        ratio = np.minimum(squared, self._squared_from_twins()) / cut_off
        ratio = np.minimum(ratio, 1e4) * (1.0 - 0.9 * buffer.labelled_free)
        return buffer.sample_weights / (1.0 + ratio * ratio * ratio)

    def _squared_from_twins(self) -> Array:
        """An effort that comes again with the same motion is no touch, however it misfits. Left
        out for that, it would never be learned, and would alarm on every pass."""
        effort, twins = self.buffer.tables[EFFORT], self.buffer.twins
        z = (effort - effort[:, twins]) / (self.noise.typical[:, None] + 1e-30)
        return np.where(twins < 0, np.inf, 0.5 * _squared_scores(z * z))

    def precision(self, joint: int, tables: Singles, robust_weights: Array) -> Array:
        """The weight of each of these samples in a least-squares fit of this joint."""
        scale, band = self.noise.of_joint(joint, tables)
        return robust_weights / (_VARIANCE_PER_SQUARED_MEAN * (scale + 0.4 * band) ** 2)

    def fit_noise(self, joint: int, residual: Singles, robust_weights: Array) -> None:
        """Fit a joint's noise to its residual on the first samples of the buffer."""
        count, noise = len(residual), self.noise
        tables = self.buffer.tables[:, :, :count]
        sizes = np.abs(np.array([residual, tables[HIGH_BAND, joint]], dtype=float))
        least = _RESOLUTION * self.effort_size[joint] + _dead_zone(tables, joint)
        spread = self.spread[joint] = sizes[0] @ robust_weights / robust_weights.sum() + least
        ratios = np.sort(self.effort_size / np.where(self.spread > 0, self.spread, np.inf))
        self.arm_size[:] = np.maximum(self.spread * ratios[-2:][0], self.effort_size)
        floor = min(_HYSTERESIS * self.arm_size[joint], 5.0 * spread) + least
        noise.least_share = LEAST_SHARES[self.buffer.capacity < CAPACITY]
        noise.fit(joint, tables, sizes, robust_weights, floor, self.bounded)
        scale, band = noise.of_joint(joint, tables)
        z = np.minimum(
            np.maximum(sizes[0] - 1.5 * band, 0.5 * np.minimum(sizes[0], scale)) / scale, 1e6
        )
        self.buffer.squared_z[joint, :count] = z * z
        # A replacement's worst joint would widen the scale of all, so it keeps the tail it had.
        if joint == len(self.spread) - 1 and not self.new_replacement:
            self._fit_tail(robust_weights)

    def _fit_tail(self, robust_weights: Array) -> None:
        buffer, noise, count = self.buffer, self.noise, len(robust_weights)
        squared_z = buffer.squared_z[:, :count]
        if noise.slid.any():
            # A stuck joint's large errors are its friction's, which has a band of its own.
            sliding = stuck_share(buffer.tables[STILL, :, :count]) <= 0.5
            squared_z = (squared_z * sliding)[noise.slid]
        squared = weighted_quantile(_squared_scores(squared_z), robust_weights, _TAIL_QUANTILE)
        squared *= 1.0 + _TRUNCATED * (1.0 - buffer.labelled_free.mean())
        squared /= _TAIL_SHARES[min(len(squared_z), 6) - 1]
        tail = sqrt(squared) / _TAIL_SCORE
        if noise.slid.any():
            tail = max(tail, tail**_LIGHT_TAIL_POWER)
        noise.tail = min(max(tail, _LIGHTEST_TAIL), _HEAVIEST_TAIL)


def _dead_zone(tables: Singles, joint: int) -> float:
    """Some drives report zero below a current that the joint seldom needs. Such an effort is not
    quiet but coarse, and its noise is of the size of the little that it shows."""
    peak = float(np.abs(tables[[EFFORT, HIGH_BAND], joint]).max())
    sliding = np.abs(tables[EFFORT, joint, tables[SPEED, joint] > STANDING_RAD_S])
    zeros = np.count_nonzero(sliding < _AS_GOOD_AS_ZERO * peak)
    return _DEAD_ZONE_NOISE * peak * (zeros > _OFTEN * len(sliding) + _FEWEST_SAMPLES)


def _quiet(squared: Array) -> float:
    """The quietest quarter is free motion even when nearly half of the samples are contact."""
    return float(np.partition(squared, len(squared) // 4)[len(squared) // 4])


def _squared_scores(squared_z: Singles | Array) -> Array:
    return squared_z.sum(axis=0, dtype=float) * min(1.0, 6 / len(squared_z))
