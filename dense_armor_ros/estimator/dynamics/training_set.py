"""The free motion seen with one payload: its samples, their range, and their noise."""

import numpy as np

from ..sample import Array
from ..signals.motion import CLEAR_TRAVEL_RAD, EFFORT, POSITION, SPEED
from .buffer import HIGH_BAND, CleanSample, ReplayBuffer, Singles
from .noise import NoiseModel
from .warm_up import NEW_PAYLOAD_S, NOISE_ONLY_S, WarmUp

CAPACITY = 1500

_FEWEST_SAMPLES = 8
_PRIOR_LASTS_S = 180.0
_VARIANCE_PER_SQUARED_MEAN = np.pi / 2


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
        self.lowest = np.full(joints, 1e9)
        self.highest = np.full(joints, -1e9)
        self.fastest = np.zeros(joints)
        self.period_s = 0.01
        self.has_prior = False
        """Whether the payload that this one started from still counts."""

    @property
    def usable(self) -> bool:
        """Whether there are enough samples to fit to."""
        return bool(np.count_nonzero(self.buffer.sample_weights) >= _FEWEST_SAMPLES)

    def movers(self) -> np.ndarray:
        """Which joints have been seen to travel."""
        return self.highest - self.lowest > CLEAR_TRAVEL_RAD

    def fork(self, capacity: int) -> "TrainingSet":
        """An empty set for another payload, with this one's noise and range."""
        child = TrainingSet(len(self.effort_size), self.external, capacity)
        child.warm_up, child.period_s, child.has_prior = WarmUp(NEW_PAYLOAD_S), self.period_s, True
        child.noise.weights[:] = child.noise.prior[:] = self.noise.weights
        child.effort_size[:], child.fastest[:] = self.effort_size, self.fastest
        child.lowest[:], child.highest[:] = self.lowest, self.highest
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
            self.noise.prior[:] = 0.0
        if self.has_prior:
            return
        effort = self.buffer.tables[EFFORT, joint].astype(float)
        size = max(np.sqrt(effort @ effort / len(effort)), 1e-4 * self.effort_size.max(), 1e-12)
        self.effort_size[joint] = size
        if first:
            self.noise.start(joint, effort.std() + 1e-3 * size)

    def robust_weights(self) -> Array:
        """Each sample's weight, discounted as far as its residual suggests a contact."""
        buffer = self.buffer
        squared = buffer.squared_z.sum(axis=0) * min(1.0, 6 / len(buffer.squared_z))
        # The quietest quarter is free motion even when nearly half of the samples are contact.
        quiet = np.partition(squared, len(squared) // 4)[len(squared) // 4]
        ratio = squared / min(max(10.0 * quiet, 12.0), 50.0)
        ratio = np.minimum(ratio, 1e4) * (1.0 - 0.9 * buffer.labelled_free)
        return buffer.sample_weights / (1.0 + ratio * ratio * ratio)

    def precision(self, joint: int, tables: Singles, robust_weights: Array) -> Array:
        """The weight of each of these samples in a least-squares fit of this joint."""
        scale = self.noise.of_joint(joint, tables).astype(float)
        return robust_weights / (_VARIANCE_PER_SQUARED_MEAN * scale * scale)

    def fit_noise(self, joint: int, residual: Singles, robust_weights: Array) -> None:
        """Fit a joint's noise scale to its residual on the first samples of the buffer."""
        count = len(residual)
        tables = self.buffer.tables[:, :, :count]
        sizes = np.abs(np.array([residual, tables[HIGH_BAND, joint]], dtype=float))
        # After a touch, a torque sensor settles a little off, however quiet it is otherwise.
        mean = float(sizes[0] @ robust_weights / robust_weights.sum())
        floor = min(0.001 * self.effort_size.max(), 5.0 * mean) + 1e-4 * self.effort_size[joint]
        self.noise.fit(joint, tables, sizes, robust_weights, floor, bool(self.movers()[joint]))
        scaled = np.minimum(sizes[0] / self.noise.of_joint(joint, tables), 1e6)
        self.buffer.squared_z[joint, :count] = scaled * scaled
