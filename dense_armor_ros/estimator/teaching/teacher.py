"""The classifier on raw efforts, taught every labelled sample as it comes."""

from typing import Any

from ...learners import DriftAdaptiveClassifier
from ...learners.state import Stateful
from ..classifiers import build_calibrator, build_classifier, retune, retune_classifier
from ..parameters import Parameters
from ..sample import Array, DriftEvent


class Teacher(Stateful):
    """Turns evidence into probabilities, and labelled evidence into lessons."""

    def __init__(self, parameters: Parameters) -> None:
        self.classifier = build_classifier(parameters)
        self.calibrator = build_calibrator(parameters)
        self._events: list[list[Any]] = []

    @property
    def decides(self) -> bool:
        """Whether the classifier has a say in the probabilities."""
        return bool(self.classifier.classes)

    @property
    def adapting(self) -> bool:
        """Whether a replacement classifier is being learned."""
        return isinstance(self.classifier, DriftAdaptiveClassifier) and self.classifier.adapting

    def retune(self, parameters: Parameters) -> None:
        """Apply changed parameters, and keep what was learned."""
        self.classifier = retune_classifier(self.classifier, parameters)
        retune(self.calibrator, "calibration", parameters)

    def probabilities(self, evidence: Array, parameters: Parameters) -> dict[str, float]:
        """Empty when there is nothing to go by."""
        probabilities = self._uncalibrated(evidence, parameters)
        if parameters["calibration.enabled"] and probabilities:
            return self.calibrator.calibrate(probabilities)
        return probabilities

    def take(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        """Learn that this evidence, from this time on the estimator's clock, had this label."""
        if parameters["calibration.enabled"]:
            self.calibrator.learn(self._uncalibrated(evidence, parameters), label)
        self._study(evidence, label, clock, parameters)

    def catch_up(self) -> list[DriftEvent]:
        """Called once a sample. Returns what the drift wrapper has done since the last call."""
        events, self._events = self._events, []
        return [DriftEvent(cause, swapped=swapped) for cause, swapped in events]

    def revise(self, lessons: int) -> None:
        """Go over the kept examples again. This teacher keeps none."""

    def _uncalibrated(self, evidence: Array, parameters: Parameters) -> dict[str, float]:
        return self.classifier.predict_proba_one(evidence)

    def _study(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        self._lesson(evidence, label)

    def _lesson(self, features: Array, label: str) -> None:
        classifier = self.classifier
        classifier.learn_one(features, label)
        if isinstance(classifier, DriftAdaptiveClassifier):
            if classifier.drift_detected:
                self._events.append(["loss", False])
            if classifier.swapped:
                self._events.append(["loss", True])
