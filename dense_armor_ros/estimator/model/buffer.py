"""A bounded store of past samples of free motion, from which a model is fitted."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compiled import compiled
from ..sample import Array
from ..signals.motion import MOTION_ROWS, POSITION, VELOCITY

Singles = NDArray[np.float32]

# A stored table has two rows beyond the filtered motion: the size of the gravity load, and the
# residual's high band.
LOAD, HIGH_BAND = MOTION_ROWS, MOTION_ROWS + 1
ROWS = MOTION_ROWS + 2

_EVICTION_DRAWS = 24
_ANOTHER_PASS_S = 2.0


class CleanSample(NamedTuple):
    """A sample that the training gate has let through."""

    table: Singles
    """Shape (ROWS, joints)."""
    weight: float
    """The share of an independent measurement that it amounts to."""
    labelled_free: bool
    clock: float


class ReplayBuffer:
    """Tables side by side, each with its time, its weight, and its residual at the last fit."""

    def __init__(self, joints: int, capacity: int) -> None:
        self._joints = joints
        self.capacity = capacity
        self.added = 0

    @property
    def capacity(self) -> int:
        """The most samples. Assigning to it empties the buffer."""
        return self._facts.shape[1]

    @capacity.setter
    def capacity(self, capacity: int) -> None:
        joints, self.size = self._joints, 0
        self._tables = np.zeros((ROWS, joints, capacity), np.float32)
        self._squared_z = np.zeros((joints, capacity), np.float32)
        self._facts = np.zeros((3, capacity))
        self._twins = np.full(capacity, -1)

    @property
    def full(self) -> bool:
        return self.size == self.capacity

    @property
    def tables(self) -> Singles:
        """Shape (ROWS, joints, size)."""
        return self._tables[:, :, : self.size]

    @property
    def squared_z(self) -> Singles:
        """The squared residual in noise units, shape (joints, size)."""
        return self._squared_z[:, : self.size]

    @property
    def sample_weights(self) -> Array:
        return self._facts[0, : self.size]

    @property
    def labelled_free(self) -> Array:
        """1 where a label said `free`. Such a sample is not dropped as contact."""
        return self._facts[1, : self.size]

    @property
    def clocks(self) -> Array:
        return self._facts[2, : self.size]

    @property
    def twins(self) -> NDArray[np.intp]:
        """The slot of the same motion on another pass, or -1."""
        return self._twins[: self.size]

    def distances(self, table: Array | Singles) -> Array:
        """Of each sample's pose and speed from this table's, squared."""
        rows = [POSITION, VELOCITY]
        return np.asarray(((self.tables[rows] - table[rows, :, None]) ** 2).sum(axis=(0, 1)), float)

    def pair_latest(self) -> None:
        """Make twins of the latest sample and the most similar one from an earlier pass."""
        latest = int(self.clocks.argmax())
        distances = self.distances(self.tables[:, :, latest])
        earlier = np.flatnonzero(self.clocks < self.clocks[latest] - _ANOTHER_PASS_S)
        if len(earlier):
            twin = earlier[distances[earlier].argmin()]
            self._twins[[latest, twin]] = twin, latest

    def add(self, sample: CleanSample) -> None:
        """Keep a sample. When full it replaces a similar one, so rare motion outlives routine."""
        slot = self.size
        if slot == self.capacity:
            # A stride through the slots stands in for random draws, and needs no generator.
            stride = slot // _EVICTION_DRAWS
            first = self.added * 37 % stride
            slot = most_similar(self._tables, self._facts[0], sample.table, first, stride)
        else:
            self.size += 1
        self._tables[:, :, slot] = sample.table
        self._squared_z[:, slot], self._twins[slot] = 0.0, -1
        self._facts[:, slot] = sample[1:]
        self.added += 1

    def forget(self, start: float, end: float) -> None:
        """Give no weight to the samples from this stretch of the estimator's clock."""
        self.sample_weights[(self.clocks >= start) & (self.clocks <= end)] = 0.0


@compiled
def most_similar(tables: Singles, weights: Array, table: Singles, first: int, stride: int) -> int:
    """Of the slots from `first` in steps of `stride`: one without weight, or else the nearest."""
    rows = [POSITION, VELOCITY]
    gaps = (tables[rows, :, first::stride] - table[rows, :, None]).astype(float)
    distances = (gaps * gaps).sum(axis=(0, 1)) * (weights[first::stride] > 0)
    return first + stride * int(distances.argmin())
