"""A neural-gas codebook of recordings, and how well it stands for them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..estimator import InputError
from ..estimator.atomic import replacing
from ..estimator.intake import Intake, Reading
from ..estimator.sample import Array
from ..learners import NeuralGas
from ..recordings import Recording
from .inspection import reading_of, require_usable
from .progress import progress

# Each quantity's weight in the distance. A speed counts as the way it covers in half a second.
WEIGHTS = {"position": 1.0, "velocity": 0.5, "effort": 1.0}
QUANTITIES = {"motion": ("position", "velocity"), "effort": ("effort",)}

_KEPT_ROWS = 20_000
_BLOCK_ROWS = 2000
_NO_POSITIONS = "there are no joint positions; use --signals effort"


@dataclass(frozen=True)
class Layout:
    """What a vector holds: every joint's first quantity, then every joint's second."""

    joints: tuple[str, ...]
    quantities: tuple[str, ...]

    @property
    def columns(self) -> list[str]:
        return [f"{joint}/{quantity}" for quantity in self.quantities for joint in self.joints]

    @property
    def weights(self) -> Array:
        return np.repeat([WEIGHTS[quantity] for quantity in self.quantities], len(self.joints))


@dataclass(frozen=True)
class Codebook:
    """`gas` and `rows`, the random share of the samples that it was fitted to, are weighted."""

    layout: Layout
    gas: NeuralGas
    rows: Array
    counts: NDArray[np.int64]
    """Of all samples, those nearest to each prototype."""
    squared_errors: Array
    """For each column, the mean over all samples, in the column's own unit."""

    def summary(self) -> dict[str, Any]:
        """The figures, as JSON values."""
        samples, clusters = int(self.counts.sum()), self.gas.clusters()
        code_bytes = self.gas.encode(self.rows[:1]).itemsize
        stored = samples * code_bytes + self.gas.prototypes.nbytes
        variance = self.rows.var(axis=0).sum() if np.ptp(self.rows, axis=0).any() else 0.0
        error = float(self.squared_errors.dot(self.layout.weights**2))
        by_quantity = self.squared_errors.reshape(len(self.layout.quantities), -1).mean(axis=1)
        return {
            "samples": samples,
            "joints": list(self.layout.joints),
            "prototypes": len(self.gas.prototypes),
            "edges": len(self.gas.edges),
            "clusters": [
                {
                    "prototypes": np.flatnonzero(clusters == number).tolist(),
                    "samples": int(self.counts[clusters == number].sum()),
                }
                for number in range(clusters.max() + 1)
            ],
            "bytes_per_sample": code_bytes,
            "compression_ratio": samples * self.rows[0].nbytes / stored,
            "reconstruction_error": dict(
                zip(self.layout.quantities, np.sqrt(by_quantity).tolist(), strict=True)
            ),
            "explained_variance": float(1.0 - error / variance) if variance else None,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write plain arrays for `numpy.load`, with the prototypes in their columns' own units."""
        with replacing(path) as file:
            np.savez(
                file,
                columns=self.layout.columns,
                weights=self.layout.weights,
                prototypes=self.gas.prototypes / self.layout.weights,
                edges=np.array(self.gas.edges, dtype=np.int64).reshape(-1, 2),
                clusters=self.gas.clusters(),
                counts=self.counts,
            )


def learn_codebook(
    recordings: Sequence[Recording],
    gas: NeuralGas,
    parameters: Mapping[str, Any],
    signals: str | None = None,
) -> Codebook:
    """Fit `gas` to a bounded random share of the samples, then measure it on all of them.

    `signals` is a key of `QUANTITIES`; by default motion, if the first recording has positions.
    """
    layout = _choose_layout(recordings[0], parameters, signals)
    rows = _random_share(_blocks(recordings, layout, parameters, "sampling"), gas.seed)
    gas.fit(rows)
    counts, errors = np.zeros(len(gas.prototypes), dtype=np.int64), np.zeros(gas.n_features)
    for block in _blocks(recordings, layout, parameters, "encoding"):
        codes = gas.encode(block)
        counts += np.bincount(codes, minlength=len(counts))
        errors += ((block - gas.decode(codes)) ** 2).sum(axis=0)
    return Codebook(layout, gas, rows, counts, errors / counts.sum() / layout.weights**2)


def _choose_layout(
    recording: Recording, parameters: Mapping[str, Any], signals: str | None
) -> Layout:
    intake, moves = Intake(parameters["joints"], parameters["stale_after_s"]), False
    for reading in _readings(recording, recording, intake):
        moves = reading.position is not None
        if intake.settled:
            break
    if signals == "motion" and not moves:
        raise InputError(f"{recording.path}: {_NO_POSITIONS}")
    return Layout(intake.joints, QUANTITIES[signals or ("motion" if moves else "effort")])


def _readings(recording: Recording, samples: Iterable[Any], intake: Intake) -> Iterator[Reading]:
    for sample, _ in samples:
        if reading := reading_of(sample, recording, intake):
            yield reading
    require_usable(recording.path, intake)


def _blocks(
    recordings: Sequence[Recording], layout: Layout, parameters: Mapping[str, Any], description: str
) -> Iterator[Array]:
    for recording in recordings:
        intake, count = Intake(layout.joints, parameters["stale_after_s"]), 0
        intake.vets_motion = False  # A codebook describes the recording as it is.
        vectors = (
            np.concatenate([getattr(reading, quantity) for quantity in layout.quantities])
            for reading in _readings(recording, progress(recording, description), intake)
            if getattr(reading, layout.quantities[0]) is not None
        )
        while block := list(islice(vectors, _BLOCK_ROWS)):
            count += len(block)
            yield np.array(block) * layout.weights
        if not count:
            raise InputError(f"{recording.path}: {_NO_POSITIONS}")


def _random_share(blocks: Iterator[Array], seed: int) -> Array:
    """The rows with the smallest random keys, so that each is as likely to be kept."""
    random = np.random.default_rng(seed)
    rows = next(blocks)
    keys = random.random(len(rows))
    for block in blocks:
        keys = np.concatenate([keys, random.random(len(block))])
        kept = keys.argsort()[:_KEPT_ROWS]
        rows, keys = np.concatenate([rows, block])[kept], keys[kept]
    return rows
