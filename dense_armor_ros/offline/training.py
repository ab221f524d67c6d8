"""Learning a model from recordings, in up to three passes over them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..estimator import InputError, JointSample, StateEstimator
from ..estimator.batch import Harvest, fit_codebook, fit_models
from ..estimator.features import ResidualFeatures
from ..estimator.intake import Reading
from ..estimator.labels import FREE, NO_DATA, WARMING_UP
from ..estimator.parameters import resolve_parameters
from ..estimator.teaching.evidence import evidence_of
from ..estimator.teaching.rule_teacher import RuleTeacher
from .inspection import skip_warnings, why_unusable

Stream = Iterable[tuple[JointSample, str | None]]
Progress = Callable[[Stream, str], Stream]

_CLOSING_LESSONS = 3000
# Fixed, so that a model does not depend on the sensitivity it happened to be trained with.
_CLEANING_THRESHOLD = 8.0


def train(
    recordings: Sequence[Stream],
    parameters: Mapping[str, Any] | None = None,
    use_labels: bool = True,
    progress: Progress | None = None,
    warnings: list[str] | None = None,
) -> StateEstimator:
    """An estimator that has learned these recordings, each of which is read several times.

    The first pass fits the free motion to everything that is not labelled as a touch. The second
    finds the touches that had no label, and fits again without them. The third teaches the labels.
    `warnings` is told of the samples that were skipped.
    """
    estimator = StateEstimator(parameters)
    chosen = dict(estimator.parameters)
    estimator.set_parameters({"learning.enabled": True})
    passes = _Passes(estimator, recordings, use_labels, progress)
    if chosen["features.type"] == "raw":
        passes.teach_raw()
    else:
        passes.fit_free_motion()
        if passes.labels:
            passes.teach()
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
    snapshot = trained.snapshot()
    snapshot["parameters"] = resolve_parameters(trained.parameters, parameters)
    estimator = StateEstimator.from_snapshot(snapshot)
    estimator.knowledge.teacher = RuleTeacher(estimator.parameters)
    _Passes(estimator, recordings, True, progress).teach()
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
        """What the first pass had to skip."""
        self._first_pass = True
        self._payload = ""

    def teach_raw(self) -> None:
        for sample, label in self._samples("teaching"):
            self.estimator.update(sample, label)
        if not self.estimator.classes:
            self._require_samples()
            raise InputError("features.type raw learns from labels alone, and there are none")

    def fit_free_motion(self) -> None:
        parameters, harvest, signals = self.estimator.parameters, Harvest(), None
        for features, reading, payload, label in self._readings("reading"):
            restart = features.read(reading, parameters)
            if features.signals is not signals:
                # The joints or their unit have just been settled on anew.
                harvest, signals = Harvest(), features.signals
            touched = restart or label not in (None, FREE)
            harvest.see(signals, payload, self.estimator.knowledge.clock, touched, label == FREE)
        self._require_samples()
        if not fit_models(features, harvest):
            causes = ["it takes at least 2 seconds", *self.skips]
            if self.labels and FREE not in self.labels:
                causes.append(f"no sample is labelled {FREE!r}, and any other label is a touch")
            raise InputError(f"too little free motion to learn from; {'; '.join(causes)}")
        features.angles.open = False

        cleaned = Harvest()
        for features, reading, payload, label in self._readings("finding touches"):
            clock = self.estimator.knowledge.clock
            features.measure(reading, payload, clock, parameters)
            alarmed = features.bands.contact_score > _CLEANING_THRESHOLD
            touched = reading.restart or (alarmed if label is None else label != FREE)
            cleaned.see(features.signals, payload, clock, touched, label == FREE)
        fit_codebook(features, cleaned if fit_models(features, cleaned) else harvest)
        self._close(features)

    def teach(self) -> None:
        parameters, knowledge = self.estimator.parameters, self.estimator.knowledge
        teacher = knowledge.teacher
        for features, reading, payload, label in self._readings("teaching"):
            features.measure(reading, payload, knowledge.clock, parameters)
            if label and features.status not in (WARMING_UP, NO_DATA):
                evidence = evidence_of(features.bands, features.signals.moving)
                knowledge.teach(evidence, label, knowledge.clock, parameters)
            teacher.catch_up()
        teacher.revise(_CLOSING_LESSONS)
        self._close(features)

    def _close(self, features: ResidualFeatures) -> None:
        features.payloads.select("", learning=False)

    def _require_samples(self) -> None:
        if not self.estimator.intake.accepted or self.estimator.mismatch:
            cause = self.estimator.mismatch or why_unusable(self.estimator.intake)
            raise InputError(f"nothing to learn from: {cause}")

    def _samples(self, description: str) -> Iterator[tuple[JointSample, str | None]]:
        for recording in self.recordings:
            self.estimator.new_stretch()
            self._payload = ""
            stream = self.progress(recording, description) if self.progress else recording
            for sample, label in stream:
                self._payload = self._payload if sample.payload is None else sample.payload
                if label and self.use_labels:
                    self.estimator.knowledge.check_class(label)
                    self.labels.add(label)
                    yield sample, label
                else:
                    yield sample, None
        if self._first_pass:
            intake, self._first_pass = self.estimator.intake, False
            self.skips = skip_warnings(intake, intake.skipped)

    def _readings(
        self, description: str
    ) -> Iterator[tuple[ResidualFeatures, Reading, str, str | None]]:
        for sample, label in self._samples(description):
            reading = self.estimator.take_in(sample)
            features = self.estimator.knowledge.features
            if isinstance(reading, Reading) and features is not None:
                yield features, reading, self._payload, label
