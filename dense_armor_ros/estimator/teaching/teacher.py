"""The classes, the classifiers that are taught them, and the recent past for late labels."""

from collections.abc import Sequence

from ..errors import InputError
from ..explain.evidence import SUMMARY
from ..features import ResidualFeatures
from ..labels import CONTACT, MAX_CLASSES, check_label
from ..parameters import Parameters
from ..sample import Array, DriftEvent
from .contact_classifier import ContactClassifier
from .event_classifier import EventClassifier
from .event_examples import BUILT_IN, Example
from .event_model import EventModel
from .history import History, Past
from .raw_classifier import RawClassifier


class Teaching:
    """`classifier` helps to tell a touch from free motion, sample by sample. `kinds` then names
    the alarm. Raw features have only the first, which gives the classes too."""

    def __init__(
        self, joints: int, parameters: Parameters, arm: ResidualFeatures | None = None
    ) -> None:
        raw = parameters["features.type"] == "raw"
        self.classes: tuple[str, ...] = () if raw else BUILT_IN
        self.classifier = RawClassifier(parameters) if raw else ContactClassifier(parameters)
        self.kinds = EventClassifier(arm, parameters) if arm else None
        self.history = History(joints + (0 if raw else SUMMARY), parameters["learning.history_s"])

    @property
    def examples(self) -> list[Example]:
        """The labelled events, oldest first."""
        return self.kinds.lessons.examples if self.kinds else []

    def nearest(self, count: int) -> list[Example]:
        """The labelled events that are most like the one that is on or has just ended."""
        model = self.kinds.lessons.model if self.kinds else None
        event = self.kinds.events.open if self.kinds else None
        return model.nearest(event.trace, count) if model and event else []

    def update(
        self,
        time: float,
        evidence: Array | None,
        label: str | None,
        clock: float,
        dt: float,
        parameters: Parameters,
    ) -> list[DriftEvent]:
        """Take each sample once it is answered. Returns what the drift wrapper has done."""
        self.history.add(time, clock, evidence)
        events = self.kinds.lessons.step(dt) if self.kinds and self.kinds.lessons.busy else []
        if self.classifier.successor:
            self.classifier.train_successor(dt)
        if not parameters["learning.enabled"]:
            return events
        if label and evidence is not None:
            self.learn(evidence, label, clock, parameters)
        return events + self.classifier.train_step()

    def learn_past(self, past: Past, label: str, parameters: Parameters) -> None:
        """Apply a late label."""
        self.check_class(label)
        for evidence, clock, known in zip(past.evidence, past.clocks, past.known, strict=True):
            if known:
                self.learn(evidence, label, clock, parameters)

    def learn(self, evidence: Array, label: str, clock: float, parameters: Parameters) -> None:
        """Learn that this evidence, from this time on the estimator's clock, had this label."""
        self.add_class(label)
        if self.kinds:
            if event := self.kinds.events.label(clock, label):
                self.kinds.lessons.take(event)
            # Detection is taught only that it is a touch, so it cannot depend on the classes.
            # A stored classifier that has them goes on learning them.
            if label not in BUILT_IN and not self.classifier.knows(label):
                label = CONTACT
        self.classifier.learn(evidence, label, clock, parameters)

    def set_examples(self, examples: Sequence[Example], model: EventModel | None = None) -> None:
        """Go by these and no others. A class that only the others had is forgotten."""
        assert self.kinds is not None
        gone = {one.label for one in self.examples} - {one.label for one in examples}
        gone = {name for name in gone - {*BUILT_IN} if not self.classifier.knows(name)}
        self.classes = tuple(name for name in self.classes if name not in gone)
        for one in examples:
            self.add_class(one.label)
        self.kinds.lessons.replace(examples, model)
        false_alarms = [one.false_alarm for one in examples if one.false_alarm]
        self.kinds.arm.generator.causes.false_alarms.mark(false_alarms)

    def new_stretch(self) -> None:
        self.history.clear()
        if self.kinds:
            self.kinds.close()
            self.kinds.lessons.new_stretch()

    def retune(self, parameters: Parameters) -> None:
        """Apply changed parameters. Another learner is taught the kept examples between answers."""
        self.classifier.retune(parameters)
        if self.kinds:
            self.kinds.lessons.retune(parameters)

    def finish(self) -> None:
        """Do now all that would be done between answers."""
        while self.classifier.successor:
            self.classifier.train_successor(1.0)
        if self.kinds:
            self.kinds.lessons.finish()

    def check_class(self, label: str) -> None:
        """Raise `InputError` unless this label is a class already, or may become one."""
        if label not in self.classes:
            check_label(label)
            if len(self.classes) >= MAX_CLASSES:
                raise InputError(f"label {label!r} is past the limit of {MAX_CLASSES} classes")

    def add_class(self, label: str) -> None:
        """A new class comes last, so that published arrays keep their meaning."""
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
