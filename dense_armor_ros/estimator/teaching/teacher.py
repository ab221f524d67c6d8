"""The classes, the classifier that is taught them, and the recent past for late labels."""

from ..errors import InputError
from ..explain.evidence import SUMMARY
from ..labels import COLLISION, CONTACT, FREE, MAX_CLASSES, check_label
from ..parameters import Parameters
from ..sample import Array, DriftEvent
from .contact_classifier import ContactClassifier
from .history import History, Past
from .raw_classifier import RawClassifier


class Teaching:
    """Turns evidence into the probability of each class."""

    def __init__(self, joints: int, parameters: Parameters) -> None:
        raw = parameters["features.type"] == "raw"
        self.classes: tuple[str, ...] = () if raw else (FREE, CONTACT, COLLISION)
        self.classifier = RawClassifier(parameters) if raw else ContactClassifier(parameters)
        self.history = History(joints + (0 if raw else SUMMARY), parameters["learning.history_s"])

    def update(
        self,
        time: float,
        evidence: Array | None,
        label: str | None,
        clock: float,
        parameters: Parameters,
    ) -> list[DriftEvent]:
        """Take each sample once it is answered. Returns what the drift wrapper has done."""
        self.history.add(time, clock, evidence)
        if not parameters["learning.enabled"]:
            return []
        if label and evidence is not None:
            self.learn(evidence, label, clock, parameters)
        return self.classifier.train_step()

    def learn_past(self, past: Past, label: str, parameters: Parameters) -> None:
        """Apply a late label."""
        self.check_class(label)
        for evidence, clock, known in zip(past.evidence, past.clocks, past.known, strict=True):
            if known:
                self.learn(evidence, label, clock, parameters)

    def learn(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        """Learn that this evidence, from this time on the estimator's clock, had this label."""
        self.add_class(label)
        self.classifier.learn(evidence, label, clock, parameters)

    def check_class(self, label: str) -> None:
        """Raise `InputError` unless this label is a class already, or may become one."""
        if label not in self.classes:
            check_label(label)
            if len(self.classes) >= MAX_CLASSES:
                raise InputError(f"label {label!r} is past the limit of {MAX_CLASSES} classes")

    def add_class(self, label: str) -> None:
        """Classes only grow at the end, so that published arrays keep their meaning."""
        if label not in self.classes:
            self.classes += (label,)

    def of_every_class(self, probabilities: dict[str, float]) -> dict[str, float]:
        """In their order; uniform if there are none."""
        classes = self.classes
        if tuple(probabilities) == classes:
            return probabilities
        if not probabilities:
            return {name: 1.0 / len(classes) for name in classes}
        return {name: probabilities.get(name, 0.0) for name in classes}
