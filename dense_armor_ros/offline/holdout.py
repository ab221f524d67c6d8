"""Splits recordings so that nothing is tested on what was trained on.

Neighbouring samples are nearly identical, so only whole recordings or long stretches are held out.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any

import numpy as np

from ..estimator import InputError, JointSample, StateEstimator
from ..estimator.labels import FREE
from ..recordings import Recording
from .progress import progress
from .training import train

MAX_FOLDS = 3


@dataclass(frozen=True)
class Stretch:
    """`count` consecutive samples of a recording. It can be read again and again."""

    recording: Recording
    start: int
    count: int

    def __iter__(self) -> Iterator[tuple[JointSample, str | None]]:
        # A payload is named once, perhaps long before this stretch.
        payload = None
        for index, (sample, label) in enumerate(islice(self.recording, self.start + self.count)):
            if sample.payload is not None:
                payload = sample.payload
            if index >= self.start:
                yield replace(sample, payload=payload) if index == self.start else sample, label

    @property
    def path(self) -> str:
        return str(self.recording.path)


@dataclass(frozen=True)
class Fold:
    training: Sequence[Stretch]
    test: Sequence[Stretch]

    def train(self, parameters: Mapping[str, Any], use_labels: bool = True) -> StateEstimator:
        try:
            return train(self.training, parameters, use_labels, progress)
        except InputError as error:
            paths = ", ".join(dict.fromkeys(stretch.path for stretch in self.training))
            raise InputError(f"{paths}, without the part held out: {error}") from error


@dataclass(frozen=True)
class Split:
    """Every labelled sample is tested in exactly one fold. Unlabelled recordings only train."""

    folds: Sequence[Fold]
    method: str
    labels: frozenset[str]


@dataclass(frozen=True)
class _Content:
    whole: Stretch
    labels: frozenset[str]
    calm: Sequence[int]
    """Places where a cut divides no event."""
    digest: bytes


def split(recordings: Sequence[Recording]) -> Split:
    """Raises `InputError` without labels, or when two recordings hold the same samples."""
    contents: dict[bytes, _Content] = {}
    for content in map(_read, recordings):
        if twin := contents.get(content.digest):
            raise InputError(
                f"{content.whole.path}: holds the same samples as {twin.whole.path}, "
                "so one cannot be tested on the other"
            )
        contents[content.digest] = content
    labelled = [content for content in contents.values() if content.labels]
    if not labelled:
        raise InputError(
            f"{recordings[0].path}: no labels to judge by; give a label column, --label-topic or "
            "--labels (if nothing touched the robot, one long free interval will do)"
        )
    if len(labelled) == 1:
        parts = _cut(labelled[0])
        method = f"each of {len(parts)} stretches of the recording is tested after training on the "
        method += "others"
    else:
        parts = [content.whole for content in labelled]
        method = "each recording is tested after training on others only"
    unlabelled = [content.whole for content in contents.values() if not content.labels]
    count = min(len(parts), MAX_FOLDS)
    folds = [
        Fold([p for i, p in enumerate(parts) if i % count != k] + unlabelled, parts[k::count])
        for k in range(count)
    ]
    return Split(folds, method, frozenset().union(*(content.labels for content in labelled)))


def without_a_third(wholes: Sequence[Stretch]) -> Fold:
    """Tests the last third of the first recording, the middle of the second, and so on in turn.

    So both the same cycle recorded several times and several programs are trained on throughout.
    """
    training, test = [], []
    for number, whole in enumerate(wholes):
        third = 2 - number % 3
        start, end = whole.count * third // 3, whole.count * (third + 1) // 3
        test.append(Stretch(whole.recording, start, end - start))
        around = (
            Stretch(whole.recording, 0, start),
            Stretch(whole.recording, end, whole.count - end),
        )
        training += [stretch for stretch in around if stretch.count]
    return Fold(training, test)


def _read(recording: Recording) -> _Content:
    digest = hashlib.sha256()
    labels: set[str] = set()
    calm: list[int] = []
    count = 0
    samples = progress(recording, f"reading {recording.path.name}")
    for label, run in groupby(samples, key=lambda pair: pair[1]):
        start = count
        for sample, _ in run:
            digest.update(np.asarray(sample.effort, dtype=float).tobytes())
            count += 1
        if label is not None:
            labels.add(label)
        if label in (FREE, None):
            calm += [start + (count - start) * sixth // 6 for sixth in (2, 3, 4)]
    return _Content(Stretch(recording, 0, count), frozenset(labels), calm, digest.digest())


def _cut(content: _Content) -> list[Stretch]:
    whole = content.whole
    places = [place for place in content.calm if 0 < place < whole.count]
    if not places:
        raise InputError(f"{whole.path}: has no free time at which to divide it; give a second one")
    targets = np.arange(1, MAX_FOLDS) * whole.count / MAX_FOLDS
    cuts = {places[int(np.abs(np.array(places) - target).argmin())] for target in targets}
    edges = [0, *sorted(cuts), whole.count]
    return [Stretch(whole.recording, a, b - a) for a, b in zip(edges, edges[1:], strict=False)]
