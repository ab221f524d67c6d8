"""Learning a model from recordings, in several passes over them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..estimator import InputError, JointSample, StateEstimator
from ..estimator.labels import FREE
from ..estimator.training import fit_free_motion, teach_labels, with_fresh_classifier
from .inspection import skip_warnings, why_unusable

Stream = Iterable[tuple[JointSample, str | None]]
Progress = Callable[[Stream, str], Stream]


def train(
    recordings: Sequence[Stream],
    parameters: Mapping[str, Any] | None = None,
    use_labels: bool = True,
    progress: Progress | None = None,
    warnings: list[str] | None = None,
    keep_misfit: bool = False,
) -> StateEstimator:
    """An estimator that has learned these recordings, each of which is read several times.

    The first pass fits the free motion to everything that is not labelled as a touch. The second
    finds the touches that had no label, and fits again without them. If there were any, a third
    looks for the model's own errors among them. The last teaches the labels.
    `warnings` is told of the samples that were skipped, and of the driver's faults. If a URDF
    does not fit, the model is the very one that there would be without it, unless `keep_misfit`.
    """
    estimator = StateEstimator(parameters)
    chosen = dict(estimator.parameters)
    estimator.set_parameters({"learning.enabled": True})
    passes = _Passes(estimator, recordings, use_labels, progress)
    if chosen["features.type"] == "raw":
        passes.teach_raw()
    else:
        passes.fit_free_motion()
        if estimator.urdf.misfits(chosen) and not keep_misfit:
            if warnings is not None:
                warnings += estimator.urdf.warnings
            return train(recordings, chosen | {"urdf.path": ""}, use_labels, progress, warnings)
        if passes.labels:
            teach_labels(estimator, passes.read)
    if warnings is not None:
        warnings += passes.skips
    estimator.new_stretch()
    return StateEstimator.from_snapshot(estimator.snapshot(), chosen)


def teach_again(
    trained: StateEstimator,
    recordings: Sequence[Stream],
    parameters: Mapping[str, Any],
    progress: Progress | None = None,
) -> StateEstimator:
    """A copy of a residual or external model with another classifier, taught these recordings."""
    estimator = with_fresh_classifier(trained, parameters)
    teach_labels(estimator, _Passes(estimator, recordings, True, progress).read)
    estimator.new_stretch()
    return StateEstimator.from_snapshot(estimator.snapshot())


class _Passes:
    def __init__(
        self,
        estimator: StateEstimator,
        recordings: Sequence[Stream],
        use_labels: bool,
        progress: Progress | None,
    ) -> None:
        self.estimator = estimator
        self.recordings = recordings
        self.use_labels = use_labels
        self.progress = progress
        self.labels: set[str] = set()
        self.skips: list[str] = []
        """What the first pass had to skip or work around."""
        self._first_pass = True

    def teach_raw(self) -> None:
        for recording in self.read("teaching"):
            self.estimator.new_stretch()
            for sample, label in recording:
                self.estimator.update(sample, label)
        if not self.estimator.classes:
            self._require_samples()
            raise InputError("features.type raw learns from labels alone, and there are none")

    def fit_free_motion(self) -> None:
        if not fit_free_motion(self.estimator, self.read):
            self._require_samples()
            causes = ["it takes at least 2 seconds", *self.skips]
            if self.labels and FREE not in self.labels:
                causes.append(f"no sample is labelled {FREE!r}, and any other label is a touch")
            raise InputError(f"too little free motion to learn from; {'; '.join(causes)}")

    def read(self, description: str) -> Iterator[Stream]:
        """One pass over the recordings."""
        for recording in self.recordings:
            self.estimator.name_source(os.path.basename(getattr(recording, "path", "")))
            stream = self.progress(recording, description) if self.progress else recording
            yield self._labelled(stream)
        if self._first_pass:
            intake, self._first_pass = self.estimator.intake, False
            self.skips = skip_warnings(intake, intake.skipped) + intake.warnings
            if intake.problem:
                raise InputError(f"not usable: {intake.problem}")
            if self.estimator.mismatch:
                self._require_samples()

    def _labelled(self, stream: Stream) -> Stream:
        for sample, label in stream:
            if label and self.use_labels:
                self.labels.add(label)
                yield sample, label
            else:
                yield sample, None

    def _require_samples(self) -> None:
        if not self.estimator.intake.accepted or self.estimator.mismatch:
            cause = self.estimator.mismatch or why_unusable(self.estimator.intake)
            raise InputError(f"nothing to learn from: {cause}")
