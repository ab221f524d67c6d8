"""The classifier on raw efforts, taught every labelled sample as it comes."""

from ...learners import Classifier, DriftAdaptiveClassifier
from ..classifiers import (
    build_calibrator,
    build_classifier,
    learner_name,
    retune,
    retune_classifier,
)
from ..errors import InputError
from ..parameters import Parameters
from ..sample import Array, DriftEvent


class RawClassifier:
    """Turns evidence into probabilities, and learns from labelled evidence."""

    def __init__(self, parameters: Parameters, fewest_classes: int = 1) -> None:
        self._fewest_classes = fewest_classes
        self.learner = build_classifier(parameters)
        self.name = learner_name(parameters)
        self.successor: Classifier | None = None
        """A learner of another kind, while it is being taught the kept examples."""
        self.calibrator = build_calibrator(parameters)
        self.events: list[DriftEvent] = []
        self.decides = False
        """Whether the classifier has a say in the probabilities."""
        self.adapting = False
        """Whether a replacement classifier is being learned."""

    def review(self) -> None:
        """Set `decides` and `adapting`, after any change to the learner."""
        learner = self.learner
        self.decides = len(learner.classes) >= self._fewest_classes
        self.adapting = isinstance(learner, DriftAdaptiveClassifier) and learner.adapting

    def knows(self, label: str) -> bool:
        return label in self.learner.classes

    def check(self, parameters: Parameters) -> None:
        """Raise `InputError` if these parameters would discard what was learned."""
        if learner_name(parameters) != self.name and self.learner.classes:
            raise InputError(
                f"the model was learned with {self.name}, and features.type raw keeps no examples "
                f"to teach {learner_name(parameters)} from; drop that setting or train again"
            )

    def retune(self, parameters: Parameters) -> None:
        """Apply changed parameters, and keep what was learned."""
        if learner_name(parameters) != self.name:
            self.name = learner_name(parameters)
            self._switch(parameters)
        elif self.successor:
            self.successor = retune_classifier(self.successor, parameters)
        else:
            self.learner = retune_classifier(self.learner, parameters)
        retune(self.calibrator, "calibration", parameters)
        self.review()

    def probabilities(self, evidence: Array, parameters: Parameters) -> dict[str, float]:
        """Empty when there is nothing to go by."""
        probabilities = self._uncalibrated(evidence, parameters)
        if parameters["calibration.enabled"] and probabilities:
            return self.calibrator.calibrate(probabilities)
        return probabilities

    def learn(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        """Learn that this evidence, from this time on the estimator's clock, had this label."""
        if parameters["calibration.enabled"]:
            self.calibrator.learn(self._uncalibrated(evidence, parameters), label)
        self._take(evidence, label, clock, parameters)

    def train_step(self) -> list[DriftEvent]:
        """Called once a sample. Returns what the drift wrapper has done since the last call."""
        events, self.events = self.events, []
        return events

    def train(self, steps: int) -> None:
        """Go over the kept examples again. This classifier keeps none."""

    def train_successor(self, dt: float) -> None:
        """Do a sample's share of that work."""

    def _switch(self, parameters: Parameters) -> None:
        self.learner = build_classifier(parameters)

    def _uncalibrated(self, evidence: Array, parameters: Parameters) -> dict[str, float]:
        return self.learner.predict_proba_one(evidence)

    def _take(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        self._train(evidence, label)

    def _train(self, features: Array, label: str) -> None:
        learner = self.learner
        learner.learn_one(features, label)
        self.review()
        if isinstance(learner, DriftAdaptiveClassifier):
            if learner.drift_detected:
                self.events.append(DriftEvent("loss"))
            if learner.swapped:
                self.events.append(DriftEvent("loss", swapped=True))
